"""Assignments, with MATLAB's value semantics: changing one variable never changes another."""

from __future__ import annotations

from dataclasses import replace

from pdptool_py.matlab.translate import calls, subscripts, types
from pdptool_py.matlab.translate.code import Code, Freshness, call, copied, quoted
from pdptool_py.matlab.translate.expressions import ExpressionWriter, Step, picks_several
from pdptool_py.matlab.translate.types import ANY, Type
from pdptool_py.matlab_parser import tree


class AssignmentWriter(ExpressionWriter):
    def assignment(self, node: tree.Assign) -> None:
        target, value = node.targets[0], node.value
        if len(node.targets) > 1:
            self._several(node.targets, value)
        elif node.bracketed and not isinstance(target, tree.Name | tree.Ignored):
            self._spread(target, value)
        elif isinstance(target, tree.Name) and isinstance(value, tree.Lambda):
            self._definition(target, value)
        elif isinstance(value, tree.Matrix) and not any(value.rows) and _is_deletion(target, value):
            self.store(target, None)
        elif isinstance(value, tree.Name) and self.is_network(value.name):
            self.store(target, call("ml.kept", [self.network_part([])[0]]))
        else:
            self.store(target, self.value(value))
        if node.shown:
            for name in filter(None, map(tree.root_name, node.targets)):
                self.emit(f"ml.show({quoted(name)}, {self.value(tree.Name(node.line, name))})")

    def _definition(self, target: tree.Name, value: tree.Lambda) -> None:
        """A `def` would look like a named function to `eval` and `who`, which a lambda does not."""
        place, is_private = self.place(target.name), target.name in self.scope.only_called
        given = self.file.assumed.arguments.get(self.key_of(place), []) if is_private else []
        parameters, body = self.anonymous(value, True, given)
        if is_private and value.parameters and place.isidentifier():
            self.emit(f"def {place}({parameters}):")
            with self.indented():
                self.emit(f"return {body}")
        else:
            self.emit(f"{place} = lambda{' ' * bool(parameters)}{parameters}: {body}")
        self.bind(target.name, replace(types.FUNCTION, item=types.forgetting(body.type)))

    def _several(self, targets: list[tree.Expression], value: tree.Expression) -> None:
        self.last_arguments = []
        if isinstance(value, tree.Index) and value.braces:
            code = self.contents(value)
            code = replace(code, text=f"{code}[:{len(targets)}]")
        else:
            code = self.value(value, len(targets))
        if any(map(picks_several, targets)):
            code = self.unsupported("c{...} with a range, beside other outputs, is not supported")
        results = calls.output_types(
            self, value, [x.type for x in self.last_arguments], len(targets)
        )
        if results[0] == types.COUNT and tree.root_name(value) == "size":
            code = call("ml.sizes", [self.last_arguments[0], len(targets)])
        places, later = [], []
        for k, (target, result) in enumerate(zip(targets, results, strict=True), 1):
            output = replace(code, text=f"output{k}_", type=result)
            if result.numeric and code.freshness == Freshness.NEW:
                output = Code(output.text, result)
            if isinstance(target, tree.Ignored):
                places.append("_")
            elif isinstance(target, tree.Name) and not (
                self.is_network(target.name) or self.needs_copy(output, target.name)
            ):
                places.append(self.place(target.name))
                self.bind(target.name, result)
            else:
                places.append(output.text)
                later.append((target, output))
        self.emit(f"{', '.join(places)} = {code}")
        for target, output in later:
            self.store(target, output)

    def _spread(self, target: tree.Expression, value: tree.Expression) -> None:
        """`[c{1:2}] = f(x)` and `[s.name] = deal(0)`: as many outputs as there are places."""
        name, steps = tree.root_name(target), tree.chain(target)[1]
        if name is None or self.is_network(name):
            self.store(target, self.value(value))
            return
        base = self._existing(name)
        path = [text for text, _ in self._path(base, steps)]
        if isinstance(value, tree.Index) and value.braces:
            outputs = f"lambda _: ({self.contents(value, '*')},)"
        elif passing := self.passing_on(value, "count_"):
            outputs = f"lambda count_: {passing}"
        else:
            self.store(target, self.value(value))
            return
        self.emit(f"{base} = {call('ml.spread', [base, *path, outputs])}")
        self.bind(name, ANY)

    def store(self, target: tree.Expression, value: Code | None) -> None:
        """Assign a value, or with None delete elements."""
        name, steps = tree.root_name(target), tree.chain(target)[1]
        if name is None:
            ignored = value and isinstance(target, tree.Ignored)
            self.emit(str(value if ignored else self.unsupported("cannot assign to this")))
        elif self.is_network(name):
            self._store_in_network(steps, value)
        elif name in self.scope.graphics and isinstance(target, tree.Field):
            self.emit(str(call("ml.set", [*map(self.value, (target.base, target.name)), value])))
        elif steps or value is None:
            self._store_inside(name, steps, value)
        else:
            self._store_whole(name, copied(value) if self.needs_copy(value, name) else value)

    def _store_whole(self, name: str, value: Code) -> None:
        self.emit(_assigning(self.place(name), value, value.type.kind in ("number", "text")))
        self.bind(name, value.type)

    def _existing(self, name: str) -> Code:
        """A variable that is about to be assigned by subscript, which may create it."""
        known = self.variables.get(name)
        if not self.is_shared(name) and (known is None or known.unset):
            self.needs_start.add(name)
            return Code(self.place(name), replace(ANY, unset=True, item=known))
        return self.read(name)

    def _store_inside(self, name: str, steps: list[Step], value: Code | None) -> None:
        first = steps[0]
        if not (self.is_variable(name) or self.is_open) and isinstance(first, tree.Field):
            self.emit(f"{self.place(name)} = ml.Struct()")
            self.bind(name, types.STRUCT)
        owners: list[tuple[Type, str]] = []
        base = self._existing(name)
        while steps and base.type.kind == "struct" and isinstance(steps[0], tree.Field):
            field = self.value(steps[0].name)
            known = field.literal in dict(base.type.fields)
            if not subscripts.is_attribute(field) or not (known or len(steps) == 1):
                break
            owners.append((base.type, str(field.literal)))
            base, steps = subscripts.field(base, field), steps[1:]
            base = replace(base, type=self.with_symbols(base.text, name, base.type))
        result, same_size = self._store_part(name, base, steps, value)
        for owner, field_name in reversed(owners):
            result = owner.with_field(field_name, result)
        self.bind(name, result, same_size)

    def _store_part(
        self, name: str, base: Code, steps: list[Step], value: Code | None
    ) -> tuple[Type, bool]:
        """Write the assignment. Gives the new type of `base`, and whether its size is unchanged."""
        path = self._path(base, steps)
        if value is None:
            self.emit(f"{base} = {call('ml.remove', [base, *(text for text, _ in path)])}")
            stays = base.type.numeric and not base.type.scalar
            return (Type(base.type.kind, planar=base.type.planar) if stays else ANY), False
        elements = len(steps) == 1 and isinstance(steps[0], tree.Index) and not steps[0].braces
        if not (
            elements and (value.type.numeric or (base.type.numeric and base.type.rank))
        ) and self.needs_copy(value, name, inside=True):
            value = copied(value)
        if not steps:
            self.emit(_assigning(base.text, value, value.type.kind == "number"))
            return value.type, False
        known, chosen = base.type, path[0][1]
        appends = len(steps) == len(chosen) == 1 and chosen[0].from_end == -1
        if elements and known.kind == "map" and len(chosen) == 1:
            self.emit(f"{subscripts.parentheses(base, chosen)} = {value}")
            return known, True
        if elements:
            plain = subscripts.numpy_index(known, chosen, writing=True, can_grow=False)
            place = f"{base.atom}[{plain[0]}]" if plain else ""
            # Reading the element first would have failed if it were past the end.
            was_read = value.augments is not None and value.augments[0] == place
            fixed = was_read or subscripts.numpy_index(known, chosen, writing=True)
            if plain and fixed and _fits(value.type, plain[1]):
                self.emit(_assigning(place, value, plain[1].kind == "number"))
                return known, True
        elif known.kind == "list" and len(steps) == len(chosen) == 1:
            item = types.either(known.item or value.type, value.type)
            index = subscripts.single(chosen[0])
            if appends:
                self.emit(f"{base.atom}.append({value})")
                return types.cell_list(None, item), False
            if index and known.shape and subscripts.is_inside(chosen[0], known.shape[0]):
                self.emit(f"{base.atom}[{index}] = {value}")
                return replace(known, item=item), True
        last = path[-1][1]
        if len(last) == 1 and last[0].from_end == -1 and path[-1][0][0] != "[":
            self.emit(f"{base} = {call('ml.append', [base, *(x for x, _ in path[:-1]), value])}")
        else:
            self.emit(f"{base} = {call('ml.put', [base, *(text for text, _ in path), value])}")
        if elements:
            return _after_elements(known, chosen, value.type)
        if (
            known.kind == "list"
            and len(chosen) == 1
            and chosen[0].type.kind == "number"
            and path[0][0][0] == "["
        ):
            return types.cell_list(None, ANY), False
        return (types.STRUCT if isinstance(steps[0], tree.Field) else ANY), False

    def _path(self, base: Code, steps: list[Step]) -> list[tuple[str, list[Code]]]:
        """Each step as `ml.put` takes it, and its subscripts."""
        path: list[tuple[str, list[Code]]] = []
        for step in steps:
            if isinstance(step, tree.Field):
                name = self.value(step.name)
                path.append(
                    (name.text if name.type.kind == "text" else f"ml.field_name({name})", [])
                )
            else:
                holder = call("ml.part", [base, *(text for text, _ in path)]) if path else base
                chosen = self.subscripts(holder, step.arguments)
                path.append((subscripts.path_step(chosen, step.braces), chosen))
        return path

    def _store_in_network(self, steps: list[Step], value: Code | None) -> None:
        if value is None:
            self.emit(str(self.unsupported("deleting part of the network is not supported")))
        elif not steps:
            loads = value.text.startswith("pdp.loadscript(")
            self.emit(f"net = {value if loads else call('ml.restore', [value])}")
            self.bind("net", types.NETWORK)
        else:
            base, part, rest = self.network_part(steps)
            path = self._path(base if part is None else call("ml.snapshot", [base]), rest)
            texts = [text for text, _ in path]
            plain = None
            if len(rest) == 1 and isinstance(rest[0], tree.Index) and not rest[0].braces:
                plain = subscripts.numpy_index(base.type, path[0][1], writing=True, can_grow=False)
            if part is not None:
                self.emit(str(call("ml.put_in_network", [base, *texts, value])))
            elif plain and _fits(value.type, plain[1]):
                self.emit(f"{base}[{plain[0]}] = {value}")
            else:
                self.emit(f"{base} = {call('ml.put', [base, *texts, value]) if rest else value}")


