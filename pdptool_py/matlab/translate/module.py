"""A whole file: its imports, its functions and its script."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from pdptool_py.matlab.translate import calls, types
from pdptool_py.matlab.translate.code import is_name, module_name, python_name, quoted
from pdptool_py.matlab.translate.effects import BY_NAME, effect_of_handles
from pdptool_py.matlab.translate.planarity import is_planar
from pdptool_py.matlab.translate.project import Project, Source
from pdptool_py.matlab.translate.scope import (
    Inherited,
    Scope,
    asks_handles_for_several,
    free_names,
    survey,
)
from pdptool_py.matlab.translate.statements import StatementWriter, comment
from pdptool_py.matlab.translate.types import ANY, MAYBE, Type
from pdptool_py.matlab.translate.writer import OPEN, File, Line, Note, Signatures
from pdptool_py.matlab_parser import tree

MARK = "# Ported from "
ROUNDS = 4  # each takes the types of local functions' arguments and results one call further
IMPORTS = {
    "np": "import numpy as np",
    "pdp": "import pdptool_py as pdp",
    "ml": "from pdptool_py.matlab import runtime as ml",
}


@dataclass
class Translation:
    python: str
    origins: list[int]  # the MATLAB line of each Python line
    notes: list[Note]
    imports: dict[str, Path]  # the function files that it calls, by the name of their module
    scripts: dict[Path, Inherited]  # the scripts that it calls, and what they may find
    changed: set[str]  # variables that it assigns by subscript
    lint_exceptions: set[str]
    is_function: bool
    moves: bool  # it changes the folder or the path in a way that only running it shows


@dataclass
class _Draft:
    file: File
    lines: list[Line]
    late_imports: dict[str, Path]
    changed: set[str]


def _best_draft(source: Source, project: Project, inherited: Inherited | None) -> _Draft:
    """Write the file again and again, each time assuming the types that the last draft found.

    A draft counts only if it bears out what it assumed. The first assumes nothing.
    """
    functions, nodes = source.functions, list(tree.walk(source.statements))
    fields = {x.name for x in nodes if isinstance(x, tree.Field)}
    strings = " ".join(x.value for x in nodes if isinstance(x, tree.Text) and x not in fields)
    by_name = any(isinstance(x, tree.Name) and x.name in BY_NAME for x in nodes)
    exposed = {x for x, y in functions.items() if by_name or y is source.main or x in strings}
    planar = inherited is None and is_planar(source, project)
    passes_outputs = asks_handles_for_several(nodes)
    handles = effect_of_handles(source, project)
    assumed = Signatures()
    drafts = []
    for _ in range(ROUNDS):
        file = File(
            source.path, project, functions, planar, passes_outputs, handles, assumed, False
        )
        draft = _Draft(file, *_contents(source, file, inherited))
        for name in exposed:
            file.found.arguments.pop(name, None)
        if assumed.cover(file.found):
            drafts.append(draft)
        if assumed == file.found:
            break
        assumed = file.found
    return drafts[-1]


def translate(source: Source, project: Project, inherited: Inherited | None = None) -> Translation:
    draft = _best_draft(source, project, inherited)
    file, lines = draft.file, draft.lines
    code = re.sub(r'"""[^"]*"""|"(?:[^"\\\n]|\\.)*"|#.*', "", "\n".join(x.text for x in lines))
    used = set(re.findall(r"(?<![\w.])(np|pdp|ml)\.", code))
    head = [f"{MARK}{comment(source.path.name)[2:]} by pdptool-py."]
    head += ["#"] * bool(source.opening) + [comment(x.text) for x in source.opening] + [""]
    head += [line for name, line in IMPORTS.items() if name in used]
    head += [_import(name) for name in sorted(file.imports)]
    lines[:0] = [Line(text, 1) for text in (*head, "")]
    return Translation(
        "".join(f"{line.text}\n" for line in lines),
        [line.origin for line in lines],
        sorted(file.notes),
        {module_name(name): path for name, path in (file.imports | draft.late_imports).items()},
        file.scripts,
        draft.changed,
        file.lint_exceptions,
        source.main is not None,
        project.moves(source),
    )


