"""The suite must call every function of the API table."""

import sys
import unittest
from pathlib import Path

from tests.harness import SCRATCH, compile_program, mpiexec

sys.path.append("mpi/api/generator")
from kinds import c_name, c_prototype  # noqa: E402
from table import read_chapter  # noqa: E402

SUITE = "tests/ranks/suite"


FORMS = [
    (function, large)
    for chapter in Path("mpi/api/table").glob("*.api")
    for function in read_chapter(chapter)
    for large in function.forms()
]


def wrapper(function, large):
    """A profiling function that prints its name when it is first called."""
    name = c_name(function, large)
    passed = [p for p in function.parameters if large or "large_only" not in p.flags]
    arguments = ", ".join(p.name for p in passed if p.kind != "varargs")
    body = f'static int seen; if (!seen++) puts("{name}"); return P{name}({arguments});'
    return f"{c_prototype(function, large, '')} {{ {body} }}\n"


class Coverage(unittest.TestCase):
    def test_every_function_is_called(self):
        source = SCRATCH / "tracer.c"
        headers = "#include <mpi.h>\n#include <stdio.h>\n"
        source.write_text(headers + "".join(wrapper(*form) for form in FORMS))
        tracer = ["-x", f"LD_PRELOAD={compile_program(source, '-shared', '-fPIC')}"]
        job = mpiexec(*tracer, "-n", 4, SUITE)
        self.assertEqual(job.returncode, 0, job.stderr)
        aborted = mpiexec(*tracer, "-n", 1, SUITE, "abort")
        self.assertEqual((aborted.returncode, aborted.stdout), (5, "MPI_Init\nMPI_Abort\n"))
        called = (job.stdout + aborted.stdout).split()
        self.assertEqual(sorted({c_name(*form) for form in FORMS} - set(called)), [])
