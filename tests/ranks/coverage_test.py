"""The suite must call every function of the API table."""

import re
import sys
import unittest
from pathlib import Path

from tests.harness import SCRATCH, mpiexec

sys.path.append("mpi/api/generator")
from kinds import c_name  # noqa: E402
from table import read_chapter  # noqa: E402

SUITE = "tests/ranks/suite"


def called_by(*command):
    """The loader binds a function, and logs that, when a program first calls it."""
    log = SCRATCH / "bindings"
    job = mpiexec("-x", "LD_DEBUG=bindings", "-x", f"LD_DEBUG_OUTPUT={log}", *command)
    names = set()
    for path in SCRATCH.glob("bindings.*"):
        while_running = path.read_text().split("transferring control")[-1]
        names.update(re.findall(r"normal symbol `(MPI_\w+)'", while_running))
        path.unlink()
    return job, names


class Coverage(unittest.TestCase):
    def test_every_function_is_called(self):
        chapters = map(read_chapter, Path("mpi/api/table").glob("*.api"))
        table = {c_name(f, large) for chapter in chapters for f in chapter for large in f.forms()}
        job, called = called_by("-n", 4, SUITE)
        self.assertEqual(job.returncode, 0, job.stderr)
        aborted, more = called_by(SUITE, "abort")
        self.assertEqual(aborted.returncode, 5)
        self.assertEqual(sorted(table - called - more), [])
        self.assertNotIn("MPI_Send", more)  # What is merely linked does not count.
