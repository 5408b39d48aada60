import subprocess

import formats
import pytest

from neurobisim.pipeline import check, export, simulate

SPEC = 'des (0,2,3)\n(0,"a",1)\n(1,"b",2)\n'
SAME = 'des (0,3,4)\n(0,"a",1)\n(1,"b",2)\n(1,"b",3)\n'


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], text=True)


@pytest.fixture(autouse=True)
def repository(tmp_path, write, monkeypatch, needs_git):
    monkeypatch.chdir(tmp_path)
    git("init", "-q")
    write("my specs/a.aut", SPEC)
    write("b.trits", "++00")
    write("muse.csv", formats.muse_lsl(simulate("low:2", n_channels=4, sfreq=256).samples))
    write("prices.csv", "time,price\n0,1\n1,2\n")
    export(simulate("low:3"), "c.edf")
    git("add", "-A")
    assert {item.status for item in check(staged=True)} == {"new"}
    git("commit", "-qm", "First")


def statuses(*paths, **options):
    return {item.path: item.status for item in check(paths, **options)}


def test_other_bytes_with_the_same_behaviour_pass(cli, write):
    write("my specs/a.aut", SAME)
    write("prices.csv", "time,price\n0,5\n")
    export(simulate("low:3", seed=1), "c.edf", overwrite=True)
    assert (statuses(), cli("check").code) == ({"my specs/a.aut": "same", "c.edf": "same"}, 0)


def test_changed_behaviour_blocks_with_the_explanation_and_touches_nothing(cli, write, tmp_path):
    write("my specs/a.aut", SPEC.replace('"b"', '"c"'))
    write("muse.csv", formats.muse_lsl(simulate("low:1,high:1", n_channels=4, sfreq=256).samples))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    outcome = cli("check")
    assert outcome.code == 1
    assert all(part in outcome.out for part in ("After a B allows only c, but A does b.", "muse.csv: At 0:01"))
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}


def test_unknown_and_unreadable_block_too(cli, write):
    write("b.trits", "+...")
    assert (cli("check").code, cli("check", "--json").json["passed"]) == (3, False)
    write("b.trits", "oops")
    assert (cli("check").code, statuses()) == (2, {"b.trits": "error"})


def test_staged_content_other_revisions_and_scopes(cli, write, monkeypatch):
    write("b.trits", "+++000")
    git("add", "b.trits")
    write("b.trits", "++00")
    assert (statuses(), statuses(staged=True), statuses(staged=True, model="changes")) == (
        {},
        {"b.trits": "changed"},
        {"b.trits": "same"},
    )
    git("commit", "-qm", "Second")
    git("checkout", "-q", ".")
    monkeypatch.chdir("my specs")
    assert (statuses(), statuses(rev="HEAD~1"), statuses(".", rev="HEAD~1")) == ({}, {"b.trits": "changed"}, {})
    assert (cli("check", "--rev", "nowhere").code, cli("check", "typo.aut").code) == (2, 2)


def test_a_renamed_file_is_compared_with_its_former_self(write):
    git("mv", "my specs/a.aut", "moved.aut")
    write("moved.aut", SPEC.replace("(0,2,3)", "(1,2,3)"))
    git("rm", "-q", "b.trits")
    git("add", "-A")
    assert statuses(staged=True) == statuses() == {"moved.aut": "changed", "b.trits": "deleted"}
