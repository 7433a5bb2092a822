from pathlib import Path

from matlab.comparing import disagreements

VARIABLES = """v = [3 1 4 1 5]; c = [2; 7; 1]; A = [1 5 3; 4 2 6]; Q = [2 1 0; 1 4 1; 3 0 5];
T = reshape(1:12, 2, 3, 2); w = {'dog', 'cat', 'ant', 'dog'};
s = struct('name', {'Al', 'Bo'}, 'age', {3, 5});
"""


def test_functions_give_what_octave_gives(tmp_path):
    lines = (Path(__file__).parent / "calls.txt").read_text("utf-8").splitlines()[1:]
    sources = [VARIABLES + (x if x.endswith(";") else f"result = {x};") for x in lines]
    found, ran = disagreements(sources, tmp_path)
    assert not found, "\n\n".join(fault.removeprefix(VARIABLES) for fault in found)
    assert ran == len(lines)
