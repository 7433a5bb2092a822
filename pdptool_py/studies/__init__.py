"""Published simulations. Each is a module here whose `run(seeds)` gives a `Report`."""

from __future__ import annotations

import importlib
from typing import Any

from pdptool_py.errors import OptionError, suggest
from pdptool_py.studies.report import Report, Seeds

__all__ = ["STUDIES", "Report", "run_study"]

STUDIES = {
    "gsm": "The handbook's exercise: what an SRN learns first, and what later",
    "reber": "A network becomes the finite-state grammar that it is trained on",
    "embedded-reber": "Carrying a letter across an embedded string",
    "temporal-xor": "Exclusive or, spread out in time",
    "badiiguuu": "Error on consonants and vowels",
    "letters": "Finding words in a stream of letters",
    "sentences": "Finding nouns and verbs in a stream of words",
    "clauses": "Number agreement across relative clauses",
    "starting-small": "Whether simple input or a short memory helps at first",
    "microworld": "Answering questions about a scene",
    "microworld-readings": "How much the points that its paper leaves open matter",
    "rumelhart": "Concepts part from broad to fine as a network learns facts",
}


def study_named(name: str) -> str:
    spelled = str(name).lower().replace("_", "-")
    if spelled not in STUDIES:
        raise OptionError(f"There is no study {name!r}. {suggest(name, STUDIES)}")
    return spelled


def run_study(name: str, seeds: Seeds = 20, **settings: Any) -> Report:
    """Run a study with seeds 1 to `seeds`, or with a list of seeds. `settings` go to its `run`."""
    module = importlib.import_module(f"{__name__}.{study_named(name).replace('-', '_')}")
    report: Report = module.run(seeds, **settings)
    return report