def _import(name: str) -> str:
    return f"from {module_name(name)} import {python_name(name)}"


def _contents(
    source: Source, file: File, inherited: Inherited | None
) -> tuple[list[Line], dict[str, Path], set[str]]:
    """The functions come first, since Python must meet them before the script calls them."""
    names = {function: name for name, function in file.functions.items()}
    script: list[tree.Statement] = []
    definitions: list[Line] = []
    late_imports: dict[str, Path] = {}
    for statement in source.statements[len(source.opening) :]:
        if not isinstance(statement, tree.Function):
            script.append(statement)
            continue
        above: list[Line] = []
        while script and isinstance(script[-1], tree.Comment):
            above.insert(0, Line(comment(script.pop().text), statement.line))  # type: ignore[attr-defined]
        writer = _function(file, names.get(statement, statement.name), statement)
        definitions += [*above, *writer.lines, Line("", statement.line)]
        late_imports |= writer.late_imports
    scope = survey(script, None, file.project, file.functions, inherited)
    writer = StatementWriter(file, scope, inherited)
    if inherited is not None:
        known = (
            (inherited.variables & (scope.mentioned | scope.assignments.keys()))
            - scope.global_names
            - file.functions.keys()
        )
        writer.variables = dict.fromkeys([*known, *[OPEN] * (not inherited.complete)], MAYBE)
        file.lint_exceptions.update(["F821"] * bool(known))
    writer.body(script)
    if source.main and _needs_no_arguments(source.main):
        none = "nargout=0" * calls.counts_outputs(source.main)
        call = f"    {python_name(source.path.stem)}({none})"
        writer.lines += [Line(x, 1) for x in ("", 'if __name__ == "__main__":', call)]
    return [*definitions, *writer.lines], late_imports, scope.mutated


def _needs_no_arguments(function: tree.Function) -> bool:
    """Whether a function file can be run as it stands."""
    names = {x.name for x in tree.walk(function) if isinstance(x, tree.Name)}
    return not set(function.parameters) - {"varargin"} or bool(names & {"nargin", "exist"})


def _scope_of(file: File, function: tree.Function, outer: StatementWriter | None) -> Scope:
    scope = survey(
        function.body, function, file.project, outer.functions if outer else file.functions
    )
    if outer:
        scope.nested = outer.scope.nested | scope.nested
        scope.outer = {x: outer.place(x) for x in free_names(function) if outer.is_shared(x)}
        scope.enclosed -= scope.outer.keys()
        scope.only_called -= scope.outer.keys()
        scope.loop_only -= scope.outer.keys()
        scope.mutated |= scope.outer.keys()
        scope.deeply_mutated |= scope.outer.keys()
        scope.has_net |= outer.scope.has_net
    return scope


def _share(writer: StatementWriter, function: tree.Function) -> None:
    """Write the nested functions, and what lets them share variables with the one around them."""
    scope = writer.scope
    assigned = sorted(y for x, y in scope.outer.items() if x in scope.assignments and "." not in y)
    if assigned:
        writer.emit(f"nonlocal {', '.join(assigned)}")
    if scope.outer and scope.dynamic:
        writer.emit(
            str(writer.unsupported("eval, load or a script in a nested function is not supported"))
        )
    if unset := sorted(scope.enclosed - set(function.parameters)):
        writer.emit(" = ".join([*map(writer.place, unset), "None"]))
    writer.started |= scope.enclosed | scope.outer.keys()
    for nested in (x for x in function.body if isinstance(x, tree.Function)):
        inner = _function(writer.file, nested.name, nested, writer)
        writer.lines += [x._replace(text=f"    {x.text}".rstrip()) for x in inner.lines]
        writer.late_imports |= inner.late_imports


