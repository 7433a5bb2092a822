"""Writes options.md and the commands' signatures, from the tables of their arguments."""

from pathlib import Path

from pdptool_py import network, outputlogs
from pdptool_py.programs import PROGRAMS
from pdptool_py.running import request

HEAD = """# Options

Names may be in any letter case. A flag is 0 or 1, `False` or `True`, or `"off"` or `"on"`. This
page is for `bp` and `srn`; [the other programs](programs.md) list what differs.
"""


def shown(value):
    if value is None or value == "":
        return ""
    return f"{value:g}" if isinstance(value, int | float) else f"`{value}`"


def section(title, about, options):
    lines = [
        f"\n## {title}\n\n{about}\n",
        "| Name | Default | Values | Meaning |",
        "| --- " * 4 + "|",
    ]
    for option in options.values():
        values = "" if option.kind == "other" else option.expected
        lines.append(f"| `{option.name}` | {shown(option.default)} | {values} | {option.help} |")
    return "\n".join(lines) + "\n"


def page():
    srn = PROGRAMS["srn"]
    testing = ", ".join(f"`{name}`" for name in srn.test_options if name in srn.train_options)
    return HEAD + "".join(
        [
            section(
                "settrainopts",
                "Also `net.trainopts.lrate = 0.1`. Only `srn` has `mu` and `clearval`.",
                srn.train_options,
            ),
            section(
                "settestopts",
                f"It takes {testing}, which follow the training values until they are set, and:",
                {"testset": srn.test_options["testset"]},
            ),
            section(
                "runprocess", "[Training and testing](python.md) explains them.", request.ARGUMENTS
            ),
            section(
                "loadpattern", "The file may come first, without its name.", network.LOADPATTERN
            ),
            section("setoutputlog", "Each file is one log.", outputlogs.ARGUMENTS),
        ]
    )


if __name__ == "__main__":
    import make_signatures

    Path(__file__).with_name("options.md").write_text(page(), encoding="utf-8")
    make_signatures.PATH.write_text(make_signatures.module(), encoding="utf-8")
