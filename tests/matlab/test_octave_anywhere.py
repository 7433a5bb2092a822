"""Calls to Octave with the paths and the text that people outside Linux and English have."""

import os
import shutil
import subprocess
import sys

import pytest
from support import needs_program

SCRIPT = """
parts = ostrsplit('é:bη', ':');
s = substruct('.', 'größe', '{}', {'ñ'});
rows = rotdim(['éa'; 'bü'], 0);
fprintf('%s|', parts{:}, s(1).subs, s(2).subs{1}, rows(2, :));
puts('ω|');
fprintf('%d', numel(glob('déjà.txt')));
substr('éa', 1, 1)
"""


@pytest.fixture
def pdptool(tmp_path):
    """Runs the command with spaces and accents in Octave's path, and in every folder."""
    needs_program("octave")
    programs, scratch, lab = (tmp_path / x for x in ("Program Files", "témp", 'l\'été "1"'))
    for folder in (programs, scratch, lab):
        folder.mkdir()
    (programs / "my-octave").symlink_to(shutil.which("octave-cli"))
    (lab / "déjà.txt").touch()
    variables = dict.fromkeys(("TMPDIR", "OCT2PY_TEMP_DIR"), str(scratch))
    variables["OCTAVE_EXECUTABLE"] = str(programs / "my-octave")

    def run(command, source):
        (lab / "script.m").write_text(source, "utf-8")
        words = [sys.executable, "-m", "pdptool_py", command, "script.m"]
        return subprocess.run(
            words, cwd=lab, env=os.environ | variables, capture_output=True, encoding="utf-8"
        )

    return run


def test_a_call(pdptool):
    done = pdptool("run", SCRIPT)
    assert done.stdout == "é|bη|größe|ñ|bü|ω|1", done.stderr
    assert "substr, in Octave, cut a letter in two" in done.stderr


def test_parity(pdptool):
    done = pdptool("parity", "gsm; settrainopts('nepochs', 1); runprocess('process', 'train');")
    assert done.returncode == 0, done.stdout + done.stderr
