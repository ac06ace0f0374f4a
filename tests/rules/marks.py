"""Programs that commit many bugs in one job, each at a line marked "[KIND SEVERITY]".

With the argument "bug" they do; without, each is its corrected twin.
"""

import re
from pathlib import Path

from tests.harness import compile_program
from tests.reports import ReportCase, checked, lines_of

COMPILERS = {".c": "mpicc", ".cc": "mpicxx", ".F90": "mpifort"}


def source_of(name):
    return Path("tests/rules/programs", name)


def build(name, *flags, compiler=None):
    source = source_of(name)
    return compile_program(source, "-I.", *flags, compiler=compiler or COMPILERS[source.suffix])


def marks_in(name):
    lines = source_of(name).read_text().splitlines()
    found = (re.search(r"\[([a-z-]+) (error|warning)\]", line) for line in lines)
    return {(f"{name}:{n}", mark[1], mark[2]) for n, mark in enumerate(found, 1) if mark}


class MarkedCase(ReportCase):
    def assert_marks(self, name, program, *flags, maybe=None):
        """The twin is silent; the marks and the findings not of the kind `maybe` match."""
        self.assert_clean(checked(*flags, program))
        job = checked(*flags, program, "bug")
        marks = marks_in(name)
        found = [
            {(line, each["kind"], each["severity"]) for line in lines_of(each)} & marks
            for each in job.findings
            if each["kind"] != maybe
        ]
        self.assertTrue(all(found), job.stderr)
        self.assertEqual(set().union(*found), marks, job.stderr)
        return job
