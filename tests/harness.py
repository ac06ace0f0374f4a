"""Installs Limpid in a scratch folder, moves it, and runs its tools from there."""

import os
import subprocess
import tempfile
from pathlib import Path

SCRATCH = Path(tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR")))
PREFIX = SCRATCH / "limpid"
VALGRIND = [
    "valgrind",
    "-q",
    "--error-exitcode=9",
    "--leak-check=full",
    "--show-leak-kinds=all",
    "--errors-for-leak-kinds=all",
]

subprocess.run(["tools/install.sh", SCRATCH / "first"], check=True, stdout=subprocess.DEVNULL)
(SCRATCH / "first").rename(PREFIX)


def environment(**variables):
    return {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "HOME": str(SCRATCH), **variables}


def run(*command, env=None, timeout=120, stdin="", **options):
    return subprocess.run(
        [str(word) for word in command],
        env=environment(**(env or {})),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        **options,
    )


def mpiexec(*arguments, **options):
    return run("mpiexec", *arguments, **options)


def compile_program(source, *flags, compiler="mpicc"):
    """Returns the executable."""
    program = Path(tempfile.mkdtemp(dir=SCRATCH)) / Path(source).stem
    result = run(
        compiler,
        "-g",
        "-Wall",
        "-Werror",
        "-Wno-maybe-uninitialized",
        source,
        "-o",
        program,
        *flags,
    )
    assert result.returncode == 0, result.stderr
    return program


def line_of(source, marker):
    """The location "file.c:12" of the one line that contains `marker`."""
    lines = Path(source).read_text().splitlines()
    (number,) = [i for i, line in enumerate(lines, 1) if marker in line]
    return f"{Path(source).name}:{number}"
