"""Keep the classes of a study from saying what `compare` would not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from .members import Member


def close_calls(classes: Mapping[Member, tuple[int, int, float]], margin: float | None) -> list[tuple[Member, str]]:
    """The members to leave out, so that no two of the others would be `unknown` to each other.

    A class is its block, then what it must share with any that it is compared with. Of two, the less sure goes.
    """
    plain = (one for one in classes if one.side and not (one.side.hide or one.side.rename))
    sessions = {one: one.side.encoding for one in plain if one.side and one.side.encoding}
    sureness = {member: session.model.sureness(session) for member, session in sessions.items()}
    for key in {classes[member] for member in sessions}:
        own = [member for member in sessions if classes[member] == key]
        for member, leeway in zip(
            own, sessions[own[0]].model.leeways([sessions[one] for one in own], margin), strict=True
        ):
            sureness[member] = min(sureness[member], leeway, 0.99 if margin else 1)
    kinds = Counter((classes[member], session.caveats.stuck) for member, session in sessions.items())
    doubtful = [member for member in sessions if sureness[member] < 1]
    found = []
    for member in sorted(doubtful, key=lambda one: (sureness[one], kinds[classes[one], sessions[one].caveats.stuck])):
        session, model = sessions[member], sessions[member].model
        for other, theirs in sessions.items():
            is_comparable = other is not member and classes[other][1:] == classes[member][1:]
            holds = classes[other] == classes[member]
            if is_comparable and (reason := model.against_verdict((session, theirs), holds, margin)):
                found.append((member, f"{member.path} (A) against {other.path} (B): {reason}"))
                del sessions[member]
                break
    return found