def _function(
    file: File, name: str, function: tree.Function, outer: StatementWriter | None = None
) -> StatementWriter:
    scope = _scope_of(file, function, outer)
    writer = StatementWriter(file, scope)
    writer.line = function.line
    if scope.persistent_names:
        fields = ", ".join(f"{python_name(x)}=ml.empty()" for x in sorted(scope.persistent_names))
        writer.emit(f"{function.name}_persistent = ml.Struct({fields})")
    packed = function.parameters[-1:] == ["varargin"]
    named = [
        f"_{k}" if x == "~" else x
        for k, x in enumerate(function.parameters[: -1 if packed else None], 1)
    ]
    given = [] if outer else file.assumed.arguments.get(name, [])
    counts = bool({"nargin", "narginchk"} & scope.mentioned)
    optional = counts or "exist" in scope.mentioned
    signature, omitted = [], False
    for parameter, known in zip(
        named, [*given, *[MAYBE if optional else ANY] * len(named)], strict=False
    ):
        omitted |= known.unset
        signature.append(python_name(parameter) + "=None" * omitted)
        writer.variables[parameter] = ANY if parameter in scope.enclosed else known
        writer.started.add(parameter)
    counted = calls.counts_outputs(function)
    result = "object" if function.outputs else "None"
    signature += ["*varargin"] if packed else ["*"] * counted
    writer.emit(
        f"def {python_name(name)}({', '.join(signature + ['nargout=1'] * counted)}) -> {result}:"
    )
    body = _without_docstring(writer, function)
    with writer.indented():
        start = len(writer.lines)
        _receive(writer, named, packed, counts)
        _share(writer, function)
        middle = len(writer.lines)
        writer.body([x for x in body if not isinstance(x, tree.Function)])
        early = set(writer.unset_outputs)  # at a `return`, which may come before they start
        if writer.reachable and function.outputs:
            writer.returns.append(writer.variables)
            while writer.lines[-1].text == "":
                writer.lines.pop()
            writer.emit(writer.return_statement())
        missing = writer.unset_outputs - set(named) - (writer.needs_start - early)
        unset = [writer.place(x) for x in function.outputs if x in missing]
        writer.lines[middle:middle] = [
            Line(f"    {' = '.join(unset)} = None", function.line)
        ] * bool(unset)
        writer.lines[start:start] = [
            Line(f"    {_import(x)}", function.line) for x in sorted(writer.late_imports)
        ]
    if writer.returns and function.outputs and "varargout" not in function.outputs and not outer:
        final = reduce(types.merged, writer.returns)
        file.found.results[name] = [_result(final.get(x, ANY)) for x in function.outputs]
    return writer


def _result(known: Type) -> Type:
    return ANY if known.unset else types.forgetting(known)


def _without_docstring(writer: StatementWriter, function: tree.Function) -> list[tree.Statement]:
    """Write the function's opening comments as its docstring, and give the rest of its body."""
    body, words = list(function.body), [] if function.remark is None else [function.remark]
    while body and isinstance(first := body[0], tree.Comment):
        words.append(first.text)
        del body[0]
    lines = [quoted(comment(x)[2:]) for x in words]
    if any(x[0] == "r" or "\\" in x for x in lines):
        for word in words:
            writer.emit(f"    {comment(word)}")
    elif lines:
        texts = [x[1:-1] for x in lines]
        texts[0] = f'"""{texts[0].strip()}'
        for text in [f'{texts[0]}"""'] if len(texts) == 1 else [*texts, '"""']:
            writer.emit(f"    {text}".rstrip())
    return body


def _receive(writer: StatementWriter, named: list[str], packed: bool, counts: bool) -> None:
    """Count the arguments, and copy those that the function changes."""
    scope = writer.scope
    if counts:
        writer.emit(
            f"nargin = ml.given({', '.join([*map(python_name, named), *['*varargin'] * packed])})"
        )
    if scope.dynamic:
        writer.emit("workspace = ml.Struct()")
    for name in filter(is_name, [*named, *["varargin"] * packed]):
        value = "ml.cells(varargin)" if name == "varargin" else python_name(name)
        writer.variables.setdefault(name, types.cell_list(None, ANY))
        if name in scope.mutated and not writer.variables[name].immutable:
            value = f"ml.copy({value})"
        if value != writer.place(name):
            writer.emit(f"{writer.place(name)} = {value}")
