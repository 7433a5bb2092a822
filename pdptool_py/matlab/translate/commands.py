"""Statements that are one call, among them those that make or remove variables."""

from __future__ import annotations

from pdptool_py.formats.matfile import is_mat
from pdptool_py.matlab.library.disk import file_to_load, matches_any
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate import calls, types
from pdptool_py.matlab.translate.assignments import AssignmentWriter
from pdptool_py.matlab.translate.code import Code, call, is_name, python_name, quoted
from pdptool_py.matlab.translate.scope import (
    Inherited,
    called,
    literal_words,
    loaded_names,
    made_by,
    survey,
)
from pdptool_py.matlab.translate.types import MAYBE
from pdptool_py.matlab.translate.writer import LOADED, OPEN
from pdptool_py.matlab_parser import tree

SPECIAL_WITH_VALUE = ("exist", "nargin", "nargout", "str2num", "who", "evalc")
EVERYTHING = ("all", "-all", "variables", "classes")


class CommandWriter(AssignmentWriter):
    def evaluation(self, node: tree.Evaluate) -> None:
        name, arguments = called(node) or ("", [])
        if name and self.is_variable(name):
            if node.command:
                self.emit(str(self.unsupported(f"{name} is a variable, so it cannot be a command")))
            elif isinstance(node.value, tree.Name):
                if node.shown:
                    self.emit(f"ml.show({quoted(name)}, {self.value(node.value)})")
            else:
                self._answer(node, True)
            return
        kind = calls.kind_of(self, name, bool(arguments)) if name else None
        if self.inherited and name in self.inherited.functions:
            self._answer(node, True)
        elif kind == "example":
            self._network_from(f"pdp.example({quoted(name)})")
        elif kind == "command" and name == "loadscript":
            self._network_from(self.value(node.value, 0).text)
        elif kind == "script" and not arguments:
            self._script(name, made_by(node, self.file.project))
        elif (
            kind == "unknown"
            and not arguments
            and name not in self.scope.assignments
            and not calls.reason_against(self, name)
        ):
            if OPEN not in self.variables:
                self.note_unknown(name)
            self._dynamic("ml.run", [quoted(name)], ["shown=True"] * node.shown)
            self.expose()
        elif kind == "special" and name in ("clear", "clearvars"):
            self._clear(arguments)
        elif kind == "special" and name in ("eval", "run") and 1 <= len(arguments) <= 2:
            given = self.arguments(arguments, name)
            fallback = [f"fallback={x}" for x in given[1:]]
            self._dynamic(f"ml.{name}", given[:1], fallback)
            self.expose(made_by(node, self.file.project))
        elif kind == "special" and name == "load":
            self._load(arguments)
        elif kind == "special" and name == "save":
            self._save(arguments)
        else:
            silent = kind in ("command", "special") and name not in SPECIAL_WITH_VALUE
            silent |= kind == "library" and FUNCTIONS[name].result in ("nothing", "handle")
            silent |= kind == "function" and not calls.definition(self, name).outputs
            self._answer(node, not silent)

    def _answer(self, node: tree.Evaluate, has_value: bool) -> None:
        code = self.value(node.value, 0)
        if has_value and "ans" in self.scope.mentioned:
            self.store(tree.Name(node.line, "ans"), code)
            code = self.read("ans")
        elif not (has_value and node.shown):
            self.emit(code.text if code.text.endswith(")") else f"_ = {code}")
        if has_value and node.shown:
            self.emit(f'ml.show("ans", {code})')

    def _network_from(self, text: str) -> None:
        if self.scope.has_net and "net" in self.scope.mentioned:
            self.emit(f"net = {text}")
            self.bind("net", types.NETWORK)
        else:
            self.emit(text)

    def _script(self, name: str, made: set[str]) -> None:
        project = self.file.project
        path = project.file(name)
        assert path is not None
        mine = set(filter(is_name, [*self.scope.assignments, *self.variables]))
        mine -= {"net"} if self.scope.has_net else set()
        given = Inherited(
            frozenset(mine),
            frozenset(self.scope.global_names),
            not self.is_open,
            self.scope.has_net,
        )
        self.file.scripts[path] = given.joined(self.file.scripts.get(path))
        source = project.source(path)
        other = survey(source.script, None, project, source.functions)
        made |= set(other.assignments)
        self._dynamic("ml.run", [quoted(name)], [])
        clears = bool({"clear", "clearvars"} & other.mentioned)
        self.expose(made, other.dynamic or clears, OPEN * other.dynamic)

    def _dynamic(self, function: str, first: list[Code] | list[str], options: list[str]) -> None:
        """Run other code in this workspace."""
        details = calls.caller_details(self)
        self.emit(str(call(function, [*first, self.workspace, *options, *details])))

    def _load(self, arguments: list[tree.Expression]) -> None:
        given = self.arguments(arguments, "load")
        names = loaded_names(arguments)
        if names is None:
            self._dynamic("ml.load_into", [_listed(given)], [])
            stored = self._stored_names(given)
            self.expose(stored, others=LOADED if stored else OPEN)
        elif len(given) == 1:
            self.store(tree.Name(self.line, names[0]), call("ml.load", given))
        else:
            self.emit(f"loaded_ = {call('ml.load', given)}")
            for name in names:
                self.store(tree.Name(self.line, name), call("ml.field", ["loaded_", quoted(name)]))

    def _stored_names(self, given: list[Code]) -> set[str]:
        """The variables in a MAT-file that is already there. They hide functions of their names."""
        if not (given and isinstance(given[0].literal, str)):
            return set()
        path = file_to_load(str(self.file.project.folders[0] / given[0].literal))
        if not (path.is_file() and is_mat(path)):
            return set()
        import scipy.io

        try:
            return {entry[0] for entry in scipy.io.whosmat(path)}
        except Exception:  # the fault is reported when the script loads the file
            return set()

    def _save(self, arguments: list[tree.Expression]) -> None:
        given, words = self.arguments(arguments, "save"), literal_words(arguments[1:])
        names = [word for word in words or [] if not word.startswith("-")]
        first_is_file = bool(given) and not str(given[0].literal).startswith("-")
        if (
            first_is_file
            and names
            and all(map(self.is_variable, names))
            and "-struct" not in (words or [])
        ):
            flags = [quoted(word) for word in words or [] if word.startswith("-")]
            values = [
                f"{python_name(x)}={self.value(tree.Name(self.line, x))}"
                for x in dict.fromkeys(names)
            ]
            self.emit(str(call("ml.save", [given[0], *flags, *values])))
        else:
            details = [_listed(given), self.workspace, *calls.caller_details(self)]
            self.emit(str(call("ml.save_from", details)))

    def _clear(self, arguments: list[tree.Expression]) -> None:
        words = literal_words(arguments)
        if words is not None and "global" in words:
            self.emit(str(call("ml.clear_globals", [quoted(x) for x in words if x != "global"])))
            return
        if words is not None and any(
            x[0] == "-" and x not in (*EVERYTHING, "-except") for x in words if x
        ):
            self.emit(str(self.unsupported(f"clear {' '.join(words)} is not supported")))
            return
        if words is None or self.is_open or self.inherited:
            given = self.arguments(arguments, "clear")
            self.emit(str(call("ml.clear", [self.workspace, *given])))
            names = [] if words is None else cleared(list(self.variables), words)
            self.variables |= {x: MAYBE for x in self.variables if words is None and x != "net"}
        else:
            names = cleared(list(self.variables), words)
            places = [self.place(x) for x in names if is_name(x) and not self.is_network(x)]
            if places:
                self.emit(" = ".join([*places, "None"]))
        for name in names:
            if not self.is_network(name):
                self.bind(name, None)


def _listed(codes: list[Code]) -> str:
    return f"[{', '.join(map(str, codes))}]"


def cleared(names: list[str], words: list[str]) -> list[str]:
    """The variables that `clear` or `clearvars` with these words removes."""
    split = words.index("-except") if "-except" in words else len(words)
    chosen = ["*" if word in EVERYTHING else word for word in words[:split]] or ["*"]
    return [x for x in names if matches_any(x, chosen) and not matches_any(x, words[split + 1 :])]
