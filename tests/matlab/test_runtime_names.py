import ast
import inspect
import runpy

from support import ROOT

from pdptool_py.matlab import runtime
from pdptool_py.matlab.library.registry import FUNCTIONS
from pdptool_py.matlab.translate.code import attribute_name


def test_editors_see_every_function():
    made = runpy.run_path(ROOT / "docs" / "make_stubs.py")
    assert made["STUB"].read_text("utf-8") == made["stub"](), "run docs/make_stubs.py"


def test_no_function_takes_the_name_of_a_helper_that_ports_call():
    imports = ast.parse(inspect.getsource(runtime)).body
    helpers = {x.name for node in imports if isinstance(node, ast.ImportFrom) for x in node.names}
    assert not helpers & set(map(attribute_name, FUNCTIONS))
