import re

from support import ROOT

from pdptool_py.matlab.library.refused import REFUSED
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate.project import SPECIAL


def test_the_manual_lists_each_function_once_and_no_other():
    page = (ROOT / "docs" / "functions.md").read_text(encoding="utf-8")
    table = page.partition("| Topic | Functions |\n| --- | --- |\n")[2].partition("\n\n")[0]
    listed = [x for row in table.splitlines() for x in re.findall(r"\w+", row.split("|")[2])]
    assert sorted(listed) == sorted({*FUNCTIONS, *SPECIAL})


def test_nothing_that_is_built_in_is_also_refused():
    assert not {name for names in REFUSED.values() for name in names.split()} & {
        *FUNCTIONS,
        *SPECIAL,
    }
