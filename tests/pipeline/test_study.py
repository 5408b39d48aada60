import csv
import itertools
import os
import re
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from neurobisim.pipeline import NeurobisimError, compare, export, group, simulate

COURSES = ("low:4,high:4", "high:4,low:4", "low:2,high:6")


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    for number in range(12):
        export(simulate(COURSES[number % 3], seed=number), folder / f"s{number // 4}-{number:02}.edf")
    return folder


def names(grouping):
    return [[Path(path).stem for path in paths] for paths in grouping.classes]


@pytest.mark.parametrize(("model", "count"), [("sequence", 3), ("changes", 2)])
def test_classes_equal_what_pairwise_compare_gives(study, model, count):
    grouping = group(study, model=model, cache=False, jobs=2)
    number = {path: index for index, paths in enumerate(grouping.classes) for path in paths}
    assert (len(grouping.classes), len(number)) == (count, 12)
    for a, b in itertools.combinations(sorted(number)[:7], 2):
        assert compare(a, b, model=model).holds == (number[a] == number[b])


def test_one_bad_file_is_listed_and_stops_nothing(cli, study, write):
    write("study/cut.edf", (study / "s0-00.edf").read_bytes()[:9000])
    write("study/blank.trits", "....+")
    write("study/same.trits", "----++++")
    export(replace(simulate("low:4", n_channels=1), channels=("TP9",)), study / "muse.edf")
    outcome = cli("group", study, study / "absent.edf", "--no-cache", "--jobs", 1, "--json")
    assert (outcome.code, list(map(len, outcome.json["classes"]))) == (0, [5, 4, 4, 1])
    causes = {Path(entry["path"]).name: entry["reason"] for entry in outcome.json["errors"] + outcome.json["unknown"]}
    expected = {"cut.edf": "truncated", "absent.edf": "no such file", "blank.trits": "only 20%"}
    assert {name: expected[name] in cause for name, cause in causes.items()} == dict.fromkeys(expected, True)


def test_channels_are_chosen_once_for_the_whole_study(tmp_path):
    mixed = simulate("low:4").samples.copy()
    mixed[:, 2:] = simulate("high:4").samples[:, 2:]
    export(replace(simulate("low:4"), samples=mixed), tmp_path / "wide.edf")
    export(simulate("low:4", n_channels=2), tmp_path / "narrow.edf")
    grouping = group(tmp_path, cache=False)
    assert (names(grouping), grouping.settings["channels"]) == ([["narrow", "wide"]], ["Fp1", "Fp2"])


