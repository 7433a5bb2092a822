"""What the page's buttons and fields do."""

from __future__ import annotations

import base64
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pdptool_py import FileError, Network, OptionError, PatternError
from pdptool_py.model.values import Option
from pdptool_py.model.wiring import Pool
from pdptool_py.programs.base import PROCESSES
from pdptool_py.viewer.lesions import Lesions
from pdptool_py.viewer.run import Run
from pdptool_py.viewer.settings import settings_table, typed_value
from pdptool_py.viewer.time_course import TimeCourse
from pdptool_py.viewer.timeline import Timeline
from pdptool_py.viewer.transcript import Transcript, call
from pdptool_py.viewer.typed import typed_patterns

# The methods of Controls that a page may ask for. The first kind work while Python is running.
ANY_TIME = ("choose", "stop", "dismiss", "look")
ACTIONS = (
    *ANY_TIME,
    *("run", "step", "go_to", "reset", "newstart", "set_option", "predict"),
    *("load_weights", "save_weights", "go_back", "lesion", "heal", "set_input", "clear_inputs"),
)
ONLY_LOOKING = ("choose", "dismiss", "look", "predict", "save_weights")
_PROCESS = Option("process", "choice", None, "", choices=PROCESSES)

_INPUT = Option("extinput", "number", 0.0, "")


def _place(name: str, value: Any, count: int, first: int = 0) -> int:
    return int(Option(name, "integer", None, "", first, count - 1).checked(value))


