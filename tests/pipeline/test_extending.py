"""A new decoder and a new model are one declaration each, and then work everywhere."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from sessions import stored_trits

from neurobisim.models.cells import WORDS, shares
from neurobisim.models.sessions import MODELS
from neurobisim.models.sessions.chains import chain
from neurobisim.models.sessions.model import Model
from neurobisim.pipeline import LiveSession, calibrate, compare, export, group, simulate, trits, verify
from neurobisim.pipeline.focus.decoders.decoder import Decoded, Decoder
from neurobisim.pipeline.focus.decoders.registry import BUILT_IN, DECODERS
from neurobisim.pipeline.focus.decoders.separation import Separation


class Roughness(Decoder):
    """How fast the samples change, between rest and the target, as a running mean."""

    needs_baseline = needs_target = sees_samples = True
    _mean = 0.0

    @staticmethod
    def measure(spectra):
        return np.log(np.diff(spectra.samples).var(axis=(1, 2)) + 1e-9)

    @classmethod
    def learn_zero(cls, baseline, settings):
        return {"zero": float(cls.measure(baseline).mean())}

    @classmethod
    def learn_axis(cls, fit, rest, target, channels, settings):
        step = float(cls.measure(target).mean()) - fit["zero"]
        return {"step": step, "separation": Separation(step / float(cls.measure(rest).std()), 1.0, [], []).to_json()}

    def glance(self, spectra):
        return np.clip(0.5 + 0.4 * (self.measure(spectra) - self.fit["zero"]) / self.fit["axis"]["step"], 0, 1)

    def decode(self, spectra):
        means = []
        for value in self.glance(spectra):
            self._mean = (self._mean + value) / 2
            means.append(self._mean)
        return Decoded(np.array(means), self.measure(spectra))


@dataclass(frozen=True)
class Commonest(Model):
    question = "the same commonest level?"
    agreement = "One level prevails in both."

    def counted(self, track):
        return np.array([max(shares(track.cells), key=shares(track.cells).get)], np.int8)

    def lts(self, track):
        return chain(self.counted(track))

    def course(self, track):
        return f"mostly {WORDS[self.counted(track)[0]]}"


@pytest.fixture(autouse=True)
def toys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for table in (DECODERS, BUILT_IN):
        monkeypatch.setitem(table, "roughness", Roughness)
    monkeypatch.setitem(MODELS, "commonest", Commonest)
    monkeypatch.setitem(MODELS, "copy", MODELS["changes"])
    courses = {"rest": "neutral:40", "task": "high:40", "a": "low:5,high:20", "b": "high:30", "c": "neutral:30"}
    for seed, (name, course) in enumerate(courses.items()):
        export(simulate(course, seed=seed), f"{name}.edf")


TOYS = {"metric": "roughness", "model": "commonest", "baseline": "rest.edf", "target": "task.edf"}


def test_they_compare_report_and_verify():
    result = compare("a.edf", "b.edf", witness="w.json", report="r.html", **TOYS)
    assert (result.verdict, result.answer()) == ("bisimilar", "The same. One level prevails in both.")
    assert "the same commonest level?" in Path("r.html").read_text("utf-8")
    assert "How fast the samples change" in Path("r.html").read_text("utf-8")
    assert "roughness" in json.loads(Path("w.json").read_text())["inputs"][0]["calibration"]["fits"]
    assert verify("w.json", "a.edf", "b.edf").verdict == "bisimilar"
    assert compare("a.edf", "c.edf", witness="w.json", **TOYS).verdict == "not-bisimilar"
    assert verify("w.json", "a.edf", "c.edf").verdict == "not-bisimilar"


def test_they_group_under_a_saved_calibration():
    calibrate("rest.edf", target="task.edf").save("me.json")
    grouping = group(["a.edf", "b.edf", "c.edf"], cache=False, report="r.html", **TOYS | {"target": "me.json"})
    assert grouping.classes == [["a.edf", "b.edf"], ["c.edf"]]
    assert grouping.descriptions == ["mostly focused", "mostly neutral"]


def test_they_run_live_with_the_cells_that_the_file_gives():
    options = TOYS | {"baseline": "0:40", "target": "40:80", "reference": "b.edf", "reference_baseline": "rest.edf"}
    course = "neutral:40,high:70"
    LiveSession(
        "simulator", "first.nbs", course=course, speed=0, **TOYS | {"baseline": "0:40", "target": "40:80"}
    ).run()
    assert stored_trits("first.nbs") == trits("first.nbs").trits
    assert stored_trits("first.nbs").endswith("+" * 25)
    options |= {"target": "first.nbs"}
    assert LiveSession("simulator", "second.nbs", course=course, speed=0, **options).run().result.verdict == "bisimilar"


def test_a_model_under_another_name_keeps_its_guard_and_its_settings(write):
    hanging = write("a.trits", '# one cell per 1 s\n# caveats: {"nudged": ["0000"]}\n00++')
    result = compare(hanging, hanging, model="copy", dwell=2)
    assert (result.verdict, "hangs on a threshold" in result.reason, result.notes) == ("unknown", True, [])
