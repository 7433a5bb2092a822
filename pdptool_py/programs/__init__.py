"""PDPTool's programs, by the name that is a network's type."""

from __future__ import annotations

from pdptool_py.errors import NetworkError, suggest
from pdptool_py.programs.backprop import SRN
from pdptool_py.programs.base import Program
from pdptool_py.programs.cascade import CASCADING_BP
from pdptool_py.programs.cl import CL
from pdptool_py.programs.cs import CS
from pdptool_py.programs.iac import IAC
from pdptool_py.programs.pa import PA
from pdptool_py.programs.rbp import RBP

PROGRAMS: dict[str, Program] = {
    each.name: each for each in (CASCADING_BP, SRN, RBP, PA, CL, IAC, CS)
}


def program_named(name: str) -> Program:
    if str(name).lower() == "tdbp":
        raise NetworkError(
            "tdbp, PDPTool's temporal-difference program, is not supported. "
            f"The types are {', '.join(PROGRAMS)}."
        )
    if str(name).lower() not in PROGRAMS:
        raise NetworkError(f"There is no network type {name!r}. {suggest(name, PROGRAMS)}")
    return PROGRAMS[name.lower()]
