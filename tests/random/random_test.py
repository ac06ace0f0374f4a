"""Random programs, under chaos and in simulation."""

import json
import re

from tests.harness import SCRATCH, VALGRIND, JobCase, compile_program, complaints, mpiexec, run

PROGRAMS = "tests/random/random_programs"
SUITE = "tests/ranks/suite"
JITTER = ["-x", "JITTER=1"]


class RandomPrograms(JobCase):
    def test_correct_ones_match_the_model_and_draw_no_finding(self):
        for seed, flags in enumerate(
            [[], ["--check"], ["--check", "--chaos", 1], ["--check", "--simulate", 2], JITTER]
        ):
            for ranks in (2, 5):
                with self.subTest(flags=flags, ranks=ranks):
                    job = mpiexec(*flags, "-n", ranks, PROGRAMS, 1000 * seed + 100 * ranks, 100)
                    self.assertEqual((job.returncode, job.stdout, complaints(job)), (0, "", ""))

    def test_definedness_matches_too(self):
        self.prints(mpiexec("--chaos", 3, "-n", 3, *VALGRIND, PROGRAMS, 1, 15), "")

    def test_races_finds_just_the_loads_and_stores_that_race_in_the_model(self):
        report = SCRATCH / "report.json"
        job = mpiexec("--races", "--report", report, "-n", 3, PROGRAMS, 1, 60, "near")
        findings = json.loads(report.read_text())["findings"]
        kinds = {(finding["kind"], finding["severity"]) for finding in findings}
        self.assertEqual(kinds, {("rma-load-race", "error"), ("rma-store-race", "error")})
        found = sum(finding["count"] for finding in findings)
        self.assertEqual(job.stdout, f"{found}\n" * 3, job.stderr)

    def test_a_planted_bug_is_found(self):
        report, kinds = SCRATCH / "report.json", set()
        for seed in range(40):
            job = mpiexec(
                "--check", "--simulate", seed, "--report", report, "-n", 3, PROGRAMS, seed, "bug"
            )
            found = [finding["kind"] for finding in json.loads(report.read_text())["findings"]]
            self.assertEqual(set(found), {job.stdout.strip() or "deadlock"}, (seed, job.stderr))
            kinds.update(found)
        self.assertEqual(len(kinds), 7)


class Chaos(JobCase):
    def test_the_suite_passes(self):
        job = mpiexec("--check", "--chaos", 4, "-n", 3, SUITE, timeout=600)
        self.assertEqual((job.returncode, complaints(job)), (0, ""), job.stderr)

    def test_so_do_its_lock_free_parts_on_the_optimized_library(self):
        parts = "--gtest_filter=*Rma*:Windows*:*Collective*:Reductions*:Busy*"
        job = mpiexec(*JITTER, "-n", 2, SUITE, parts, "--gtest_repeat=3", timeout=600)
        self.assertEqual((job.returncode, job.stderr), (0, ""))

    def test_one_seed_replays_one_schedule(self):
        def schedule(seed):
            trace = SCRATCH / "trace.json"
            self.prints(mpiexec("--simulate", seed, "--trace", trace, "-n", 4, PROGRAMS, 1, 5), "")
            # Times differ, and so do contexts, which hash the job's name.
            return re.sub(r"(?m)^ *\S+|context=\d+", "", run("limpid-trace", trace).stdout)

        first = schedule(5)
        self.assertGreater(first.count("\n"), 2000)
        self.assertTrue(schedule(5) == first and schedule(6) != first)

    def test_it_exposes_a_program_that_relies_on_buffering(self):
        program = compile_program("tests/checker/bugs/deadlock_hidden_by_buffering.c", "-I.")
        self.assertEqual(mpiexec("--check", "-n", 2, program, "bug").returncode, 0)
        jobs = (mpiexec("--check", "--chaos", seed, "-n", 2, program, "bug") for seed in range(20))
        self.assertTrue(any("[deadlock]" in job.stderr for job in jobs))

    def test_what_cannot_be_simulated_is_refused(self):
        self.fails(
            ["--simulate", 1, "--launcher", "fork", "-H", "a,b", PROGRAMS, 1, 1], 1, "one host"
        )
        self.fails(["--chaos", "many", PROGRAMS], 2, "needs a number as its seed")
