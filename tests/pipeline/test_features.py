"""Band features, re-referencing, inhibits, metrics of other packages, and tables."""

import json
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

from neurobisim.pipeline import NeurobisimError, calibrate, compare, export, simulate, trits, verify
from neurobisim.pipeline.focus.decoders.registry import added_metrics, decoder_class

REST = simulate("neutral:60", seed=1)
SMR = simulate("neutral:20,up=neutral+5uV@12-15:20", seed=2)


def mne_power(raw, low, high):
    """Per second and channel, in microvolts squared."""
    import mne
    from scipy.signal import detrend

    seconds = detrend(raw.get_data(units="uV").reshape(len(raw.ch_names), -1, 250).swapaxes(0, 1))
    psd, _ = mne.time_frequency.psd_array_welch(
        seconds, 250, low, high, 250, window="hann", remove_dc=False, verbose="error"
    )
    return psd.sum(axis=-1)


@pytest.mark.parametrize(
    ("metric", "bands", "sign"),
    [
        ("power:12-15", [(12, 15)], 1), ("SMR", [(12, 15)], 1), ("upper-alpha", [(10, 12)], 1),
        ("theta:down", [(4, 7)], -1), ("power:smr/4-7", [(12, 15), (4, 7)], 1), ("power:60-90", [(60, 90)], 1),
        ("power:peak..peak+2", [(10, 12)], 1), ("power:peak-2..peak/beta:down", [(8, 10), (13, 30)], -1),
    ],
)  # fmt: skip
@pytest.mark.parametrize("against", [None, "average", "O1,O2"])
def test_a_band_feature_is_mne_s_log_power_on_the_personal_scale(metric, bands, sign, against):
    def feature(recording):
        raw = recording.to_mne()
        if against:
            raw.set_eeg_reference(against if against == "average" else against.split(","), verbose="error")
        above, *below = (np.log(mne_power(raw.copy().pick(["C3", "C4"]), *band)) for band in bands)
        return (above - sum(below)).mean(axis=1)

    session = trits(SMR, metric=metric, channels="C3,C4", baseline=REST, rereference=against, screen="none")
    ours, rest = feature(SMR), feature(REST)
    z = (ours - np.median(rest)) / max(0.05, 1.4826 * stats.median_abs_deviation(rest))
    np.testing.assert_allclose(session.table()["feature"], ours, atol=1e-3)
    np.testing.assert_allclose(session.focus, special.expit(0.7 * sign * z), atol=2e-3)


def test_the_simulator_adds_the_power_that_it_is_asked_for():
    plain, more = (simulate(f"neutral{extra}:200") for extra in ("", "+5uV@12-15+3uV@40-60"))
    added = replace(plain, samples=more.samples - plain.samples).to_mne()
    assert mne_power(added, 10, 17).mean() == pytest.approx(25, rel=0.1)
    assert mne_power(added, 38, 62).mean() == pytest.approx(9, rel=0.1)


def test_a_new_reference_takes_out_common_noise_and_passes_over_a_dead_channel(rng):
    noisy = SMR.samples + rng.normal(0, 200, (SMR.n_samples, 1))
    noisy[:, 0] = 0
    options = {"metric": "power:smr/beta", "channels": "C3", "screen": "none"}
    clean = SMR.part(0, SMR.length, list(range(1, 8)))
    session = trits(replace(SMR, samples=noisy), rereference="average", **options)
    np.testing.assert_allclose(session.focus, trits(clean, rereference="average", **options).focus, atol=1e-4)
    assert set(trits(replace(SMR, samples=noisy), rereference="Fp1,O1", **options).table()["rejected"]) == {"flat"}


def test_bands_follow_the_person_s_alpha_peak_or_say_that_there_is_none(rng):
    slow = simulate("0.99+12uV@7.7-8.3:60")
    assert calibrate(slow, metric="power:peak..peak+2").fits["power:peak..peak+2"]["peak_hz"] == 8
    flat = replace(REST, samples=rng.normal(0, 1, REST.samples.shape).cumsum(axis=0))
    assert "no alpha peak" in trits(SMR, metric="power:peak..peak+2", baseline=flat, screen="none").warnings()[0]
    assert not trits(SMR, metric="power:peak..peak+2", baseline=REST).warnings()


def test_an_inhibit_band_withholds_plus_and_muscle_rejects_the_window():
    session = simulate("neutral+5uV@12-15:20,neutral+5uV@12-15+6uV@4-7:20,neutral+15uV@20-100:20", seed=3)
    free, held = (trits(session, metric="smr", baseline=REST, inhibit=names) for names in ("none", "theta,muscle"))
    assert free.trits[:40].count("+") >= 38
    assert (held.trits[:19].count("+") >= 15, held.trits[20:]) == (True, "0" * 20 + "." * 20)
    assert held.table()[20:].select("inhibited", "rejected").unique(maintain_order=True).rows() == [
        ("theta", None),
        (None, "muscle"),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "power:100-130"}, "Nyquist limit of 125 Hz"),
        ({"inhibit": "100-130"}, "Nyquist"),
        ({"metric": "power:15-12"}, "cannot read the band '15-12'"),
        ({"metric": "power:12.2-12.4"}, "holds no frequency"),
        ({"metric": "smr", "baseline": None}, "smr needs a baseline"),
        ({"inhibit": "theta", "baseline": None}, "--inhibit theta needs a baseline"),
        ({"rereference": "Cz"}, "no EEG channel Cz"),
        ({"rereference": "C3", "channels": "C3"}, "leaves nothing"),
        ({"rereference": "average", "baseline": calibrate(REST)}, "is not re-referenced"),
        ({"inhibit": "theta", "baseline": calibrate(REST)}, "nothing for --inhibit theta"),
        ({"table": "t.xls"}, "ends in .csv or .parquet"),
    ],
)
def test_a_feature_that_cannot_work_is_refused(options, cause):
    with pytest.raises(NeurobisimError, match=cause):
        trits(SMR, **{"baseline": REST, **options})


