"""Plain Valgrind on correct programs, and on programs with one bug and their twins."""

import re
import unittest
from pathlib import Path

from tests.checker.cases import Case, cases_in
from tests.harness import VALGRIND, compile_program, complaints, line_of, mpiexec

TASK_COUNTER = "examples/task_counter.c"


def under_valgrind(case, *arguments):
    command = [*VALGRIND, *case.flags("valgrind"), case.program, *arguments]
    return mpiexec(*case.launcher_flags(), *command)


class Silent(unittest.TestCase):
    def assert_silent(self, job):
        self.assertEqual((job.returncode, job.stdout + job.stderr), (0, ""), job.stderr)


class Correct(Silent):
    def test_task_counter(self):
        program = compile_program(TASK_COUNTER)
        for ranks in range(1, 9):
            with self.subTest(ranks=ranks):
                self.assert_silent(mpiexec("-n", ranks, *VALGRIND, program))

    def test_task_counter_over_tcp(self):
        command = [*VALGRIND, compile_program(TASK_COUNTER)]
        self.assert_silent(mpiexec("--mca", "btl", "self,tcp", "-n", 3, *command))

    def test_corpus(self):
        cases = cases_in("correct")
        self.assertGreaterEqual(len(cases), 30)
        for case in cases:
            with self.subTest(case.name):
                self.assert_silent(under_valgrind(case))
                checked = mpiexec("--check", *case.launcher_flags(), case.program)
                if case.name not in ("unfreed_handles", "freed_receive_request"):  # Warnings.
                    self.assertEqual((checked.returncode, complaints(checked)), (0, ""))


class Bugs(Silent):
    def test_each_is_reported_once_and_its_twin_is_silent(self):
        for case in filter(Case.expectations, cases_in("bugs")):
            with self.subTest(case.name):
                self.assert_silent(under_valgrind(case))
                job = under_valgrind(case, "bug")
                self.assertEqual(job.returncode, 9, job.stderr)
                for pattern in case.expectations():
                    self.assertRegex(job.stderr, pattern)
                reports = re.findall(r"^(==\d+==) \w.*\n", job.stderr, re.MULTILINE)
                is_ours = "limpid: error" in job.stderr  # Then Valgrind may add where it was freed.
                self.assertLessEqual(len(reports), len(set(reports)) * (1 + is_ours), job.stderr)

    def test_task_counter(self):
        job = mpiexec("-n", 2, *VALGRIND, compile_program(TASK_COUNTER, "-DPLANT_BUG"))
        self.assertEqual(job.returncode, 9)
        self.assertRegex(job.stderr, "Invalid read.*\n.*" + line_of(TASK_COUNTER, "planted bug"))

    def test_the_sender_reports_if_the_receiver_is_not_under_valgrind(self):
        case = Case(Path("tests/checker/bugs/unset_in_strict_mode.c"))
        self.assert_silent(mpiexec(*VALGRIND, case.program, ":", case.program))
        job = mpiexec(*VALGRIND, case.program, "bug", ":", case.program)
        self.assertRegex(job.stderr, case.expectations()[0])
        self.assert_silent(mpiexec("-n", 2, *VALGRIND, case.program, "bug"))
