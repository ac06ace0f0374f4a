"""The benchmarks run, and check their data. No time is judged."""

import json
import math
from xml.etree import ElementTree

from tests.benchmarks import checking, growth, plot
from tests.benchmarks.compare import PROGRAMS
from tests.benchmarks.jobs import WIDE
from tests.benchmarks.samples import Sample, medians
from tests.harness import SCRATCH, JobCase, compile_program, complaints, mpiexec

OPERATIONS = sorted({row.operation for job in WIDE for row in job.rows}) + ["halo:256"]
SOURCES = PROGRAMS["operations"]


class Benchmarks(JobCase):
    def test_each_operation_moves_the_right_data(self):
        program = compile_program(*SOURCES, "-O2", "-pthread")
        for flags in ([], ["--mca", "btl", "self,tcp"], ["--check"]):
            job = mpiexec(*flags, "-n", 2, program, "--threads", "--once", *OPERATIONS)
            self.assertEqual((job.stdout.split()[::4], complaints(job)), (OPERATIONS, ""))

    def test_wrong_data_gets_no_time(self):
        lazy = SCRATCH / "lazy.c"
        lazy.write_text("int MPI_Put(void) { return 0; }")
        job = mpiexec("-n", 2, compile_program(lazy, *SOURCES), "create/put:8")
        self.assertEqual((job.stdout, job.stderr), ("", "create/put:8 gave wrong data\n"))

    def test_the_stencil_is_a_correct_program(self):
        stencil = compile_program("tests/benchmarks/stencil.c")
        self.prints(mpiexec("--check", "-n", 3, stencil, 8, 20), "")

    def test_so_is_the_one_on_a_window(self):
        job = mpiexec("--races", "-n", 3, compile_program(checking.STENCIL, "-O2"), 8, 20)
        self.assertEqual(job.stderr, "limpid: 0 errors and 0 warnings on 3 ranks\n")

    def test_and_each_of_those_that_grow(self):
        program = compile_program(growth.SOURCE, "-O2")
        for one in growth.DIRECTIONS:
            job = mpiexec("--check", "-n", 2, program, one.name, 3)
            self.assertEqual((len(job.stdout.split()), complaints(job)), (2, ""), one.name)

    def test_the_layered_program_is_as_deep_as_it_says(self):
        failing, report = SCRATCH / "failing.c", SCRATCH / "report.json"
        failing.write_text(checking.LAYERED.read_text().replace("in != out", "in == out"))
        program = compile_program(failing, "-O2")
        for depth in (1, 20):
            mpiexec("--check", "--report", report, "-n", 1, program, depth, 1)
            (step,) = json.loads(report.read_text())["findings"][0]["steps"]
            self.assertEqual(len(step["frames"]), depth + 1)  # Exchange is inlined.

    def test_runs_are_compared_at_the_commonest_distance(self):
        near, far, moved = (0.1, 0.12), (0.5, 0.5), (0.1, 0.5)
        ours = [Sample(1, near), Sample(4, far), Sample(5, moved)]
        theirs = [Sample(2, near), Sample(4, near)]
        self.assertEqual(medians([ours, theirs, [Sample(9, far)], []]), [1, 3, 9, math.inf])
        self.assertEqual(medians([[Sample(1), Sample(2), Sample(9)]]), [2])

    def test_the_plot_keeps_titles_as_text(self):
        picture = ElementTree.fromstring(plot.draw([("a < b", 0.25)]))
        self.assertEqual([part.text for part in picture if part.text][1:], ["a < b", "0.25"])