def test_a_saved_calibration_serves_the_bands_that_it_was_made_for(tmp_path):
    options = {"metric": "power:peak..peak+2/theta", "inhibit": "22-30", "rereference": "average"}
    calibrate(REST, **options).save(tmp_path / "me.json")
    result = compare(SMR, REST, baseline=tmp_path / "me.json", witness=tmp_path / "w.json", **options)
    assert result.sessions[0].trits == trits(SMR, baseline=REST, **options).trits
    assert verify(tmp_path / "w.json", SMR, REST).valid


def test_another_package_adds_a_metric_and_the_witness_names_it(tmp_path, write, monkeypatch):
    write("site/my_bands.py", "def own_smr(spectra):\n    return spectra.log_power((12, 15)).mean(axis=1)\n")
    write("site/my_bands-1.2.dist-info/METADATA", "Metadata-Version: 2.1\nName: my-bands\nVersion: 1.2\n")
    write(
        "site/my_bands-1.2.dist-info/entry_points.txt",
        "[neurobisim.metrics]\nmine = my_bands:own_smr\nbroken = my_bands:no\n",
    )
    witness = tmp_path / "w.json"
    try:
        with monkeypatch.context() as patch:
            patch.syspath_prepend(tmp_path / "site")
            added_metrics.cache_clear()
            result = compare(SMR, REST, metric="mine", baseline=REST, witness=witness)
            assert result.sessions[0].trits == trits(SMR, metric="smr", baseline=REST).trits
            assert json.loads(witness.read_text())["metric_packages"] == {"mine": "my-bands 1.2"}
            assert verify(witness, SMR, REST).valid
            with pytest.raises(NeurobisimError, match=r"broken of my-bands 1.2 cannot be loaded"):
                trits(SMR, metric="broken")
    finally:
        added_metrics.cache_clear(), decoder_class.cache_clear(), sys.modules.pop("my_bands", None)
    with pytest.raises(NeurobisimError, match=r"package my-bands 1.2. Install"):
        verify(witness, SMR, REST)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_table_has_a_row_per_window(cli, tmp_path, suffix):
    recording = simulate("low:3,+1=high:5", n_channels=2)
    samples = recording.samples.copy()
    samples[1000:1250] *= 50
    export(replace(recording, samples=samples, gaps=np.array([[1500, 250]])), tmp_path / "a.fif")
    for _ in range(2):
        cells = cli("trits", tmp_path / "a.fif", "--crop", "1:", "--table", tmp_path / f"t{suffix}", "--json").json
    table = (pl.read_csv if suffix == ".csv" else pl.read_parquet)(tmp_path / f"t{suffix}")
    assert ("".join(table["cell"]), table["focus"].to_list()) == ("--+.+.++", pytest.approx(cells["focus"]))
    assert (table["seconds"].to_list(), table["session_seconds"][0]) == (list(range(8)), 1)
    assert table["phase"].to_list() == [None] * 2 + ["'+1" if suffix == ".csv" else "+1"] * 6
    assert table["rejected"].to_list() == [None, None, None, "amplitude", None, "lost", None, None]
    assert table["alpha"][0] == pytest.approx(mne_power(recording.to_mne(), 8, 12)[1].mean(), rel=1e-4)


def test_the_report_gives_the_formula_that_was_used(tmp_path):
    for options, formula, other in (
        ({}, "exp(-2 (r - 1))", "exp(-0.7 z)"),
        ({"baseline": REST, "preset": "exact"}, "exp(-0.7 z)", "exp(-2 (r - 1))"),
    ):
        compare(SMR, SMR, report=tmp_path / "r.html", **options)
        page = (tmp_path / "r.html").read_text()
        assert (formula in page, other in page) == (True, False)


@pytest.mark.parametrize(("size_uv", "is_rejected"), [(0, False), (4, True)])
def test_muscle_in_one_channel_of_many_rejects_the_window(size_uv, is_rejected):
    calm, tense = (simulate(f"neutral+{uv}uV@32-44:20", seed=2, n_channels=16) for uv in (0, size_uv))
    one = replace(calm, samples=np.column_stack([tense.samples[:, :1], calm.samples[:, 1:]]))
    cells = trits(one, baseline=simulate("neutral:60", seed=1, n_channels=16), inhibit="muscle").trits
    assert cells.count(".") == (20 if is_rejected else 0)
