"""What leaves the network as it is."""

from __future__ import annotations

from typing import Any

from pdptool_py import OptionError
from pdptool_py.viewer import files, lesions
from pdptool_py.viewer.actions.table import action
from pdptool_py.viewer.controls import Controls
from pdptool_py.viewer.transcript import call
from pdptool_py.viewer.typed import typed_patterns


@action(any_time=True, only_looks=True)
def dismiss(controls: Controls) -> None:
    controls.notice = None


@action(any_time=True, only_looks=True)
def look(controls: Controls) -> None:
    """Nothing but the frame that follows every action."""


@action(any_time=True, only_looks=True)
def choose(controls: Controls, name: str, value: Any) -> None:
    controls.choose(name, value)


@action(only_looks=True)
def predict(controls: Controls, text: str) -> None:
    if controls.known["typed"].checked(text).strip():
        controls.record(typed_patterns(controls.network, text).python)
    controls.choose("typed", text)


@action(only_looks=True)
def save_weights(controls: Controls) -> dict[str, str]:
    network = controls.network
    words = (network.name, controls.timeline.about(), f"{files.checksum(network):08x}"[:6])
    name = "-".join(files.stem_of(each) for each in words if each) + ".wt"
    saved = files.download(name, network.saveweights)
    controls.record(f"# Saved here, and not to be overwritten: {call('saveweights', name)}")
    if cut := lesions.in_words(network):
        controls.tell(f"A weight file holds no lesion, and this network has {cut}.")
    return saved


@action(only_looks=True)
def save_start(controls: Controls) -> dict[str, str]:
    """The checkpoint that the Python tab's program loads."""
    name, start = controls.transcript.checkpoint_name, controls.transcript.checkpoint()
    if name is None or start is None:
        raise OptionError("The program needs no checkpoint.")
    return files.download(name, start.save_checkpoint)
