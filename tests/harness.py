"""Installs Limpid in a scratch folder, moves it, and runs its tools from there."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SCRATCH = Path(tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR")))
PREFIX = SCRATCH / "limpid"
TIMEOUT = int(os.environ.get("JOB_TIMEOUT", 120))
TESTBED_VARIABLES = ("SLURM_CONF", "SGE_ROOT", "SGE_CELL")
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
    of_testbeds = {name: os.environ[name] for name in TESTBED_VARIABLES if name in os.environ}
    own = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "HOME": str(SCRATCH)}
    # Valgrind names its pipes there by process ids, which repeat in each sandbox.
    own |= {} if os.environ.get("TESTBED") else {"TMPDIR": str(SCRATCH)}
    return {**own, **of_testbeds, **variables}


def run(*command, env=None, timeout=TIMEOUT, stdin="", **options):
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


@contextlib.contextmanager
def running(*arguments, lines):
    """A job that has printed that many lines, which it has as `lines`."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["mpiexec", *map(str, arguments)]
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as job:
        try:
            job.lines = [job.stdout.readline() for _ in range(lines)]
            yield job
        finally:
            job.terminate()


def is_running(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


def complaints(job):
    """Its error output, less what a clean report says of things that it could not check."""
    return re.sub(r"(?m)^limpid: (not checked: |0 errors and 0 warnings).*\n", "", job.stderr)


class JobCase(unittest.TestCase):
    def prints(self, job, text):
        self.assertEqual((job.returncode, job.stdout, job.stderr), (0, text, ""), job.stderr)

    def fails(self, arguments, status, *phrases, **options):
        job = mpiexec(*arguments, **options)
        self.assertEqual(job.returncode, status, job.stderr)
        for phrase in phrases:
            self.assertIn(phrase, job.stderr)
        return job

    def assert_all_end(self, pids):
        deadline = time.monotonic() + 30
        while any(map(is_running, pids)) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertFalse(any(map(is_running, pids)))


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