def _assigning(place: str, value: Code, is_single: bool) -> str:
    """`x += 1` is only for single values: on an array it would work in place."""
    if is_single and value.augments and value.augments[0] == place:
        return f"{place} {value.augments[1]}"
    return f"{place} = {value}"


def _is_deletion(target: tree.Expression, value: tree.Matrix) -> bool:
    return isinstance(target, tree.Index) and not target.braces and not value.braces


def _fits(value: Type, part: Type) -> bool:
    """Whether NumPy would store the value in the part as MATLAB does."""
    if not value.numeric or (part.logical and not value.logical):
        return False
    return value.scalar or value.rank == part.rank == 1


def _after_elements(known: Type, chosen: list[Code], value: Type) -> tuple[Type, bool]:
    """The type after `x(chosen) = value` in the runtime, and whether its size is unchanged."""
    if known.unset:
        before = known.item or value
        if not (value.numeric and before.numeric and before.logical == value.logical):
            return ANY, False
        known = Type(before.kind, planar=before.planar)
    sizes = known.shape or ()
    inside = [subscripts.is_inside(x, n) for x, n in zip(chosen, sizes, strict=False)]
    filled = (
        len(chosen) == len(sizes)
        and any(inside)
        and all(ok or x.literal == ":" for ok, x in zip(inside, chosen, strict=True))
    )
    # An empty array takes the class of a cell or a struct.
    has_elements = known.scalar or (sizes and all(isinstance(n, int) and n for n in sizes))
    if not known.numeric or not (value.numeric or value.kind == "text" or has_elements or filled):
        return ANY, False
    kind = "bools" if known.logical else "numbers"
    if len(chosen) == 1 and known.rank == 2 and all(isinstance(n, int) and n > 1 for n in sizes):
        return known, True  # a matrix cannot grow by one subscript
    if known.rank != len(chosen) or len(chosen) > 2:
        return Type(kind, planar=known.planar and len(chosen) <= 2), False
    if filled:
        return known, True
    return types.array(*[None] * len(chosen), kind=kind), False
