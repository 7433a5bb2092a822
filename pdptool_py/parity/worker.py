"""The process that runs both sides, so that a hang can be ended and the caller's state is safe."""

from __future__ import annotations

import os
import pickle
import re
import shutil
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from queue import SimpleQueue

import psutil

from pdptool_py.errors import PDPError
from pdptool_py.parity.recording import Recording, read_recording
from pdptool_py.parity.report import Report
from pdptool_py.parity.sandbox import confine_writes, copy_folder

COMPAT = Path(str(files("pdptool_py.compat")))
_EXAMPLES = Path(__file__).parent.parent / "examples"
_USE_FOLDER = (
    "To reach files outside the script's folder, name one that holds them all with --folder."
)
_USE_RECORDER = (
    "If this copy of PDPTool cannot run in Octave, record the script in MATLAB "
    "(pdptool parity --recorder DIR) and check that with --recorded."
)


@dataclass(frozen=True)
class Job:
    script: Path
    folder: Path
    pdptool: Path | None
    recorded: Path | None
    report: Report  # as yet empty


def serve() -> None:
    """Answer each job on standard input with a report. The working folder is the scratch one."""
    scratch = Path.cwd()
    answers, requests = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(0), "rb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    jobs: SimpleQueue[Job] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError):
            while True:
                jobs.put(pickle.load(requests))
        end_process(os.getpid())  # the caller has gone

    threading.Thread(target=listen, daemon=True).start()
    confine_writes([scratch])
    while True:
        job = jobs.get()
        place = Path(tempfile.mkdtemp())
        try:
            _compare(job, place, scratch)
        except PDPError as error:
            job.report.obstacles.append(str(error))
        except Exception as error:
            job.report.obstacles.append(f"The comparison failed: {error!r}")
        for index, text in enumerate(job.report.obstacles):
            for side in ("here", "there"):
                text = text.replace(f"{place / side}{os.sep}", "")
            job.report.obstacles[index] = text
        os.chdir(scratch)
        pickle.dump(job.report, answers)
        answers.flush()


def end_process(pid: int) -> None:
    """Kill a process and all that it started. Octave has a process group of its own."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


def _compare(job: Job, place: Path, scratch: Path) -> None:
    from pdptool_py.parity.replay import SEED, Replay

    report, script = job.report, job.script.relative_to(job.folder)
    copy_folder(job.folder, place / "here", scratch)
    if job.recorded is None:
        shutil.copytree(place / "here", place / "there")
        _write_local_functions(place / "there" / script)
        simulator = job.pdptool or COMPAT / "reference"
        paths = [place / "there" / script, place / "run.mat", simulator, _EXAMPLES, scratch]
        _record_in_octave(paths, SEED)
    recording = read_recording(job.recorded or place / "run.mat")
    report.against = _name_of(job, recording)
    if recording.script.split() != job.script.read_bytes().split():
        raise PDPError(f"{job.script.name} is not the script that was recorded. Record it again.")
    if recording.failure:
        hint = f"\n{_USE_RECORDER}" if job.pdptool else ""
        hint += f"\n{_USE_FOLDER}" if re.search(r"\.\.[/\\]", recording.failure) else ""
        report.obstacles.append(
            f"The script stopped in {recording.host}: {recording.failure}{hint}"
        )
    Replay(recording, report).run(
        place / "here" / script, job.recorded is None and not recording.failure
    )
    for side in ("here", "there"):
        shutil.rmtree(place / side, ignore_errors=True)


def _write_local_functions(script: Path) -> None:
    """Give each a file beside the script: Octave knows none until it has passed its definition."""
    statements, *functions = re.split(rb"(?m)^(?=function\b)", script.read_bytes())
    if re.search(rb"(?m)^\s*[A-Za-z\[]", statements):  # else it is a function file
        for text in functions:
            if name := re.match(rb"function\s*(?:[^=(%\n]*=\s*)?(\w+)", text):
                script.with_name(f"{name[1].decode()}.m").write_bytes(text)


def _record_in_octave(paths: list[Path], seed: int) -> None:
    from pdptool_py.matlab.octave import import_oct2py, octave_command

    if octave_command() is None:
        raise PDPError(
            "This needs GNU Octave: sudo apt-get install octave (macOS: brew install octave; "
            "Windows: winget install GNU.Octave). If it is not on the PATH, set OCTAVE_EXECUTABLE."
        )
    oct2py = import_oct2py()
    if not hasattr(oct2py, "octave"):
        raise PDPError("Octave would not start. Check that the command `octave` runs.")
    try:
        # As bytes, because MAT-files garble accents on the way, and never as part of a command.
        home, *others = ([*os.fsencode(path)] for path in [COMPAT / "octave", *paths])
        oct2py.octave.push("home", home)
        oct2py.octave.eval("addpath(char(home));", nout=0)
        oct2py.octave.feval("record_in_octave", seed, *others, nout=0)
    except oct2py.Oct2PyError as error:
        message = str(error).partition("\nerror: called from")[0]
        raise PDPError(message.removeprefix("Octave evaluation error:\nerror: ")) from None


def _name_of(job: Job, recording: Recording) -> str:
    if recording.is_reference:
        return "the reference"
    return f"PDPTool as recorded in {recording.host}" if job.recorded else job.report.against
