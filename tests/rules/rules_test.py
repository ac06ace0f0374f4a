"""Rules about arguments, files, threads and luck, in more forms than tests/checker/bugs has."""

import json

from tests.harness import SCRATCH, line_of, running
from tests.reports import REPORT, checked, lines_of
from tests.rules.marks import MarkedCase, build, source_of


class Rules(MarkedCase):
    def test_arguments(self):
        program = build("arguments.c")
        for mode in ("--check", "--memcheck"):
            # Memcheck also sees the racing operand, if the write arrives first.
            self.assert_marks("arguments.c", program, mode, "-n", 3, maybe="rma-early-access")

    def test_files(self):
        program = build("files.c", f'-DFOLDER="{SCRATCH}"')
        self.assert_marks("files.c", program, "--check", "-n", 3)

    def test_buffering(self):
        program = build("buffering.c")
        for flags in ([], ["--chaos", 1]):
            self.assert_clean(checked("--check", *flags, "-n", 3, program))
        self.assert_marks("buffering.c", program, "--check", "-n", 3)

    def test_threads(self):
        program = build("threads.c", "-pthread")
        for mode in ("--check", "--memcheck"):
            self.assert_marks("threads.c", program, mode, "-n", 2)

    def test_a_deadlock_of_threads(self):
        program, source = build("stuck_threads.c", "-fopenmp"), source_of("stuck_threads.c")
        for mode in ("--check", "--memcheck"):
            self.assert_clean(checked(mode, "-n", 2, program))
            job = checked(mode, "-n", 2, program, "bug")
            self.assert_findings(job, "deadlock", source, "ask answer")


class Polling(MarkedCase):
    def setUp(self):
        self.program, self.source = build("polling.c"), source_of("polling.c")

    def test_a_job_that_is_ended_has_the_warning(self):
        for how, mark in [("test", "post"), ("probe", "probe")]:
            job = checked("--check", "--timeout", 2, "-n", 2, self.program, how)
            (hang,) = [each for each in job.findings if each["kind"] == "polling-hang"]
            self.assertEqual(hang["severity"], "warning")
            self.assertIn(line_of(self.source, f"[{mark}]"), lines_of(hang))

    def test_it_lasts_as_long_as_the_hang(self):
        def kinds():
            return [each["kind"] for each in json.loads(REPORT.read_text())["findings"]]

        with running("--check", "--report", REPORT, "-n", 2, self.program, "test", lines=1) as job:
            self.assertIn("[polling-hang]", job.stderr.readline())
            self.assertEqual(kinds(), ["polling-hang"])
            job.stdin.write("give up\n")
            job.stdin.flush()
            self.assertEqual((job.wait(), kinds()), (0, []))

    def test_a_rank_that_computes_between_polls_is_at_work(self):
        job = checked("--check", "--timeout", 3, "-n", 2, self.program, "work")
        self.assertEqual([each["kind"] for each in job.findings], ["timeout"])
