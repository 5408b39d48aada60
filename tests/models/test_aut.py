import gzip

import numpy as np
import pytest
from naive import random_lts

from neurobisim.models import LTS, NeurobisimError, read_aut, write_aut
from neurobisim.models.native import Kernel

PLAIN = 'des (1,3,3)\n(2,"Put(1, NONE)",0)\n(0,"caf\xe9",1)\n(0,"A",2)\n'
TRIPLES = [(0, "caf\xe9", 1), (0, "A", 2), (2, "Put(1, NONE)", 0)]


@pytest.fixture(params=["interpreted", "compiled"], autouse=True)
def each_parser(request, monkeypatch):
    monkeypatch.setattr(Kernel, "pays", lambda *_: request.param == "compiled")


def triples(lts):
    return [(s, lts.labels[a], t) for s in range(lts.n_states) for a, t in lts.moves(s)]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\n", "   \r\n"),
        PLAIN.replace("\n", "\r"),
        "\n" + PLAIN.replace("\n", "\n\n"),
        PLAIN.replace(',"', ' , "').replace('",', '", ').replace("des ", "des"),
        PLAIN.replace('"', ""),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
    ids=range(11),
)
def test_every_spelling_gives_the_same_system(write, content):
    lts = read_aut(write("a.aut", content))
    assert (lts.initial, triples(lts)) == (1, TRIPLES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("hello\n", "must start with"),
        ('des (0,2,2)\n(0,"a",1)\n', "says 2 transitions but the file holds 1"),
        ('des (0,1,2)\n(0,"a",1)\n(1,"a",0)\n', "past the 1 transitions"),
        ('des (0,1,2)\n(0,"a",2)\n', "out of range"),
        ('des (0,1,2)\n(4294967296,"a",1)\n', "out of range"),
        ('des (2,1,2)\n(0,"a",1)\n', "initial state 2"),
        ('des (0,1,1000000000000)\n(0,"a",1)\n', "claims 1,000,000,000,000 states"),
        ('des (0,1,100000000)\n(0,"a",1)\n', "claims 100,000,000 states"),
        ('des (0,1,2)\n(0,"a', "not of the form"),
        ('des (0,1,2)\n(-1,"a",1)\n', "not of the form"),
        ('des (0,1,2)\n(0,"a",0 1/2 1)\n', "probabilistic"),
        (bytes(range(256)), "binary"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_cause(write, content, cause):
    with pytest.raises(NeurobisimError, match=cause):
        read_aut(write("a.aut", content))


def test_writing_and_reading_keeps_every_transition(tmp_path, rng):
    labels = ("a", 'say "hi", twice', "", " x ", "\N{SNOWMAN}")
    for lts in (random_lts(rng, 30, labels) for _ in range(20)):
        write_aut(lts, tmp_path / "a.aut")
        assert triples(read_aut(tmp_path / "a.aut")) == triples(lts)


def test_many_labels_and_blocks_in_any_order(write, rng):
    rows = rng.integers(0, 30_000, (90_000, 3))
    lts = read_aut(
        write("a.aut", "des (0,90000,30000)\n" + "".join(f'({s},"l{a}",{t})\n' for s, a, t in rows.tolist()))
    )
    assert triples(lts) == [(s, f"l{a}", t) for s, a, t in rows[np.argsort(rows[:, 0], kind="stable")].tolist()]


def test_arrays_are_checked_before_any_kernel_sees_them():
    with pytest.raises(NeurobisimError, match="every target"):
        LTS.from_arrays([0], [0], [5], ["a"], 2)


def test_numbers_and_labels_of_every_length_in_lines_of_mixed_forms(write, rng):
    labels = ["", "a", "ab", "a,b", "a)", "abcdef", "abcdefg", "abcdefh", "abcdefgh", "abcdefghi", "\xe9t\xe9", "12"]
    forms = ['({},"{}",{})\n'] * 9 + [
        '({}, "{}", {})\n',
        '({},"{}",{})\r\n',
        '({:07},"{}",{:08})\n',
        '({:09},"{}",{})\n',
    ]
    states = sorted(rng.integers(0, 10 ** rng.integers(1, 8, 3000)) % 4_000_000)
    rows = [
        (int(s), labels[rng.integers(len(labels))], int(t))
        for s, t in zip(states, rng.permutation(states), strict=True)
    ]
    text = "".join(forms[rng.integers(len(forms))].format(*row) for row in rows)
    lts = read_aut(write("a.aut", f"des (0,3000,4000000)\n{text}"))
    assert (
        list(zip(lts.sources().tolist(), [lts.labels[a] for a in lts.label], lts.target.tolist(), strict=True)) == rows
    )


@pytest.mark.parametrize(
    "line", ['(0,"a",9)', '(9,"a",0)', '(,"a",1)', '(0,"a",)', '(0,"a";1)', '[0,"a",1)', '(0,"a",1x']
)
def test_a_bad_line_among_plain_ones_is_refused(write, line):
    plain = '(0,"a",1)\n' * 9
    with pytest.raises(NeurobisimError, match="transition 10,"):
        read_aut(write("a.aut", f"des (0,19,2)\n{plain}{line}\n{plain}"))
