"""Write options.md from the declarations: `make docs`."""

from __future__ import annotations

from pathlib import Path

from neurobisim.pipeline.inputs.options.keywords import ALL
from neurobisim.pipeline.inputs.options.option import Stage, declared

HEAD = """# Options

Each option is a flag (`--max-ptp 150`) and a keyword in Python (`max_ptp=150`). All but those of the first table and of
the connection are also keys of a [TOML file](settings.md). A command's `--help` shows which it takes.
[Settings](settings.md) explains them at more length.

<!-- Written by `make docs` from pipeline/inputs/options/declarations.py. -->
"""


def page() -> str:
    options = {(option.name, option.help): option for keywords in ALL for option in declared(keywords).values()}
    lines = [HEAD]
    for stage in Stage:
        title = "Of single commands" if stage == Stage.COMMAND else stage.value
        lines += [f"## {title}\n", "| Option | Default | Allowed | Meaning |", "|---|---|---|---|"]
        for option in (option for option in options.values() if option.stage == stage):
            name = f"`{option.name}`" + (f" (`{option.flag}`)" if option.flag_name else "")
            meaning = option.help.replace("'*rest*'", "`'*rest*'`")
            lines.append(f"| {name} | {option.default_text} | {option.limits} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
