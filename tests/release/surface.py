"""What programs can see of neurobisim, as flat sets of strings. A release's own are kept in tests/frozen."""

import importlib
import inspect
import json
import shutil
import subprocess
import urllib.request
from importlib.metadata import entry_points
from pathlib import Path

from neurobisim import data, devices, pipeline
from neurobisim.pipeline.cli.app import COMMANDS, build
from neurobisim.pipeline.display.web import serving

PACKAGES = ("pipeline", "pipeline.testing", "models", "devices", "data")
RUNS = """
demo
devices
simulate -o rest.edf --course neutral:40 --seed 1
simulate -o a.edf --course low:45,go=high:45 --seed 2 --dropouts 3
simulate -o b.edf --course high:45,go=low:45 --seed 3
calibrate rest.edf -o rest.json
compare a.edf b.edf --witness w.json
compare a.edf b.edf --preset state --baseline rest.edf
compare a.edf b.edf --model response
compare data/late-choice.aut data/early-choice.aut
compare missing.edf b.edf
refines --spec data/server-spec.aut --impl data/server-impl.aut
verify w.json a.edf b.edf
game data/late-choice.aut data/early-choice.aut --log game.json
game data/late-choice.aut data/early-choice.aut --replay game.json
game data/late-choice.aut data/late-choice.aut --replay game.json
reduce data/early-choice.aut
reduce data/early-choice.aut --timeout 0
trits a.edf --metric beta-alpha --metric engagement --baseline rest.json
inspect a.edf
inspect data/late-choice.aut
export a.edf -o a.csv
record --board simulator --speed 0 --course low:35 --baseline-seconds 30 -o a.nbs
inspect a.nbs
live --board simulator --speed 0 --course low:30,high:15 --reference a.nbs -o b.nbs
group a.edf b.edf blank.trits missing.edf --no-cache
check
""".strip().splitlines()


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind != parameter.VAR_KEYWORD:
            where = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
            yield f"{name}({parameter.name}{where})"
            if isinstance(parameter.default, bool | int | float | str | None):
                yield f"{name}({parameter.name}={parameter.default!r})"


def _members(name, value):
    for member in dir(value):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            found = inspect.getattr_static(value, member)
            if inspect.isfunction(found) or isinstance(found, classmethod):
                yield from _parameters(f"{name}.{member}", getattr(value, member))


def names():
    """Public names, their parameters with places and defaults, and the members of classes."""
    found = set()
    for package in PACKAGES:
        module = importlib.import_module(f"neurobisim.{package}")
        for name in module.__all__:
            value, full = getattr(module, name), f"{package}.{name}"
            found.add(full)
            if inspect.isclass(value) and not issubclass(value, Exception):
                found.update(_members(full, value))
            # These two are only ever returned, and no caller has what their constructors take.
            if callable(value) and name not in ("NeurobisimError", "Result", "Grouping"):
                found.update(_parameters(full, value))
    for group in ("console_scripts", "pytest11"):
        (entry,) = entry_points(group=group, name="neurobisim")
        found.add(f"{group} {entry.value}")
        found.update(f"fixture {name}" for name, value in vars(entry.load()).items() if "fixture" in repr(value)[:16])
    return found


def flags():
    """Each command's arguments in order, and its flags with the kind of value that they take."""
    found = set()
    for name, command in build(list(COMMANDS)).commands.items():
        for place, own in enumerate(command.params):
            is_argument = own.param_type_name == "argument"
            kind = {"boolean": "bool", "integer": "int", "float": "float"}.get(own.type.name, "text")
            for flag in [f"argument {place}"] if is_argument else own.opts:
                found.add(f"{name} {flag} takes {'list' if own.multiple or own.nargs < 0 else kind}")
                found.update([] if own.required else [f"{name} {flag} is optional"])
    return found


def keys(value, path):
    """Each key's path and the JSON type of its value. The items of a list share a path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]")
    yield path
    if value is not None and not isinstance(value, dict | list):
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def outputs(cli):
    """The exit code and JSON of each command, and the members of what the functions return. Works in this folder."""
    shutil.copytree(data.folder, "data", ignore=shutil.ignore_patterns("__*"))
    Path("blank.trits").write_text("....+")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    Path("kept.trits").write_text("++")
    for arguments in (["init", "-q"], ["add", "kept.trits"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    Path("kept.trits").write_text("+-")
    found = set()
    for number, line in enumerate(RUNS):
        outcome, name = cli(*line.split(), "--json"), f"{line.split()[0]}#{number}"
        found.update([f"{name} exits {outcome.code}"], keys(json.loads(outcome.out), name))
    found.update(keys(json.loads(Path("w.json").read_text()), "witness"))
    result, game = pipeline.compare("a.edf", "b.edf"), pipeline.game("a.edf", "b.edf")
    returned = {
        "compare": result,
        "formula": result.formula,
        "verify": pipeline.verify("w.json", "a.edf", "b.edf"),
        "trits": result.sessions[0],
        "signal": result.sessions[0].signal,
        "recipe": result.sessions[0].recipe,
        "game": game,
        "round": game.rounds[0],
        "move": game.rounds[0].attack,
        "calibrate": pipeline.calibrate("rest.edf"),
        "group": pipeline.group(["a.edf"], cache=False),
        "check": pipeline.check()[0],
        "read_recording": devices.read_recording("a.nbs"),
    }
    found.update(f"{name}().{m}" for name, value in returned.items() for m in dir(value) if not m.startswith("_"))
    return found | {f"figure {name}" for name in result.figures()}


def routes():
    """The page's routes, the state and the events of a session with a protocol and a reference."""
    Path("p.toml").write_text("[[phase]]\nname = 'task'\nseconds = 60\n")
    options = {"protocol": "p.toml", "reference": pipeline.simulate("low:2,high:60"), "baseline_seconds": 0}
    session = pipeline.LiveSession("simulator", "c.nbs", course="low:60", speed=0, feedback_hz=50, **options)
    events, found = session.subscribe("cell", "marker", "notice"), set()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(session) as address, session:
        while not session.state()["electrodes"]:
            session.step()
            opener.open(address).close()
        asked = {"": None, "live.js": None, "live.css": None, "api/state": None}
        for route, body in (asked | {"api/marker": b'{"name": "m"}', "api/stop": b"{}"}).items():
            with opener.open(address + route, body) as reply:
                name = f"{'POST' if body else 'GET'} /{route}"
                found.add(f"{name} gives {reply.status} {reply.headers.get_content_type()}")
                found.update(keys(json.load(reply), name) if route.startswith("api") else ())
    found.update(key for event in events for key in keys(event, event["type"]))
    return found | {f"LiveSession().{member}" for member in dir(session) if not member.startswith("_")}
