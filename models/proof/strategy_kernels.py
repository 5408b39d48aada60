"""The attacker's moves, read from a partition's past, and the formula that they make.

A state's *reach* is what it gets to by hidden steps within its block. With ``tau`` at -1 that is the state alone, and
all this is strong bisimilarity. States of one block after a whole round have one signature, so an attack from such a
round serves all their members, and needs one target in each block. After a single split it serves one pair of states.
"""

from ..native import I32, I64, helper, kernel
from ..native.keys import hash_of, mix, sort_distinct

# Goals: two states to tell apart, and the attack on them. Its three lists lie end to end in ``links``, from FIRST.
LEFT, RIGHT, TIME, SIDE, LABEL, AIM, FIRST, N_PATH, N_EXITS, N_ANSWERS, WIDTH = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
FULL = -1
AND, OR, NOT, UNTIL, TRIT = 0, 1, 2, 7, 8
"""As `Op` numbers them."""
NEVER = (1 << 31) - 1
_SOURCE, _TARGET, _BLOCK, _NEXT = 0, 1, 2, 3
_STAMP, _N_MOVES, _N_EVENTS, _N_REACHED = 0, 1, 2, 3
_SMALL_REACH = 64

History = tuple[I32, I32, I32]
"""Each state's block, and each block's parent and time of birth."""
Scratch = tuple[I32, I32, I32, I32, I32, I64, I64]
"""Reached states, the state before each, moves, the ends of their lists by label, those labels, marks and totals."""


@helper
def _block_at(s: int, time: int, history: History) -> int:
    block, parent, born = history
    b = block[s]
    while born[b] > time:
        b = parent[b]
    return b


@helper
def _parted(s: int, t: int, history: History) -> int:
    block, parent, born = history
    a, b, time = block[s], block[t], NEVER
    while a != b and time:
        a, b = max(a, b), min(a, b)  # a block is numbered after its parent
        time, a = born[a], parent[a]
    return time


@helper
def _reach(
    state: int, side: int, time: int, limit: int, tau: int, graph: tuple[I32, I32, I32], history: History,
    scratch: Scratch,
) -> bool:  # fmt: skip
    """List the moves out of a reach by label and side. False if it has more than ``limit`` states."""
    (offsets, label, target), (reached, before, moves, ends, events, marks, totals) = graph, scratch
    totals[_STAMP] += 1
    home, first = _block_at(state, time, history), totals[_N_REACHED]
    at, end = first, first + 1
    reached[at], before[2 * state + side], marks[2 * state] = state, -1, totals[_STAMP]
    while at < end and end - first <= limit:
        for e in range(offsets[reached[at]], offsets[reached[at] + 1]):
            to, place = _block_at(target[e], time, history), 4 * label[e] + 2 * side
            if label[e] != tau or to != home:
                if not (ends[4 * label[e]] or ends[4 * label[e] + 2]):
                    events[totals[_N_EVENTS]] = label[e]
                    totals[_N_EVENTS] += 1
                totals[_N_MOVES] += 4
                new = totals[_N_MOVES]
                moves[new + _SOURCE], moves[new + _TARGET], moves[new + _BLOCK] = reached[at], target[e], to
                moves[ends[place + 1] + _NEXT], moves[new + _NEXT] = new, 0
                ends[place], ends[place + 1] = ends[place] or new, new
            elif marks[2 * target[e]] != totals[_STAMP]:
                reached[end], before[2 * target[e] + side] = target[e], reached[at]
                marks[2 * target[e]], end = totals[_STAMP], end + 1
        at += 1
    totals[_N_REACHED] = end
    return end - first <= limit


@helper
def _distinct(event: int, side: int, by: int, scratch: Scratch, out: I32, at: int) -> int:
    """Put a side's targets under a label at ``out[at:]``, one for each value of the field ``by``. Returns their end."""
    _, _, moves, ends, _, marks, totals = scratch
    totals[_STAMP] += 1
    move = ends[4 * event + 2 * side] if event >= 0 else 0
    while move:
        if marks[2 * moves[move + by]] != totals[_STAMP]:
            marks[2 * moves[move + by]], out[at], at = totals[_STAMP], moves[move + _TARGET], at + 1
        move = moves[move + _NEXT]
    return at


@helper
def _unanswered(event: int, side: int, scratch: Scratch) -> int:
    """Of a side's first moves into each block that the other cannot enter by this label, that to the lowest state."""
    _, _, moves, ends, _, marks, totals = scratch
    totals[_STAMP] += 1
    best = 0
    for turn in range(2):
        move = ends[4 * event + 2 * (side if turn else 1 - side)]
        while move:
            is_new = marks[2 * moves[move + _BLOCK]] != totals[_STAMP]
            if turn and is_new and (not best or moves[move + _TARGET] < moves[best + _TARGET]):
                best = move
            marks[2 * moves[move + _BLOCK]], move = totals[_STAMP], moves[move + _NEXT]
    return best


