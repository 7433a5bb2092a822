"""Write pdptool_py/matlab/runtime.pyi, from which editors learn the runtime's functions."""

import ast
import inspect
from pathlib import Path

from pdptool_py.matlab import runtime
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate.code import attribute_name

STUB = Path(runtime.__file__).with_suffix(".pyi")
RESULTS = {"count": "int", "bool": "bool"}
HEAD = """# Written by docs/make_stubs.py.
# ruff: noqa
# fmt: off
from typing import Any
"""


def signature(name):
    result = RESULTS.get(FUNCTIONS[name].result, "Any")
    return f"def {attribute_name(name)}(*arguments: Any, nargout: int = ...) -> {result}: ..."


def stub():
    imports = [
        f"from {node.module} import {x.name} as {x.name}"
        for node in ast.parse(inspect.getsource(runtime)).body
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pdptool_py.matlab")
        for x in node.names
        if x.name not in ("FUNCTIONS", "attribute_name")
    ]
    return "\n".join([HEAD, *imports, "", *map(signature, sorted(FUNCTIONS)), ""])


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8", newline="\n")
