import itertools

import numpy as np
import pytest

from neurobisim.models import CellValue, NeurobisimError
from neurobisim.models.cells import from_text, merge, quantize, read_trits, to_text, write_trits

VALUES = [CellValue.nothing(), *map(CellValue.value, (-1, 0, 1)), CellValue.contradiction(-1, 1)]


def test_merging_is_a_join():
    nothing, *_, contradiction = VALUES
    for a, b, c in itertools.product(VALUES, repeat=3):
        assert a.merge(a) == a.merge(nothing) == a
        assert a.merge(b) == b.merge(a)
        assert a.merge(b).merge(c).code == a.merge(b.merge(c)).code
        assert a.merge(contradiction) == contradiction
    assert CellValue.value(1).merge(CellValue.value(0)) == CellValue.contradiction(0, 1)


def test_arrays_merge_as_single_values_do():
    pairs = list(itertools.product(VALUES, repeat=2))
    left, right = np.array([[a.code, b.code] for a, b in pairs], np.int8).T
    assert to_text(merge(left, right)) == "".join(str(a.merge(b)) for a, b in pairs)


def test_both_thresholds_belong_to_zero():
    scores = [0, 0.3299, 0.33, 0.66, 0.6601, 1, np.nan, -0.01, 1.01, np.inf]
    assert to_text(quantize(scores)) == "--00++.!!!" == "".join(str(CellValue.from_focus(s)) for s in scores)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_trits_file_reads_the_same_however_it_was_saved(write, encoding, end):
    text = end.join(["# caf\xe9 + 0", "+0 -", "", "\t.!  # the end", ""])
    assert to_text(read_trits(write("a.trits", text.encode(encoding)))) == "+0-.!"


def test_a_stray_letter_is_named_with_its_line():
    with pytest.raises(NeurobisimError, match="line 2 has '1'"):
        from_text("++\n+1+")


def test_trits_survive_a_round_trip(tmp_path, rng):
    cells = rng.integers(-1, 4, 500).astype(np.int8)
    write_trits(tmp_path / "a.trits", cells, "two\nlines")
    assert np.array_equal(read_trits(tmp_path / "a.trits"), cells)
