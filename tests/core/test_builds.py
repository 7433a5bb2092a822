"""Each build is what its name says, and the fastest one that the processor has is in use."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pdptool_py as pdp
from pdptool_py import _fast, kernels
from pdptool_py.cli import main

X86_64 = platform.machine().lower() in ("x86_64", "amd64")
INSTRUCTIONS = {"avx512": "AVX-512", "avx2": "AVX2", "baseline": "SSE2" if X86_64 else "NEON"}


def test_version_names_the_build(kernel, capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.endswith(f", {kernel} build ({INSTRUCTIONS[kernel]})\n")


def test_classes_name_their_own_build(kernel):
    assert kernels.load().Machine.__module__ == kernels.load().__name__


def test_the_processor_check_agrees_with_numpy():
    has = np._core._multiarray_umath.__cpu_features__
    needs = {"avx512": ["AVX512F", "AVX512DQ", "AVX512VL", "FMA3"], "avx2": ["AVX2", "FMA3"]}
    expected = [name for name in needs if all(has.get(feature) for feature in needs[name])]
    assert _fast.instruction_sets() == expected


def test_the_fastest_build_was_made_and_in_ci_every_build():
    runnable = (*_fast.instruction_sets(), "baseline")
    assert kernels.available()[0] == runnable[0]
    if os.environ.get("PDPTOOL_BUILDS") == "all":
        assert kernels.available() == runnable


def test_the_engine_flushes_denormals_and_python_does_not(kernel):
    net = pdp.example("xor")
    net.settrainopts(lrate=0)
    net.pool[3].proj[1].weight = [[1e-310, 1.0]]
    net.train(1)
    assert net.pool[3].proj[1].weight.tolist() == [[0.0, 1.0]]
    assert (sys.float_info.min / 2).hex() == "0x0.8000000000000p-1022"


@pytest.mark.parametrize("command", ["run greek.m", "port greek.m -o -"])
def test_redirected_output_is_utf8_whatever_the_code_page(command, tmp_path):
    Path(tmp_path, "greek.m").write_text("fprintf('η = %d\\n', 3);\n", "utf-8")
    printed = subprocess.check_output(
        [sys.executable, "-m", "pdptool_py", *command.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "η = " in printed.decode()


def test_a_ported_script_redirects_utf8_too():
    program = "from pdptool_py.matlab import runtime as ml; ml.fprintf('\\u03b7')"
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([sys.executable, "-c", program], env=variables).decode() == "η"