@helper
def _attack(
    goals: I32, goal: int, time: int, limit: int, by: int, tau: int, graph: tuple[I32, I32, I32], history: History,
    scratch: Scratch, lists: I32, spare: I32,
) -> bool:  # fmt: skip
    """The move that the partition at ``time`` shows to have no answer, and that leaves the least to prove.

    It fills the goal, and ``lists`` with its path, exits and answers. If it finds none, it changes neither.
    """
    reached, before, moves, ends, events, _, totals = scratch
    totals[_N_MOVES] = totals[_N_EVENTS] = totals[_N_REACHED] = 0
    is_within, second, best, least = True, 0, 0, 0
    for side in range(2):
        second = totals[_N_REACHED]
        is_within = is_within and _reach(goals[goal + side], side, time, limit, tau, graph, history, scratch)
    for side in range(2 if is_within else 0):
        exits = _distinct(tau, 1 - side, by, scratch, spare, 0)
        for at in range(totals[_N_EVENTS]):
            move = _unanswered(events[at], side, scratch)
            if move:
                cost = (exits + _distinct(events[at], 1 - side, by, scratch, spare, 0)) << 32 | side << 31 | events[at]
                best, least = (move, cost) if not best or cost < least else (best, least)
    if best:
        side, event = least >> 31 & 1, least & NEVER
        state, n_path = moves[best + _SOURCE] if by == _TARGET else goals[goal + side], 0
        while state >= 0:
            lists[n_path], state, n_path = state, before[2 * state + side], n_path + 1
        first_answer = _distinct(tau, 1 - side, by, scratch, lists, n_path)
        end = _distinct(event, 1 - side, by, scratch, lists, first_answer)
        low, high = (0, second) if side else (second, totals[_N_REACHED])
        for at in range(low, low if event != tau else high if by == _TARGET else low + 1):  # it may answer by staying
            lists[end], end = reached[at], end + 1
        goals[goal + SIDE], goals[goal + LABEL], goals[goal + AIM] = side, event, moves[best + _TARGET]
        goals[goal + N_PATH], goals[goal + N_EXITS] = n_path, first_answer - n_path
        goals[goal + N_ANSWERS] = end - first_answer
    for at in range(4 * totals[_N_EVENTS]):
        ends[4 * events[at >> 2] + (at & 3)] = 0
    return best != 0


@helper
def _goal(s: int, t: int, rounds: int, history: History, goals: I32, count: int, table: I64, mask: int) -> int:
    """Its number, which is ``count`` if it is new. One pair stands for all that a round put in the same two blocks."""
    time = _parted(s, t, history)
    key = ~(s << 32 | t) if time > rounds else 1 + (_block_at(s, time, history) << 32 | _block_at(t, time, history))
    slot = mix(1, key) & mask
    while table[2 * slot] and table[2 * slot] != key:
        slot = (slot + 1) & mask
    if not table[2 * slot]:
        table[2 * slot], table[2 * slot + 1] = key, count
        goals[WIDTH * count + LEFT], goals[WIDTH * count + RIGHT] = s, t
    return table[2 * slot + 1]


