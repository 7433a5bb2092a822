"""What the way that code uses a variable, or a field, shows of the type that it needs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate.project import SPECIAL, Project, Source
from pdptool_py.matlab.translate.scope import assigned_names, targets_of
from pdptool_py.matlab_parser import tree

ARITHMETIC = ("+", "-", "*", "/", "^", ".*", "./", ".^")


@dataclass
class Uses:
    """Sets of names. A field goes by its own name, with a dot before it."""

    sizes: set[str] = field(default_factory=set)  # a length that the code always gives to `zeros`
    counts: set[str] = field(default_factory=set)  # it goes into a size, a range or a subscript
    subscripts: set[str] = field(default_factory=set)  # it goes into a subscript
    limits: set[str] = field(default_factory=set)  # itself the limit of a range
    operands: set[str] = field(default_factory=set)  # itself an operand of arithmetic
    only_arithmetic: set[str] = field(default_factory=set)  # an operand, and its class never shows
    vectors: set[str] = field(default_factory=set)  # only measured, or read number by number
    tables: set[str] = field(default_factory=set)  # given two subscripts
    lengths: set[str] = field(default_factory=set)  # given to `length`
    probed: set[str] = field(default_factory=set)  # it may be absent, empty or of several classes
    fields: set[str] = field(default_factory=set)


def uses_of(
    code: tree.Function | Source,
    functions: Mapping[str, tree.Function],
    project: Project,
) -> Uses:
    key = code.path if isinstance(code, Source) else code
    if key not in project.uses:
        project.uses[key] = Uses()  # for a function that calls itself
        project.uses[key] = _Survey(code, functions, project).uses
    uses: Uses = project.uses[key]
    return uses


def _name_of(node: tree.Node) -> str | None:
    if isinstance(node, tree.Field) and isinstance(node.name, tree.Text):
        return f".{node.name.value}"
    return node.name if isinstance(node, tree.Name) else None


def _terms(node: tree.Node) -> Iterator[str]:
    """The names whose being whole makes an expression whole."""
    match node:
        case tree.Binary(operator="+" | "-" | "*" | ".*") | tree.Unary() | tree.Range():
            yield from (name for child in tree.children(node) for name in _terms(child))
        case tree.Index(base=base, braces=False):
            yield from _terms(base)
        case _ if name := _name_of(node):
            yield name


class _Survey:
    def __init__(
        self, code: tree.Function | Source, functions: Mapping[str, tree.Function], project: Project
    ) -> None:
        self.functions, self.project, self.uses = functions, project, Uses()
        body = code.script if isinstance(code, Source) else code.body
        self.nodes = list(tree.walk(body))
        self.variables = assigned_names(
            self.nodes if isinstance(code, Source) else [code, *self.nodes]
        )
        self.parents = {child: node for node in self.nodes for child in tree.children(node)}
        for node in self.nodes:
            self._note(node)
        for _ in range(3):  # as in `n = m + 1; x = zeros(1, n)`
            for node in self.nodes:
                self._follow(node)
        # A script's variables are its results, and `eval` or `save` may look at any.
        names = {x.name for x in self.nodes if isinstance(x, tree.Name)}
        if isinstance(code, tree.Function) and not names & (
            SPECIAL - {"nargin", "nargout", "clear"}
        ):
            self._find_plain_numbers(set(code.outputs))

    def _note(self, node: tree.Node) -> None:
        uses = self.uses
        match node:
            case tree.Field(name=tree.Text(value=name)):
                uses.fields.add(name)
            case tree.Range():
                uses.counts.update(_terms(node))
                uses.limits.update(filter(None, map(_name_of, tree.children(node))))
            case tree.Binary(operator=operator) if operator in ARITHMETIC:
                uses.operands.update(filter(None, map(_name_of, tree.children(node))))
            case tree.Index(base=tree.Name(name=name)) if name not in self.variables:
                self._note_call(name, node)
            case tree.Index():
                uses.subscripts.update(x for given in node.arguments for x in _terms(given))
                uses.counts |= uses.subscripts
                uses.tables.update([_name_of(node.base) or ""] * (len(node.arguments) == 2))

    def _note_call(self, name: str, node: tree.Index) -> None:
        uses, given = self.uses, node.arguments
        path = None if name in self.functions else self.project.file(name)
        source = self.project.source(path) if path and self.project.is_readable(path) else None
        if function := self.functions.get(name) or (source and source.main):
            theirs = uses_of(function, source.functions if source else self.functions, self.project)
            uses.fields |= theirs.fields
            for mine, other in ((uses.counts, theirs.counts), (uses.subscripts, theirs.subscripts)):
                mine.update(x for x in list(other) if x[0] == ".")
                pairs = zip(given, function.parameters, strict=False)
                mine.update(term for x, y in pairs if y in other for term in _terms(x))
        elif name in FUNCTIONS and (start := FUNCTIONS[name].sizes_from) is not None:
            uses.counts.update(x for size in given[start:] for x in _terms(size))
            is_sure = (
                len(given) > start + 1
                and FUNCTIONS[name].result.startswith("sized")
                and not any(isinstance(x, tree.Text) for x in given)
            )
            if is_sure and not self._is_conditional(node):
                uses.sizes.update(filter(None, map(_name_of, given[start:])))
        elif name in ("fprintf", "sprintf") and given and isinstance(given[0], tree.Text):
            letters = re.findall(r"%[-+ 0#\d.]*([a-zA-Z])", given[0].value)
            uses.counts.update(
                x for y, z in zip(given[1:], letters, strict=False) if z in "di" for x in _terms(y)
            )
        elif name == "length":
            uses.lengths.update(filter(None, map(_name_of, given)))
        elif name in ("randperm", "randi", "eye", "linspace"):
            uses.counts.update(_terms(given[-1 if name == "linspace" else 0]) if given else ())
        elif name in ("class", "exist") or (
            name.startswith("is") and name not in ("isnan", "isinf", "ismember")
        ):
            words = (x.value if isinstance(x, tree.Text) else _name_of(x) for x in given)
            uses.probed.update(filter(None, words))

    def _is_conditional(self, node: tree.Node) -> bool:
        while node in self.parents:
            if isinstance(node := self.parents[node], tree.Clause | tree.Try | tree.Lambda):
                return True
        return False

    def _follow(self, node: tree.Node) -> None:
        match node:
            case tree.Assign(targets=[target], value=value):
                name = _name_of(target)
            case tree.For(variable=name, values=value):
                value = value.start if isinstance(value, tree.Range) else value
            case _:
                return
        for names in (self.uses.counts, self.uses.subscripts):
            if name in names:
                names.update(_terms(value))

    def _find_plain_numbers(self, outputs: set[str]) -> None:
        targets = {x for node in self.nodes if isinstance(node, tree.Assign) for x in node.targets}
        reads = [x for x in self.nodes if isinstance(x, tree.Name) and x not in targets]
        assigned = Counter(name for node in self.nodes for name, _ in targets_of(node))
        others = {x.name for x in reads if not self._is_operand(x)}
        self.uses.only_arithmetic = (self.uses.operands & self.variables) - others - outputs
        loops = [
            x for x in self.nodes if isinstance(x, tree.For) and isinstance(x.values, tree.Range)
        ]
        counters = Counter(x.variable for x in loops)
        self.counters = {x for x, n in counters.items() if assigned[x] == n}
        elements = {x.name for x in reads if self._is_element(x)}
        others = {x.name for x in reads if not (self._is_element(x) or self._is_measured(x))}
        # A function handle is called as `f(t)` too, but it is not measured.
        sure = {x.name for x in reads if self._is_measured(x) or self._is_element(x, tree.Number)}
        self.uses.vectors = (elements & sure) - others - outputs - set(assigned)

    def _is_operand(self, node: tree.Node) -> bool:
        """Whether only the number matters here, and not its class."""
        parent = self.parents.get(node)
        if (
            isinstance(parent, tree.Index)
            and isinstance(parent.base, tree.Name)
            and node is not parent.base
        ):
            name = parent.base.name
            return (
                name not in self.variables
                and name in FUNCTIONS
                and FUNCTIONS[name].result in ("each number", "each complex", "sized")
            )
        return isinstance(parent, tree.Binary) or (
            isinstance(parent, tree.Unary) and parent.operator in "-~"
        )

    def _is_measured(self, node: tree.Name) -> bool:
        parent = self.parents.get(node)
        return (
            isinstance(parent, tree.Index)
            and tree.root_name(parent) in {"length", "numel"} - self.variables
        )

    def _is_element(self, node: tree.Name, kind: type = tree.Node) -> bool:
        """Whether this is the `x` of an `x(1)` or `x(t - 1)` that must be a number."""
        index = self.parents.get(node)
        if not (
            isinstance(index, tree.Index)
            and index.base is node
            and not index.braces
            and len(index.arguments) == 1
            and isinstance(index.arguments[0], kind)
        ):
            return False
        parts = tree.walk(index.arguments)
        if not all(
            isinstance(x, tree.Number | tree.Binary | tree.End) or _name_of(x) in self.counters
            for x in parts
        ):
            return False
        match self.parents.get(index):
            case tree.Assign(targets=[tree.Name(name=name)]):
                return name in self.uses.only_arithmetic
            case tree.Index(base=tree.Name(name=name)) if name in self.variables:
                return True
        return self._is_operand(index)
