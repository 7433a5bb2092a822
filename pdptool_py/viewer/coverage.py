"""Which patterns, and which state of the network, the page's numbers come from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pdptool_py import Network
from pdptool_py.viewer.files import checksum
from pdptool_py.viewer.settings import written_options


class Coverage:
    """Every method needs the network's lock."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._alike = range(0)  # values of the network's `edits` between which no output changed

    @contextmanager
    def changing_option(self) -> Iterator[None]:
        """An option such as nepochs leaves the numbers standing."""
        network = self._network
        first = self._alike.start if network.edits in self._alike else network.edits
        before = (checksum(network), written_options(network.testopts))
        yield
        if before == (checksum(network), written_options(network.testopts)):
            self._alike = range(first, network.edits + 1)

    def _is_unchanged_since(self, then: int) -> bool:
        edits = self._network.edits
        return then == edits or (then in self._alike and edits in self._alike)

    @property
    def is_current(self) -> bool:
        """Whether the units show what this network did. One that settles shows its state."""
        network, place = self._network, self._network.place
        has_run = place.patterns is not None and place.sequence >= 0 and not network.diverged
        return not network.program.learns or (has_run and self._is_unchanged_since(place.edits))

    def quantities(self) -> list[str]:
        """Those that mean something under the present options."""
        train, test = self._network.trainopts, self._network.testopts
        is_softmax = any(pool.actfunction == "softmax" for pool in self._network.pool)
        has_cross_entropy = is_softmax or "cee" in (train.get("errmeas"), test.get("errmeas"))
        wanted = {
            "patno": False,
            "tickno": False,
            "cycleno": not self._network.program.learns,
            "tce": has_cross_entropy,
            "pce": has_cross_entropy,
            "gcor": train.get("follow"),
            "temperature": test.get("actfunction") == "boltzmann",
        }
        return [name for name in self._network.program.quantities if wanted.get(name, True)]

    def known_quantities(self) -> list[str]:
        return self.quantities() if self.is_current else ["epochno"]

    def totals(self) -> dict[str, str | bool]:
        """What tss covers: in a few words, at more length, and whether that is a whole set."""
        network, place = self._network, self._network.place
        if not self.is_current or place.patterns is None:
            return {
                "brief": "",
                "full": "This network has not been run as it is now.",
                "is_whole": False,
            }
        begun, size = place.finished + (place.step > 0), len(place.patterns)
        is_whole = not place.under_way and place.sequences == size
        if place.process == "train":
            epoch = f"epoch {network.epochno + place.under_way:,}"
            brief = epoch if is_whole else f"part of {epoch}"
            full = f"Summed over {brief}, while the weights were changing."
        else:
            is_listed = place.patterns is network.patterns_for("test")
            whole = "whole test" if is_listed else "Python's test"
            brief = whole if is_whole else f"only {begun:,} of {size:,}"
            first, last = (place.patterns.names[place.sequence - back] for back in (begun - 1, 0))
            full = f"Summed over the test of {first if begun == 1 else f'{first} to {last}'}"
            full += " so far." if place.under_way else "."
        return {"brief": brief, "full": full, "is_whole": is_whole}

    def where_to_start(self, is_step: bool) -> int | None:
        """The sequence that a test must start from, or None if the one under way can go on.

        Run gives the total of the whole set. Neither Run nor Step adds up two networks.
        """
        place = self._network.prepare("test")
        if not place.under_way:
            return None if is_step else 0
        if place.patterns is None or not self._network.program.learns:
            return None
        if self._is_unchanged_since(place.edits) and (
            is_step or place.sequences == len(place.patterns)
        ):
            return None
        return max(place.sequence, 0) if is_step else 0