@kernel
def attacks(
    is_line: int, room: int, link_room: int, mask: int, rounds: int, tau: int, offsets: I32, label: I32, target: I32,
    block: I32, parent: I32, born: I32, reached: I32, before: I32, moves: I32, ends: I32, events: I32, marks: I64,
    totals: I64, lists: I32, spare: I32, goals: I32, links: I32, table: I64, stop: I32,
) -> int:  # fmt: skip
    """From the first goal, all that it needs; or, for a line, the one after the answer that holds out longest.

    Returns their count. A line of ``room`` goals ends there, and a formula gives FULL. A goal's links are the goals of
    each state of its path against each exit, and then those of its target against each answer.
    """
    graph, history = (offsets, label, target), (block, parent, born)
    scratch, count, used, done = (reached, before, moves, ends, events, marks, totals), 1, 0, 0
    while done < count and not stop[0]:
        goal, done = WIDTH * done, done + 1
        last = goals[goal + TIME] = _parted(goals[goal + LEFT], goals[goal + RIGHT], history)
        time, limit = last - 1, NEVER
        while 0 <= time < last - (limit != NEVER):  # a coarser partition than the last may leave less to prove
            by = _TARGET if last > rounds else _BLOCK
            is_found = _attack(goals, goal, time, limit, by, tau, graph, history, scratch, lists, spare)
            is_wide = by == _TARGET and goals[goal + N_EXITS] + goals[goal + N_ANSWERS] > 1
            time = -1 if is_found and not (is_wide and limit == NEVER) else 0 if limit == NEVER else 2 * time + 1
            limit = _SMALL_REACH
        n_path, n_exits, n_answers = goals[goal + N_PATH], goals[goal + N_EXITS], goals[goal + N_ANSWERS]
        n_stays, longest, goals[goal + FIRST] = n_path * n_exits, -1, used
        if not is_line and (used + n_stays + n_answers > link_room or count + n_stays + n_answers > room):
            return FULL
        first, end = n_stays if is_line and n_answers else 0, n_stays + n_answers
        for at in range(first, end if not is_line else 0 if count == room else end if n_answers else n_exits):
            mine = goals[goal + AIM] if at >= n_stays else lists[at // n_exits]
            theirs = lists[n_path + (n_exits + at - n_stays if at >= n_stays else at % n_exits)]
            s, t = (theirs, mine) if goals[goal + SIDE] and (is_line or tau < 0) else (mine, theirs)
            if not is_line:
                links[used] = _goal(s, t, rounds, history, goals, count, table, mask)
                count, used = count + (links[used] == count), used + 1
            elif _parted(s, t, history) > longest:
                longest, goals[WIDTH * count + LEFT], goals[WIDTH * count + RIGHT] = _parted(s, t, history), s, t
        count += longest >= 0
    return count


@helper
def _node(
    op: int, argument: int, size: int, keys: I64, nodes: tuple[I32, I32, I32, I32, I32], table: I32, mask: int
) -> int:
    """Of these children, made only if there is no equal one. ``table[mask + 1]`` counts the nodes."""
    ops, arguments, offsets, children, depths = nodes
    size = size if op == UNTIL else sort_distinct(keys, 0, size)
    if op <= OR and size == 1:
        return keys[0]
    slot = hash_of(mix(op, argument), keys, 0, size) & mask
    while table[slot]:
        known, same = table[slot] - 1, 0
        if ops[known] == op and arguments[known] == argument and offsets[known + 1] - offsets[known] == size:
            while same < size and children[offsets[known] + same] == keys[same]:
                same += 1
            if same == size:
                return known
        slot = (slot + 1) & mask
    new, below = table[mask + 1], 0
    for at in range(size):
        children[offsets[new] + at], below = keys[at], max(below, depths[keys[at]])
    ops[new], arguments[new], offsets[new + 1], depths[new] = (
        op,
        argument,
        offsets[new] + size,
        below + (NOT < op < TRIT),
    )
    table[slot] = table[mask + 1] = new + 1
    return new


@kernel
def make_nodes(
    count: int, modality: int, mask: int, order: I32, goals: I32, links: I32, colour: I32, made: I32, stays: I32,
    keys: I64, ops: I32, arguments: I32, offsets: I32, children: I32, depths: I32, table: I32,
) -> int:  # fmt: skip
    """For the goals in an order that has the needed ones first. Returns the node of goal 0.

    Under `UNTIL` a goal is [not] (or of each path state's and) until (and), and its steps make those from the inside.
    """
    for number in range(count):
        goal = WIDTH * order[number]
        n_path, n_exits, first = goals[goal + N_PATH], goals[goal + N_EXITS], goals[goal + FIRST]
        is_until, node = modality == UNTIL and goals[goal + TIME] > 0, 0
        for step in range(n_path + 3 + goals[goal + SIDE] if is_until else 1):
            op, argument, start, size = AND, 0, first + min(step, n_path) * n_exits, 0
            if not goals[goal + TIME]:
                op, argument = TRIT, colour[goals[goal + LEFT]]
            elif not is_until:
                op, argument, size = modality + goals[goal + SIDE], goals[goal + LABEL], goals[goal + N_ANSWERS]
            elif step <= n_path:
                size = n_exits if step < n_path else goals[goal + N_ANSWERS]
            for at in range(size):
                keys[at] = made[links[start + at]]
            if is_until and step == n_path + 1:
                op, size = OR, n_path
                for at in range(size):
                    keys[at] = stays[at]
            elif is_until and step == n_path + 2:
                op, argument, size, keys[0], keys[1] = UNTIL, goals[goal + LABEL], 2, node, stays[n_path]
            elif is_until and step > n_path:
                op, size, keys[0] = NOT, 1, node
            node = stays[step] = _node(
                op, argument, size, keys, (ops, arguments, offsets, children, depths), table, mask
            )
        made[order[number]] = node
    return made[0]


@kernel
def follow(
    count: int, most: int, work: int, tau: int, events: I32, offsets: I32, label: I32, target: I32, states: I32,
    spare: I32, stamps: I32, totals: I64,
) -> int:  # fmt: skip
    """Move the ``totals[0]`` states along events, keeping at most ``most``. ``totals[1]`` says if it cut any.

    Returns the work that is left, which is negative if that ran out.
    """
    size = totals[0]
    for step in range(count + 1):
        if step and events[step - 1] == tau:
            continue
        totals[1] |= step > 0 and size > most
        old, size = min(size, most) if step else size, 0
        for at in range(old):
            spare[at] = states[at]
        at = 0
        while at < old + (size if tau >= 0 else 0):
            state, event = (spare[at], events[step - 1] if step else -1) if at < old else (states[at - old], tau)
            if at < old and not step:
                stamps[state], states[size], size = 1, state, size + 1
            for e in range(offsets[state], offsets[state + 1]):
                if label[e] == event and stamps[target[e]] != step + 1:
                    stamps[target[e]], states[size], size = step + 1, target[e], size + 1
            work, at = work - 1 - (offsets[state + 1] - offsets[state]), at + 1
        if work < 0:
            break
    totals[0] = size
    return work