def test_the_cache_resumes_and_is_never_stale(study, tmp_path):
    def run(**options):
        grouping = group(study, cache=tmp_path / "cache", jobs=1, **options)
        return grouping.to_json()["cached"], list(map(len, grouping.classes))

    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt)
    assert [run(), run()] == [(5, [4, 4, 4]), (12, [4, 4, 4])]
    assert run(block=8)[0] == 0
    before = (study / "s0-00.edf").stat()
    export(simulate(COURSES[1], seed=99), study / "s0-00.edf", overwrite=True)
    os.utime(study / "s0-00.edf", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run() == (11, [5, 4, 3])
    for file in (tmp_path / "cache").iterdir():
        file.write_bytes(file.read_bytes().replace(b"\xff" * 4, b"\1" * 4))
    assert run()[1] == [5, 4, 3]


@pytest.mark.parametrize("baseline", ["*rest*", "{folder}/{{subject}}-rest.edf", "map"])
def test_each_subject_has_their_own_baseline(tmp_path, baseline):
    levels = {"p1-rest": "low", "p1-task": "neutral", "p2-rest": "neutral", "p2-task": "high", "p3-task": "low"}
    for seed, (name, level) in enumerate(levels.items()):
        export(simulate(f"{level}:40", seed=seed), tmp_path / f"{name}.edf")
    given = (
        {p: tmp_path / f"{p}-rest.edf" for p in ("p1", "p2")} if baseline == "map" else baseline.format(folder=tmp_path)
    )
    options = {"preset": "state", "baseline": given, "cache": tmp_path / ".cache"}
    grouping = group(tmp_path, **options)
    assert names(grouping) == [["p1-rest", "p2-rest"], ["p1-task", "p2-task"]]
    assert ["no baseline" in cause for cause in grouping.errors.values()] == [True]
    shutil.copy(tmp_path / "p1-task.edf", tmp_path / "p1-rest.edf")
    assert names(group(tmp_path, **options))[0] == ["p1-rest", "p1-task", "p2-rest"]


def test_a_bids_data_set_goes_out_and_comes_back(tmp_path):
    root, options = tmp_path / "bids", {"model": "response", "cache": tmp_path / "cache"}
    for subject, session, level in (("a", "1", "high"), ("a", "2", "low"), ("b", "1", "high")):
        export(simulate(f"low:6,go={level}:6", dropouts=5), root, subject=subject, session=session)
    with pytest.raises(NeurobisimError, match="already in"):
        export(simulate("low:6"), root, subject="b", session="1")
    assert names(group(root, **options)) == [
        ["sub-a_ses-1_task-focus_eeg", "sub-b_ses-1_task-focus_eeg"],
        ["sub-a_ses-2_task-focus_eeg"],
    ]
    (events,) = (root / "sub-b").rglob("*_events.tsv")
    events.write_text(events.read_text().replace("go", "stop"))
    assert len(group(root, **options).classes) == 3


def test_the_csv_is_safe_in_a_spreadsheet_and_is_no_session_next_time(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("=cmd().trits", "+0")
    for _ in range(2):
        assert not group(".", csv="out.csv", cache=False).errors
    (row,) = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["path"], row["class"], '"model": "sequence"' in row["settings"]) == ("'=cmd().trits", "1", True)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_dask_cluster_gives_the_same_classes_though_a_worker_is_killed(study):
    pytest.importorskip("distributed")
    import psutil
    from distributed import Client, LocalCluster

    for number in range(12, 40):
        export(simulate(COURSES[number % 3], seed=number), study / f"s9-{number}.edf")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        victim = psutil.Process(next(iter(client.run(os.getpid).values())))
        grouping = group(
            study,
            scheduler=cluster.scheduler_address,
            cache=False,
            progress=lambda done, total: done == 3 and victim.kill(),
        )
        victim.wait(10)
    assert not grouping.errors
    assert grouping.classes == group(study, cache=False, jobs=1).classes


def test_a_pattern_is_for_file_names_unless_it_has_a_slash(tmp_path):
    folder = tmp_path / "rest-vs-math"
    (folder / "calm").mkdir(parents=True)
    for seed, (name, level) in enumerate({"s1-math": "high", "s1-rest": "neutral", "calm/s1-x": "neutral"}.items()):
        export(simulate(f"{level}:40", seed=seed), folder / f"{name}.edf")
    for pattern in ("*rest*", "*/calm/*"):
        grouping = group(folder, preset="state", baseline=pattern, cache=False)
        assert re.match("Throughout, A was neutral .* B focused", grouping.difference(0, 1).reason)


def test_the_cache_tells_apart_bids_runs_that_differ_only_in_their_events(tmp_path):
    for task, cue in (("a", "go"), ("b", "stop")):
        export(simulate(f"low:6,{cue}=high:6"), tmp_path / "bids", subject="1", task=task)
    for header in (tmp_path / "bids").rglob("*.vhdr"):
        export(simulate("low:6,high:6"), header.with_suffix(".edf"))
        for suffix in (".vhdr", ".vmrk", ".eeg"):
            header.with_suffix(suffix).unlink()
    for scans in (tmp_path / "bids").rglob("*_scans.tsv"):
        scans.unlink()
    for cached in (0, 2):
        grouping = group(tmp_path / "bids", model="response", cache=tmp_path / "cache")
        assert (len(grouping.classes), grouping.to_json()["cached"]) == (2, cached)


def test_each_montage_is_grouped_apart(tmp_path):
    for number, course in enumerate(("low:4", "low:4", "low:0.5", "low:0.5")):
        muse = replace(simulate(course, seed=number, n_channels=4), channels=("TP9", "AF7", "AF8", "TP10"))
        export(muse, tmp_path / f"muse{number}.fif")
    for number in range(2):
        export(simulate("low:4", seed=number), tmp_path / f"cyton{number}.fif")
    grouping = group(tmp_path, cache=False, report=tmp_path / "study.html")
    assert (names(grouping), grouping.errors) == ([["cyton0", "cyton1"], ["muse0", "muse1"]], {})
    assert (len(grouping.unknown), len(grouping.montages)) == (2, 2)
    assert "different montages" in grouping.difference(0, 1).reason
    assert len(group(tmp_path, cache=False, channels="all").classes) == 1


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("fault", ["has no workers", "stopped answering"])
def test_a_scheduler_without_workers_or_that_dies_is_named_as_the_cause(cli, write, monkeypatch, fault):
    pytest.importorskip("distributed")
    from distributed import LocalCluster

    monkeypatch.setattr("neurobisim.pipeline.study.cluster.WORKER_WAIT_S", 1 if "workers" in fault else 60)
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=0, **loopback) as cluster:
        ending = threading.Timer(3 if "stopped" in fault else 60, cluster.close)
        ending.start()
        outcome = cli("group", write("a.trits", "+"), "--no-cache", "--scheduler", cluster.scheduler_address)
        ending.cancel()
        ending.join()
    assert (outcome.code, fault in outcome.err.splitlines()[-1], "Waiting up to" in outcome.err) == (2, True, True)
