"""Proving that a script's arrays have two dimensions, so that NumPy broadcasts as MATLAB does."""

from __future__ import annotations

from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate.effects import BY_NAME
from pdptool_py.matlab.translate.project import Project, Source
from pdptool_py.matlab.translate.scope import OTHER_CODE, assigned_names
from pdptool_py.matlab_parser import tree


def is_planar(source: Source, project: Project) -> bool:
    """Whether a script can neither make nor be given an array of more than two dimensions."""
    nodes = list(tree.walk(source.statements))
    own = {
        "net",
        "ans",
        *assigned_names(nodes),
        *(x.name for x in nodes if isinstance(x, tree.Function)),
    }
    for node in nodes:
        if isinstance(node, tree.Declare) and node.names != ["net"]:
            return False
        if isinstance(node, tree.Name | tree.Handle) and _may_be_spatial(node, own, project):
            return False
        if isinstance(node, tree.Index) and _may_add_dimension(node, own):
            return False
    return source.main is None


def _may_be_spatial(node: tree.Name | tree.Handle, variables: set[str], project: Project) -> bool:
    kind = project.kind(node.name, False)
    if kind == "library":
        entry = FUNCTIONS[node.name]
        return not entry.planar or (isinstance(node, tree.Handle) and entry.sizes_from is not None)
    return node.name in (*BY_NAME, "load") or (node.name not in variables and kind in OTHER_CODE)


def _may_add_dimension(node: tree.Index, variables: set[str]) -> bool:
    name = node.base.name if isinstance(node.base, tree.Name) else ""
    given, start = node.arguments, FUNCTIONS[name].sizes_from if name in FUNCTIONS else None
    if any(isinstance(x, tree.Index) and x.braces for x in given) and (
        start is not None or name in variables
    ):
        return True  # c{:} may stand for any number of them
    if start is None:
        return len(given) > 2 and (not name or name in variables)
    sizes = given[start:]
    return len(sizes) > 2 or (len(sizes) == 1 and not _is_plain_size(sizes[0]))


def _is_plain_size(node: tree.Expression) -> bool:
    measured = isinstance(node, tree.Index) and tree.root_name(node) in ("size", "numel", "length")
    return measured or isinstance(node, tree.Number)
