"""The objects of Allen's Table 1, and the questions of his Table 3.

His objects 1 to 8 get names. Feature A is color and B is size. The slots run from top to bottom.
Table 3 has 31 words and 14 answers, though his text counts 27 and 16; we follow the table.
Each seed has its own codes and questions.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import pdptool_py as pdp
from pdptool_py.errors import suggest

OBJECTS = ("car", "dog", "ball", "cat", "cup", "bird", "book", "fish")
RED = (0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1)
BIG = (0.9, 0.9, 0.9, 0.9, 0.1, 0.1, 0.1, 0.1)
COLORS, SIZES, SLOTS = ("red", "blue"), ("big", "small"), ("top", "middle", "bottom")
KINDS = ("thing", "animal")  # alternate objects, so that a kind tells nothing of size
VALUES = {"object": OBJECTS, "color": COLORS, "size": SIZES, "slot": SLOTS, "kind": KINDS}
VALUES["place"] = ("over", "under")
TRANSFER, LARGE = 25, 500

# The question, and the field that answers it. After "?", the field is what yes or no is about.
_REPEAT = {f"repeat {{{field}}}": field for field in ("object", "color", "size")}
_ONE_OR_TWO = {
    "what color is the {object}": "color",
    "what size is the {object}": "size",
    "what is the color of the {object}": "color",
    "what is the size of the {object}": "size",
    "is the {object} in the {slot}": "?slot",
}
_ONE = {
    "what do you see": "object",
    "describe what you see": "object",
    "is this the {object}": "?object",
    "do you see the {object}": "?object",
    "is this {object} {color}": "?color",
    "is this {object} {size}": "?size",
}
_TWO = {
    "is the {object} {color}": "?color",
    "is the {object} {size}": "?size",
    "which is {color}": "object",
    "which is {size}": "object",
    "is the {object} {place} the {other}": "?place",
    "which is {place} the {other}": "object",
}
TEMPLATES = [
    (nobjects, text, answer)
    for nobjects, group in enumerate([_REPEAT, _REPEAT | _ONE | _ONE_OR_TWO, _TWO | _ONE_OR_TWO])
    for text, answer in group.items()
]
ABOUT_KINDS = [
    (1, "is this the {kind}", "?kind"),
    (1, "what kind is this", "kind"),
    (2, "which is the {kind}", "object"),
]


@dataclass(frozen=True)
class Reading:
    """What the paper leaves open about the corpus. The defaults are what its text best supports."""

    second_agrees: bool = True  # a second object has the same value of the feature asked about
    feature_weight: float = 5  # of templates like "is the car red": 5 gives about his 41 of it
    adjacent: bool = False  # "over" and "under" are asked only of neighbours
    repeats: bool = True  # an input is trained on as often as it was drawn, which keeps Table 1
    inputs: int = 3242
    # For the controls:
    kinds: bool = False  # there are questions on category names too
    fixed_sizes: bool = False  # an object always has its likelier size


AS_WRITTEN = Reading()


class Thing(NamedTuple):
    object: str
    color: str
    size: str

    @property
    def kind(self) -> str:
        return KINDS[OBJECTS.index(self.object) % 2]


Scene = tuple[Thing | None, ...]
EMPTY: Scene = (None, None, None)


class Question(NamedTuple):
    words: tuple[str, ...]
    scene: Scene
    answer: str

    @property
    def template(self) -> str:
        fields = {value: field.upper() for field, values in VALUES.items() for value in values}
        return " ".join(fields.get(word, word) for word in self.words)


def read_scene(text: str) -> Scene:
    """From top to bottom, as in "big red car, -, small blue dog"."""
    slots = [slot.split() for slot in text.lower().split(",")]
    if any(slots[len(SLOTS) :]):
        raise pdp.PatternError(f"A scene has three slots, between commas, not {len(slots)}.")
    scene: list[Thing | None] = []
    for words in [*slots, [], []][: len(SLOTS)]:
        words = [word for word in words if word not in ("-", "a", "the")]
        for word in set(words).difference(known := OBJECTS + COLORS + SIZES):
            raise pdp.PatternError(f"A scene cannot have {word!r}. {suggest(word, known)}")
        parts = [[word for word in words if word in VALUES[field]] for field in Thing._fields]
        if words and any(len(part) != 1 for part in parts):
            raise pdp.PatternError(
                "Give each slot a size, a color and an object, as in 'big red car', "
                f"not {' '.join(words)!r}."
            )
        scene.append(Thing(*(part[0] for part in parts)) if words else None)
    return tuple(scene)


def _codes(names: Sequence[str], bits: int, chance: random.Random) -> dict[str, np.ndarray]:
    numbers = chance.sample(range(2**bits), len(names))
    return {name: n >> np.arange(bits) & 1 for name, n in zip(names, numbers, strict=True)}


class World:
    """Codes, and questions in three sets with no input in common: training, transfer and large.

    Templates are drawn, and yes as often as no, until there are enough different inputs.
    """

    def __init__(self, seed: int, reading: Reading = AS_WRITTEN) -> None:
        self._chance = chance = random.Random(seed)
        self.reading = reading
        self._big = [round(share) for share in BIG] if reading.fixed_sizes else BIG
        templates = TEMPLATES + ABOUT_KINDS * reading.kinds
        weights = [
            reading.feature_weight if answer in ("?color", "?size") or "kind" in text else 1
            for _, text, answer in templates
        ]
        draws: list[Question] = []
        different: dict[Question, None] = {}
        while len(different) < reading.inputs + LARGE:
            draws.append(self._question(*chance.choices(templates, weights)[0]))
            different[draws[-1]] = None
        held_out = chance.sample(list(different), TRANSFER + LARGE)
        self.transfer, self.large = held_out[:TRANSFER], held_out[TRANSFER:]
        excluded = set(held_out)
        corpus = draws if reading.repeats else different
        self.training = [question for question in corpus if question not in excluded]

        words = sorted({word for question in different for word in question.words})
        self.words = {word: 2 * code - 1 for word, code in _codes(words, 6, chance).items()}
        self.answers = _codes(sorted({question.answer for question in different}), 5, chance)
        self._looks = {name: 2 * code - 1 for name, code in _codes(OBJECTS, 3, chance).items()}

    def _thing(self, number: int) -> Thing:
        color, size = (self._chance.random() >= each[number] for each in (RED, self._big))
        return Thing(OBJECTS[number], COLORS[color], SIZES[size])

    def _pair(self, text: str) -> tuple[Thing, Thing]:
        """The object that is asked about, and a second one that does not conflict."""
        asked = [field for field in ("color", "size", "kind") if field in text]
        is_which = text.startswith("which")
        first = self._chance.randrange(len(OBJECTS))
        thing, others = self._thing(first), [k for k in range(len(OBJECTS)) if k != first]
        while True:
            other = self._thing(self._chance.choice(others))
            agrees = [getattr(thing, field) == getattr(other, field) for field in asked]
            if not any(agrees) if is_which else all(agrees) or not self.reading.second_agrees:
                return thing, other

    def _question(self, nobjects: int, text: str, answer: str) -> Question:
        chance = self._chance
        thing, other = self._pair(text)
        slot, other_slot = chance.sample(range(len(SLOTS)), 2)
        while self.reading.adjacent and "{place}" in text and abs(slot - other_slot) > 1:
            slot, other_slot = chance.sample(range(len(SLOTS)), 2)
        present = dict([(slot, thing), (other_slot, other)][:nobjects])
        fields = {**thing._asdict(), "kind": thing.kind, "slot": SLOTS[slot], "other": other.object}
        fields["place"] = "over" if slot < other_slot else "under"
        if not answer.startswith("?"):
            answer = fields[answer]
        elif chance.random() < 0.5:
            answer = "yes"
        else:
            field, answer = answer[1:], "no"
            fields[field] = chance.choice([each for each in VALUES[field] if each != fields[field]])
        scene = tuple(present.get(place) for place in range(len(SLOTS)))
        return Question(tuple(text.format(**fields).split()), scene, answer)

    def _seen(self, thing: Thing | None) -> list[int]:
        if thing is None:
            return [0] * 5
        features = (thing.color == COLORS[0], thing.size == SIZES[0])
        return [*self._looks[thing.object], *(1 if has else -1 for has in features)]

    def patterns(
        self, questions: Sequence[Question], hidden_bits: Sequence[int] = ()
    ) -> pdp.Patterns:
        """A step per word, with a target at the last. `hidden_bits` of each slot are set to 0."""
        sequences = []
        for words, scene, answer in questions:
            for word in set(words).difference(self.words):
                raise pdp.PatternError(f"{word!r} is not a known word. {suggest(word, self.words)}")
            view = np.array([self._seen(thing) for thing in scene])
            view[:, list(hidden_bits)] = 0
            inputs, targets = np.empty((len(words), 21)), np.full((len(words), 5), np.nan)
            inputs[:, :15], inputs[:, 15:] = view.ravel(), [self.words[word] for word in words]
            targets[-1] = self.answers.get(answer, np.nan)
            sequences.append((inputs, targets))
        return pdp.Patterns.from_sequences(sequences, symbols=[each.words for each in questions])
