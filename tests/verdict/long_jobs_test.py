"""A job of hours is useful early, and loses nothing when it is ended."""

import json
import signal
import time

from tests.harness import SCRATCH, compile_program, line_of, mpiexec, run, running
from tests.reports import REPORT, ReportCase, checked

SOURCE = "tests/verdict/programs/faulty.c"
FAULTY = compile_program(SOURCE, "-I.")
SLEEP, BARRIER = line_of(SOURCE, "[sleep]"), line_of(SOURCE, "[barrier]")


def read_until(job, phrase):
    text = ""
    while phrase not in text and (line := job.stderr.readline()):
        text += line
    return text


class LongJobs(ReportCase):
    def test_findings_are_printed_and_stored_while_it_runs(self):
        for mode in ("--check", "--memcheck"):
            self.assert_clean(checked("--check", FAULTY, "early-read"))
            with running(mode, "--report", REPORT, "-n", 2, FAULTY, "long", "bug", lines=1) as job:
                self.assertFalse(json.loads(REPORT.read_text())["complete"])
                self.assertIn(line_of(SOURCE, "[alias]"), read_until(job, "so far 2 errors"))
                job.kill()
            report = json.loads(REPORT.read_text())
            self.assertEqual((report["complete"], report["errors"]), (False, 2))
            self.assertEqual(list(SCRATCH.glob(".limpid-*")), [])

    def test_an_incomplete_report_does_not_pass(self):
        with running("--check", "--report", REPORT, "-n", 1, FAULTY, "long", lines=1) as job:
            job.kill()
        merged = run("limpid-report", REPORT)
        self.assertEqual(merged.returncode, 1)
        self.assertIn("0 errors and 0 warnings on 1 rank; incomplete", merged.stdout)

    def test_sigquit_shows_the_stacks_and_disturbs_no_sleep(self):
        for flags in ([], ["--check"]):
            with running(*flags, "-n", 3, "nice", "timeout", 99, FAULTY, "long", lines=1) as job:
                time.sleep(0.5)
                job.send_signal(signal.SIGQUIT)
                text = read_until(job, BARRIER + " on ranks 1-2")
                self.assertRegex(text, rf"at {SLEEP} on rank 0  \w*sleep")
                self.assertIn("on ranks 1-2  MPI_Barrier", text)
                job.terminate()
                self.assertEqual(job.stdout.read(), "")

    def test_sigterm_shows_the_stacks_under_valgrind_too(self):
        with running("--memcheck", "-n", 2, FAULTY, "long", lines=1) as job:
            time.sleep(1)
            job.terminate()
            text = job.stderr.read()
            self.assertEqual(job.wait(), 128 + signal.SIGTERM)
        self.assertIn(f"at {SLEEP} on rank 0", text)
        self.assertIn(f"at {BARRIER} on rank 1", text)

    def test_max_errors_ends_it(self):
        job = checked("--check", "--max-errors", 2, "-n", 2, FAULTY, "long", "bug", timeout=30)
        self.assertEqual((job.returncode, len(job.findings), job.report["complete"]), (1, 2, True))
        self.assertIn("the 2 errors of --max-errors", job.stderr)
        job = mpiexec("-n", 1, "--check", "--max-errors", 3, "--timeout", 1, FAULTY, "long", "bug")
        self.assertEqual(job.returncode, 124)
