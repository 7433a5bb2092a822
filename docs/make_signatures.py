"""Writes pdptool_py/signatures.py, from the tables that the commands check their arguments by."""

import inspect
import textwrap
from pathlib import Path

import pdptool_py as pdp
from pdptool_py import network, outputlogs
from pdptool_py.programs import PROGRAMS
from pdptool_py.running import request

PATH = Path(network.__file__).with_name("signatures.py")
HEAD = '''"""The commands' arguments, for editors and `help`. Written by docs/make_options.py.

`Methods` has each command as a network's method, and the functions have it as a command.
"""

from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pdptool_py import History, Network, Patterns, TestResult
    from pdptool_py.files import FilePath


class _Unset:
    def __repr__(self) -> str:
        return "..."


UNSET: Any = _Unset()
'''
TYPES = {"number": "float", "integer": "int", "flag": "bool", "text": "str"}


def of_all_programs(kind):
    """Each option, as the first program that has it gives it, and with the programs that do."""
    found = {}
    for program in PROGRAMS.values():
        for name, option in getattr(program, kind).items():
            found.setdefault(name, {})[program.name] = option
    return found


def commands():
    """For each: its arguments, whether the first may come without its name, and its result."""

    def alone(options, without=()):
        return {name: {"": option} for name, option in options.items() if name not in without}

    file, run = alone({"file": network.FILE}), request.ARGUMENTS
    lengths = {"nepochs": network.NEPOCHS}
    training = alone(run, ("process", "mode", "alltest", "range", "record", "keep", *lengths))
    testing = alone(run, ("process", "fastrun", "nepochs", "alltest"))
    return {
        "runprocess": (alone(run), False, "Any"),
        "train": (alone(lengths) | training, True, "History"),
        "test": (alone({"patterns": network.TEST_PATTERNS}) | testing, True, "TestResult"),
        "settrainopts": (of_all_programs("train_options"), False, "None"),
        "settestopts": (of_all_programs("test_options"), False, "None"),
        "setseed": (alone(network.SETSEED), True, "None"),
        "loadscript": (file, True, "Network"),
        "loadpattern": (alone(network.LOADPATTERN), True, "Patterns"),
        "loadweights": (file, True, "None"),
        "saveweights": (alone(network.SAVEWEIGHTS), True, "None"),
        "savescript": (file, True, "None"),
        "loadtemplate": (file, True, "None"),
        "setoutputlog": (alone(outputlogs.ARGUMENTS), True, "None"),
    }


def parameter(name, variants, is_first):
    option = next(iter(variants.values()))
    kind = TYPES.get(option.kind, "Any")
    if option.kind == "choice":
        words = dict.fromkeys(word for each in variants.values() for word in each.choices)
        kind = "Literal[{}]".format(", ".join(f'"{word}"' for word in words))
        kind = kind if len(name + kind) < 72 else "str"
    elif is_first and name == "file" and option.kind == "text":
        kind = '"FilePath"'
    elif is_first:
        kind = "int" if name == "nepochs" else "Any"
    # A command takes more than these, such as NumPy's numbers and "on", and checks them itself.
    is_plain = kind == "Any" or kind.startswith('"')
    return f"{name}: {kind if is_plain else f'{kind} | Any'} = UNSET,"


def explained(name, variants):
    """A line for each meaning that the name has."""
    meanings = {}
    for program, option in variants.items():
        values = "" if option.kind in ("other", "text") else f" It is {option.expected}"
        is_shown = isinstance(option.default, int | float | str) and option.default != ""
        if is_shown and values:
            default = option.default if isinstance(option.default, str) else f"{option.default:g}"
            values += f"; {default} by default"
        meanings.setdefault(f"{option.help}.{values and f'{values}.'}", []).append(program)
    return [
        textwrap.fill(f"{name}{programs}: {text}", 92, subsequent_indent="    ")
        for text, names in meanings.items()
        for programs in [f" ({', '.join(names)})" if names[0] else ""]
    ]


def definition(name, options, first_is_bare, result, is_method):
    parameters = [
        parameter(*item, is_first=first_is_bare and not place)
        for place, item in enumerate(options.items())
    ]
    parameters.insert(int(first_is_bare), "*," if name in ("train", "test") else "*pairs: Any,")
    parameters = ["self: Any,"] * is_method + parameters + ["**any_case: Any,"]
    summary = inspect.cleandoc(getattr(pdp.Network, name, pdp.loadscript).summary)
    lines = [line for item in options.items() for line in explained(*item)]
    doc = '"""{}\n\n{}\n"""'.format(summary, "\n".join(lines))
    # A method's help is its command's, where there is one.
    body = f"{doc}\n" * (not is_method or name in ("train", "test")) + "raise NotImplementedError"
    shown = result if result in ("None", "Any") else f'"{result}"'
    indented = [textwrap.indent(text, "    ") for text in ("\n".join(parameters), body)]
    return f"def {name}(\n{indented[0]}\n) -> {shown}:\n{indented[1]}\n"


def module():
    every = commands().items()
    functions = [definition(x, *y, False) for x, y in every if x not in ("train", "test")]
    methods = "\n".join(definition(x, *y, True) for x, y in every if x != "loadscript")
    return "\n\n".join([HEAD, *functions, f"class Methods:\n{textwrap.indent(methods, '    ')}"])
