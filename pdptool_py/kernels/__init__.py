"""Chooses the build of the engine that suits this processor."""

from __future__ import annotations

import importlib
import os
from functools import cache
from importlib.util import find_spec
from typing import Any

from pdptool_py.errors import OptionError

try:
    import pdptool_py._fast as _fast
except ModuleNotFoundError:
    raise ImportError(
        "This copy of pdptool_py is not compiled. In the clone, run: pip install -e ."
    ) from None


@cache
def available() -> tuple[str, ...]:
    """The builds that can run here, the fastest first."""
    built = [name for name in _fast.instruction_sets() if find_spec(f"{__name__}.{name}")]
    return (*built, "baseline")


def chosen() -> str:
    """The build that new networks use: PDPTOOL_KERNEL's, or else the fastest."""
    name = os.environ.get("PDPTOOL_KERNEL") or available()[0]
    if name not in available():
        raise OptionError(f"PDPTOOL_KERNEL is {name!r}; here it can be {', '.join(available())}.")
    return name


def load(precision: str = "double") -> Any:
    """The chosen build's module. Every build has the interface in `_fast.pyi`."""
    name = chosen() if precision == "double" else f"{chosen()}_{precision}"
    return _fast if name == "baseline" else importlib.import_module(f"{__name__}.{name}")


def description() -> str:
    """The chosen build, with the instructions that it says it was compiled for."""
    return f"{chosen()} build ({load().vector_instructions()})"