@contextmanager
def _standing_in_for(name: str) -> Iterator[Path]:
    """A private scratch file. Weights come and go through the browser, which asks the user."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder, "weights.wt")
        except FileError as error:
            raise FileError(name, error.cause, error.line) from None


class Controls:
    """All but the actions in ANY_TIME need the network's lock."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.known = settings_table(network)
        self.settings = {name: option.default for name, option in self.known.items()}
        self._choosing = threading.Lock()
        self.transcript = Transcript(network)
        self.timeline = Timeline(network)
        self.time_course = None if network.program.learns else TimeCourse(network)
        self.lesions = Lesions(network, self.transcript)
        self.active_run: Run | None = None
        self.notice: dict[str, Any] | None = None

    def tell(self, text: str, is_error: bool = False) -> None:
        self.notice = {"text": text, "is_error": is_error}

    def dismiss(self) -> None:
        self.notice = None

    def look(self) -> None:
        """Nothing but the frame that follows every action."""

    def choose(self, name: str, value: Any) -> None:
        if name not in self.known:
            raise OptionError(f"The viewer has no setting {name!r:.40}.")
        option = self.known[name]
        with self._choosing:
            self.settings = self.settings | {name: option.checked(typed_value(option, value))}

    def _record(self, *lines: str) -> None:
        self.transcript.add(*(self.active_run.take_python() if self.active_run else ()), *lines)

    def _command(self, name: str, *values: Any, **keywords: Any) -> None:
        getattr(self.network, name)(*values, **keywords)
        self._record(call(name, *values, **keywords))

    # Running.

    def run(self, process: str, is_step: bool = False) -> None:
        self._make_way()
        process = _PROCESS.checked(process)
        self.network.prepare(process)
        if process == "train":
            self.timeline.catch_up(about_to_train=True)
        self.active_run = Run(self.network, process, is_step)

    def step(self, process: str) -> None:
        self.run(process, is_step=True)

    def advance(self) -> None:
        """Carry on with the Run or Step that was pressed."""
        run, network = self.active_run, self.network
        assert run is not None
        unit, count = (self.settings[f"{run.process}_{what}"] for what in ("unit", "count"))
        if run.process == "train" and network.trainopts.get("fastrun"):
            unit = "epoch"
        try:
            run.advance(unit, count, one_update=self.settings["slow"])
        except BaseException:
            self._make_way()
            raise
        if run.finished:
            self._make_way()
        if run.reached_criterion:
            self.tell(f"Training stopped at epoch {network.epochno}: tss is under ecrit.")

    def stop(self) -> None:
        self.network.stop()  # in case the run is Python's
        self._record()
        self.active_run = None

    def _make_way(self) -> None:
        self._record()
        self.active_run = self.notice = None
        self.choose("list_start", -1)

    def go_to(self, sequence: int, step: int) -> None:
        """Start the test at this sequence, and go as far as this step."""
        self._make_way()
        self.network.prepare("test")
        patterns = self.network.patterns_for("test")
        if patterns is None:
            raise PatternError("There are no test patterns.")
        sequence = _place("sequence", sequence, len(patterns))
        count = _place("step", step, patterns.lengths[sequence]) + 1
        where = {"count": count, "range": [sequence + 1, len(patterns)], "alltest": True}
        self._command("runprocess", process="test", mode="step", granularity="pattern", **where)

    def reset(self) -> None:
        self._make_way()
        self._command("reset")

    def newstart(self) -> None:
        self._make_way()
        self.network.newstart()
        self._record(call("setseed", self.network.seed) + "  # what newstart() drew")

    def set_option(self, process: str, name: str, value: Any) -> None:
        process = _PROCESS.checked(process)
        if name == "testset" and self.active_run is not None and self.active_run.process == "test":
            self._make_way()
        options = getattr(self.network, f"{process}opts")
        self._command(f"set{process}opts", **{name: typed_value(options.table.get(name), value)})

    def predict(self, text: str) -> None:
        if self.known["typed"].checked(text).strip():
            self._record(typed_patterns(self.network, text).python)
        self.choose("typed", text)

    # Weights.

    def load_weights(self, name: str, content: str) -> None:
        self._make_way()
        with _standing_in_for(name) as path:
            path.write_bytes(base64.b64decode(content))
            self.network.loadweights(path)
        self.timeline.gone_back_to = None
        self._record(call("loadweights", name))
        self.tell(f"Loaded the weights in {name}.")

    def save_weights(self) -> dict[str, str]:
        stem = re.sub(r"\W+", "_", self.network.name)
        name = f"{stem}-{self.network.epochno}.wt" if self.network.program.learns else f"{stem}.wt"
        with _standing_in_for(name) as path:
            self.network.saveweights(path)
            content = base64.b64encode(path.read_bytes()).decode()
        self._record(call("saveweights", name))
        return {"name": name, "content": content}

    def go_back(self, epoch: int) -> None:
        self._make_way()
        self.timeline.go_back(epoch)
        self.transcript.open_with("viewer = pdp.launchnet(net, browser=False)  # keeps old weights")
        self._record(f"viewer.go_back({int(epoch)})")

    def _unit(self, pool: int, unit: int) -> tuple[Pool, int]:
        chosen = self.network.pool[_place("pool", pool, len(self.network.pool), first=1)]
        self._record()
        return chosen, _place("unit", unit, chosen.nunits)

    def lesion(self, pool: int, unit: int) -> None:
        self.lesions.cut(*self._unit(pool, unit))

    def heal(self, pool: int, unit: int) -> None:
        self.lesions.heal(*self._unit(pool, unit))

    def _free_the_inputs(self) -> None:
        if "extinput" not in self.network.program.vectors:
            raise OptionError(f"In {self.network.type}, units have no external input.")
        if name := self.network.testopts["testset"]:
            self._make_way()
            self._command("settestopts", testset="")
            self.tell(f"The patterns {name!r} are set aside. The option testset brings them back.")

    def set_input(self, pool: int, unit: int, value: Any) -> None:
        (chosen, unit), value = self._unit(pool, unit), _INPUT.checked(typed_value(_INPUT, value))
        self._free_the_inputs()
        chosen.extinput[unit] = value
        self._record(f"net.pool[{chosen.name!r}].extinput[{unit}] = {value!r}")

    def clear_inputs(self) -> None:
        self._free_the_inputs()
        self._command("setinput")

    def curve(self) -> dict[str, Any]:
        return (self.time_course or self.timeline).section()

    def act(self, action: str, given: dict[str, Any]) -> Any:
        if action not in ACTIONS:
            raise OptionError(f"The viewer has no action {action!r:.40}.")
        return getattr(self, action)(**given)
