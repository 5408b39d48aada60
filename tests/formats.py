"""One signal as each program would save it. ``x`` is microvolts, a row per sample; ``at`` is their places in time."""

import struct
from datetime import UTC, datetime

import numpy as np

from neurobisim.devices.boards.catalogue import CYTON_UV_PER_COUNT
from neurobisim.devices.simulator import MONTAGE

EPOCH = 1_700_000_000.0
MUSE = ("TP9", "AF7", "AF8", "TP10")


def places(x, at=None):
    return np.arange(len(x)) if at is None else np.asarray(at)


def skipping(count, at, lost):
    """Places in time of ``count`` rows with ``lost`` missing before row ``at``."""
    return np.arange(count) + lost * (np.arange(count) >= at)


def bursts(at, sfreq, size=120):
    """Timestamps of rows that arrive together."""
    return EPOCH + (at // size + 1) * size / sfreq


def when(stamp, form="%Y-%m-%d %H:%M:%S.%f"):
    return datetime.fromtimestamp(stamp, UTC).strftime(form)[:-3]


def cells(row):
    return [f"{value:.3f}" for value in row]


def lines(head, rows, joint=","):
    return "\n".join([*head, *(joint.join(map(str, row)) for row in rows)]) + "\n"


def gui_2016(x, sfreq=250, at=None):
    head = ["%OpenBCI Raw EEG Data", "%", f"%Sample Rate = {sfreq:.1f} Hz", "%First Column = SampleIndex"]
    return lines(
        head, ([i % 256, *cells(row), "0.00", "0.00", "0.00"] for i, row in zip(places(x, at), x, strict=True)), ", "
    )


def gui_4(x, sfreq=250, at=None, period=256, clock_only=False):
    at = places(x, at)
    head = ["%OpenBCI Raw EEG Data", f"%Number of channels = {x.shape[1]}", f"%Sample Rate = {sfreq:.1f} Hz"]
    rows = (
        [
            i % period,
            *cells(row),
            "0.040",
            "0.420",
            "0.238",
            when(t, "%H:%M:%S.%f"),
            *[int(t * 1000)] * (not clock_only),
        ]
        for i, row, t in zip(at, x, bursts(at, sfreq), strict=True)
    )
    return lines(head, rows, ", ")


def gui_6(x, sfreq=250, at=None, counts=None, markers=None):
    at, n = places(x, at), x.shape[1]
    names = [
        "Sample Index",
        *(f"EXG Channel {i}" for i in range(n)),
        "Accel Channel 0",
        "Other",
        "Timestamp",
        "Marker Channel",
    ]
    head = [
        "%OpenBCI Raw EXG Data",
        f"%Number of channels = {n}",
        f"%Sample Rate = {sfreq} Hz",
        "%Board = OpenBCI_GUI$Board",
    ]
    rows = (
        [f"{count}.0", *cells(row), "0.5", "192.0", f"{t / 1e9:.13f}E9", f"{(markers or {}).get(i, 0)}.0", when(t)]
        for i, count, row, t in zip(at, at % 256 if counts is None else counts, x, bursts(at, sfreq), strict=True)
    )
    return lines([*head, ", ".join([*names, "Timestamp (Formatted)"])], rows, ", ")


def sd_card(x, sfreq=250, at=None):
    counts = np.round(x / CYTON_UV_PER_COUNT).astype(int) % 2**24
    rows = (
        [f"{i % 256:02X}", *(f"{value:06X}" for value in row), *["FFB0", "0E60", "03B0"] * (i % 10 == 0)]
        for i, row in zip(places(x, at).tolist(), counts, strict=True)
    )
    return lines(["%STOP AT", "00010C2B"], rows)


def sd_converted(x, sfreq=250, at=None):
    return lines(
        ["%OBCI Data Log - 2024-01-01_10-00-00"],
        ([f"{i % 256}.0", *cells(row)] for i, row in zip(places(x, at), x, strict=True)),
    )


def brainflow(x, sfreq=250, at=None, width=24, counts=None, stamps=None, joint="\t"):
    at = places(x, at)
    counts, stamps = at % 256 if counts is None else counts, bursts(at, sfreq) if stamps is None else stamps
    rows = (
        [f"{count:.1f}", *cells(row), *["0.0"] * (width - 3 - len(row)), f"{t:.6f}", "0.0"]
        for count, row, t in zip(counts, x, stamps, strict=True)
    )
    return lines([], rows, joint)


def muse_lsl(x, sfreq=256, at=None, markers=None, start=EPOCH):
    rows = (
        [f"{start + i / sfreq:.3f}", *cells(row), "812.500", (markers or {}).get(i, 0)]
        for i, row in zip(places(x, at), x, strict=True)
    )
    return lines([",".join(["timestamps", *MUSE, "Right AUX", "Marker0"])], rows)


def bluemuse(x, sfreq=256, at=None):
    at = places(x, at)
    rows = (
        [int(t * 1000), f"{EPOCH + i / sfreq:.6f}", *cells(row), "5.0"]
        for i, row, t in zip(at, x, bursts(at, sfreq, 36), strict=True)
    )
    return lines([",".join(["unix_ms", "lsl_unix_ts", *MUSE, "Right AUX"])], rows)


def mind_monitor(x, sfreq=256, at=None):
    at, rows = places(x, at), []
    for i, row, t in zip(at, x, bursts(at, sfreq, 12 if sfreq > 12 else 1), strict=True):
        rows.append([when(t), *["0.51"] * 4, *cells(row + 800), "780.4", "1", "70.0"])
        rows += [[when(t)[:-4], *[""] * 11, "/muse/elements/blink"]] * int(i % 300 == 7)
    names = ["TimeStamp", *(f"{kind}_{name}" for kind in ("Alpha", "RAW") for name in MUSE)]
    return lines([",".join([*names, "AUX_RIGHT", "HeadBandOn", "Battery", "Elements"])], rows)


def named_table(x, sfreq=250, at=None):
    rows = ([f"{i / sfreq:.6f}", *cells(row), "900.0"] for i, row in zip(places(x, at), x, strict=True))
    return lines([",".join(["time", *MONTAGE[: x.shape[1]], "ECG"])], rows)


def table(columns, sfreq=250, joint=","):
    """Any named columns, after a time column unless ``sfreq`` is None."""
    count = max(map(np.size, columns.values()))
    columns = ({"time": np.arange(count) / sfreq} if sfreq else {}) | columns
    return lines(
        [joint.join(columns)], zip(*(np.resize(v, count).tolist() for v in columns.values()), strict=True), joint
    )


def emotiv_labels(x, sfreq=250, at=None):
    names = " ".join(["COUNTER", *MONTAGE[: x.shape[1]], "GYROX", "CQ_O1"])
    head = f"title:a, recorded:02.03.21 09.10.11, sampling:{sfreq}, subject:b, labels:{names}, chan:11, units:emotiv"
    return lines([head], ([i % 128, *cells(row), 1700 + i * 7 % 11, 4] for i, row in enumerate(x)))


def emotiv_pro(x, sfreq=250, at=None):
    head = f"title:a, start timestamp:{EPOCH}, headset type:EPOCX, sampling rate:eeg_{sfreq};mot_32, samples:{len(x)}"
    names = ["Timestamp", "EEG.Counter", *(f"EEG.{name}" for name in MONTAGE[: x.shape[1]]), "EEG.FwBufferSize"]
    rows = (
        [f"{EPOCH + i / sfreq:.6f}", i % 128, *cells(row), i * 7 % 11, "", "0.5" * (i % 8 == 0)]
        for i, row in enumerate(x)
    )
    return lines([head, ",".join([*names, "MarkerValueInt", "POW.O1.Theta"])], rows)


def comma_space(x, sfreq=250, at=None):
    rows = ([f"{EPOCH + i / sfreq:.4f}", i % 128, *cells(row), "[]"] for i, row in enumerate(x))
    return lines([", ".join(["Timestamp", "COUNTER", *MONTAGE[: x.shape[1]], "MARKERS"])], rows, ", ")


def openvibe(x, sfreq=250, at=None, markers=None):
    rows = ([f"{i / sfreq:.10f}", i // 32, *cells(row), (markers or {}).get(i, ""), "", ""] for i, row in enumerate(x))
    names = [f"Time:{sfreq}Hz", "Epoch", *MONTAGE[: x.shape[1]], "Event Id", "Event Date", "Event Duration"]
    return lines([",".join(names)], rows)


def pandas_array(x, sfreq=250, at=None, joint=",", index=True, header=True):
    rows = [[*[i] * index, *line.split("\t")] for i, line in enumerate(brainflow(x, sfreq, at).splitlines())]
    return lines([joint * index + joint.join(map(str, range(24)))] * header, rows, joint)


def muse_player(x, sfreq=256, at=None):
    rows = []
    for i, row in zip(places(x, at), x, strict=True):
        stamp = f"{EPOCH + i / sfreq:.6f}"
        rows += [[stamp, "/muse/acc", "-3.5", "950.5", "7.5"]] * int(i % 5 == 0)
        rows.append([stamp, "/muse/eeg", *cells(row + 800)])
        rows += [[stamp, "/muse/eeg/quantization", 1, 1, 1, 1]] * int(i % 16 == 0)
    return lines([], rows, ", ")


def edf(signals, top=None, date="01.02.23", starts=None, annotations=()):
    """``signals`` maps a label to (unit, rate, values). With ``top`` it is a BDF of that range, and values are counts.

    ``starts`` has the onset of each one-second record of an EDF+D file.
    """
    width, full = (3, 2**23 - 1) if top else (2, 32_767)
    seconds = min(len(values) // rate for _, rate, values in signals.values())
    heads, blocks = [], []
    for label, (unit, rate, values) in signals.items():
        size = top or int(np.abs(values).max()) + 1
        counts = np.round(np.asarray(values[: seconds * rate]) * (1 if top else full / size)).astype("<i4")
        heads.append([label, "", unit, -size, size, -full, full, "", rate, ""])
        blocks.append(counts.view(np.uint8).reshape(-1, 4)[:, :width].reshape(seconds, -1))
    if starts is not None:
        texts = [f"+{start}\x14\x14\0" for start in starts]
        texts[-1] += "".join(f"+{at}\x15{length}\x14{name}\x14\0" for at, length, name in annotations)
        heads.append(["EDF Annotations", "", "", -1, 1, -full, full, "", 100, ""])
        blocks.append(np.array([list(text.encode().ljust(200, b"\0")) for text in texts], np.uint8))
    fixed = ["X X X X", "Startdate X", date, "10.00.00", 256 * (len(heads) + 1), "EDF+D" * (starts is not None)]
    head = "".join(map(str.ljust, map(str, [*fixed, seconds, 1, len(heads)]), (80, 80, 8, 8, 8, 44, 8, 8, 4)))
    for field, size in enumerate((16, 80, 8, 8, 8, 8, 8, 80, 8, 32)):
        head += "".join(str(one[field]).ljust(size) for one in heads)
    return (b"\xffBIOSEMI" if top else b"0       ") + head.encode("latin1") + np.hstack(blocks).tobytes()


def xdf(*streams):
    """Each stream is (name, type, rate, labels, timestamps, rows). Rows of strings make a marker stream.

    A label may be (label, unit).
    """

    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    out = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, (name, kind, rate, labels, stamps, rows) in enumerate(streams, 1):
        is_text = isinstance(rows[0][0], str)
        described = [label if isinstance(label, tuple) else (label, "microvolts") for label in labels]
        channels = "".join(f"<channel><label>{label}</label><unit>{unit}</unit></channel>" for label, unit in described)
        info = (
            f"<info><name>{name}</name><type>{kind}</type><channel_count>{len(labels)}</channel_count>"
            f"<nominal_srate>{rate}</nominal_srate>"
            f"<channel_format>{'string' if is_text else 'float32'}</channel_format>"
            f"<desc><channels>{channels}</channels></desc></info>"
        )
        values = [
            bytes([1, len(row[0])]) + row[0].encode() if is_text else np.asarray(row, "<f4").tobytes() for row in rows
        ]
        body = b"".join(struct.pack("<Bd", 8, stamp) + value for stamp, value in zip(stamps, values, strict=True))
        out += chunk(2, struct.pack("<I", number) + info.encode()) + chunk(
            3, struct.pack("<IBI", number, 4, len(rows)) + body
        )
    return out


CYTON_WRITERS = (gui_2016, gui_4, gui_6, sd_card, sd_converted, brainflow, named_table)
CYTON_WRITERS += (emotiv_labels, emotiv_pro, comma_space, openvibe, pandas_array)
MUSE_WRITERS = (muse_lsl, bluemuse, mind_monitor, muse_player)
