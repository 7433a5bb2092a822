"""Allen's networks, and a trained one that can be asked questions.

His state units are context pools with `mu` 0.5 and `clearval` 0. We count his 200,000 pattern
presentations in questions, to the nearest epoch, and start weights within 0.5 of 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import pdptool_py as pdp
from pdptool_py.errors import suggest
from pdptool_py.studies.microworld.world import Question, Reading, World, read_scene

PRESENTATIONS = 200_000
TABLE_4 = ("NNN", "PNN", "NVN", "PVN", "NNS", "PNS", "NVS", "PVS")


def _hierarchical(letters: str, hidden: int = 50) -> list[tuple[str, int, list[str]]]:
    channels = {"P": ("scene", 15), "V": ("word", 6), "S": ("state", 50)}
    extra = [(f"{pool}_hidden", n, [pool]) for key, (pool, n) in channels.items() if key in letters]
    senders = [f"{pool}_hidden" if key in letters else pool for key, (pool, _) in channels.items()]
    return [*extra, ("hidden", hidden, senders)]


# The pool that the state copies, and each hidden pool with its size and senders.
ARCHITECTURES = {
    **{letters: ("hidden", _hierarchical(letters)) for letters in TABLE_4},
    "NNN 65": ("hidden", _hierarchical("NNN", 65)),
    "output feedback": ("answer", _hierarchical("NNN")),
    "output feedback 100": ("answer", _hierarchical("NNN", 100)),
    "verbal state": (
        "word_hidden",
        [
            ("state_hidden", 20, ["state"]),
            ("word_hidden", 20, ["word", "state_hidden"]),
            ("hidden", 30, ["scene", "word_hidden"]),
        ],
    ),
    "deep": ("hidden", [*_hierarchical("NNN", 64), ("top", 64, ["hidden"])]),  # ours
}


def network(architecture: str, seed: int) -> pdp.Network:
    if architecture not in ARCHITECTURES:
        raise pdp.OptionError(
            f"There is no architecture {architecture!r}. {suggest(architecture, ARCHITECTURES)}"
        )
    copied, layers = ARCHITECTURES[architecture]
    layers = [*layers, ("answer", 5, [layers[-1][0]])]
    net = pdp.Network("srn", architecture, seed)
    net.add_pool("scene", 15, "input")
    net.add_pool("word", 6, "input")
    net.add_pool("state", next(size for pool, size, _ in layers if pool == copied))
    for pool, size, senders in layers:
        net.add_pool(pool, size, "output" if pool == "answer" else "hidden")
        for sender in ("bias", *senders):
            net.connect(sender, pool)
    net.connect(copied, "state", "copyback")
    net.settrainopts(lrate=0.01, momentum=0.9, mu=0.5, clearval=0, trainmode="ptrain")
    return net


def final_outputs(net: pdp.Network, patterns: pdp.Patterns | str) -> tuple[np.ndarray, np.ndarray]:
    """The outputs and the targets at each question's last word."""
    result = net.test(patterns, record=["answer"])
    is_last = np.append(result.step[1:] == 0, True)
    return result.output[is_last], result.target[is_last]


@dataclass(frozen=True)
class Speaker:
    """A network, with the world whose codes it learned."""

    network: pdp.Network
    world: World

    def _answers(self, questions: Sequence[Question]) -> list[str]:
        """For each, the answer whose code is nearest to the network's output."""
        outputs, _ = final_outputs(self.network, self.world.patterns(questions))
        words, codes = zip(*self.world.answers.items(), strict=True)
        return [words[np.sum((np.array(codes) - row) ** 2, axis=1).argmin()] for row in outputs]

    def ask(self, question: str, scene: str = "") -> str:
        words = tuple(question.lower().strip().rstrip("?.!").split())
        if not words:
            raise pdp.PatternError("Ask a question, such as 'what do you see'.")
        return self._answers([Question(words, read_scene(scene), "")])[0]

    def percent_wrong(self) -> float:
        """Of 500 questions about scenes, none of which it was trained on."""
        right = [question.answer for question in self.world.large]
        return float(100 * np.mean(np.not_equal(self._answers(self.world.large), right)))


def _taught(net: pdp.Network, world: World, presentations: int) -> Speaker:
    net.loadpattern(world.patterns(world.training), usefor="train")
    net.loadpattern(world.patterns(world.large), usefor="test")
    net.train(round(presentations / len(world.training)))
    return Speaker(net, world)


def trained(
    architecture: str = "PNS", seed: int = 1, presentations: int = PRESENTATIONS
) -> Speaker:
    """Train one of Allen's networks in his way. It tests on held-out questions."""
    net = network(architecture, seed)
    return _taught(net, World(net.seed), presentations)


def best(seed: int = 1, inputs: int = 40_000) -> Speaker:
    """The best that we can train in seconds: rectified units, BPTT, Adam and many more scenes."""
    net = network("deep", seed)
    net.pool["hidden"].actfunction = net.pool["top"].actfunction = "relu"
    net.settrainopts(bptt=1, lgrain="sequence", lgrainsize=32, errmeas="cee", mu=0)
    net.settrainopts(optimizer="adam", lrate=0.003)
    # Users ask about any scene, so a second object is not made to agree with the first.
    reading = Reading(second_agrees=False, feature_weight=1, repeats=False, inputs=inputs)
    speaker = _taught(net, World(net.seed, reading), 25 * inputs)
    net.settrainopts(lrate=0.0005)
    net.train(8)
    return speaker
