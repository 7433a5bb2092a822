"""Commands show their arguments to `help` and to editors."""

import inspect
import runpy

import pytest
from support import ROOT

import pdptool_py as pdp
from pdptool_py.programs import PROGRAMS


def test_the_signatures_are_up_to_date():
    made = runpy.run_path(str(ROOT / "docs" / "make_signatures.py"))
    assert made["PATH"].read_text(encoding="utf-8") == made["module"](), "run docs/make_options.py"


def test_help_names_every_option():
    for command in (pdp.settrainopts, pdp.bp(1, 1).settrainopts):
        parameters = inspect.signature(command).parameters
        assert "self" not in parameters
        for name in {name for program in PROGRAMS.values() for name in program.train_options}:
            assert name in parameters and f"{name} (" in command.__doc__


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pdp.loadpattern('a.pat', use", "usefor="),
        ("pdp.example('gsm').runprocess(gran", "granularity="),
    ],
)
def test_an_editor_completes_without_running_anything(typed, offered):
    jedi = pytest.importorskip("jedi")
    script = jedi.Script(f"import pdptool_py as pdp\n{typed}", project=jedi.Project(ROOT))
    assert offered in [each.name for each in script.complete()]
