"""What checking costs over long runs, in memory and instructions."""

import json
import unittest

from tests.harness import SCRATCH, compile_program, mpiexec

LOAD = compile_program("tests/checker/load.c")


class Cost(unittest.TestCase):
    def peak_memory(self, pattern, rounds):
        job = mpiexec("--check", "-n", 2, LOAD, pattern, rounds, timeout=600)
        self.assertEqual((job.returncode, job.stderr), (0, ""))
        return int(job.stdout)

    def test_memory_stays_flat(self):
        for pattern in ("messages", "fences", "locks"):
            with self.subTest(pattern):
                growth = self.peak_memory(pattern, 1_000_000) - self.peak_memory(pattern, 10_000)
                self.assertLess(growth, 1024)

    def test_a_million_repeats_are_one_entry(self):
        report = SCRATCH / "repeats.json"
        mpiexec("-n", 1, "--check", "--report", report, LOAD, "bug", 1_000_000)
        counts = [finding["count"] for finding in json.loads(report.read_text())["findings"]]
        self.assertEqual(counts, [1_000_000])

    def growth(self, pattern, *flags):
        """Of the instructions, from 10,000 messages to 100,000."""
        tool = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
        launch = ["-n", 1, *flags, *tool]  # With a peer, waiting would count too.
        jobs = (mpiexec(*launch, LOAD, pattern, n, timeout=600) for n in (10_000, 100_000))
        few, many = (int(job.stderr.split("Collected : ")[1].split()[0]) for job in jobs)
        return many / few

    def test_pending_requests_cost_n_log_n_instructions(self):
        self.assertLess(self.growth("pending", "--check"), 13)

    def test_matching_is_linear(self):
        for pattern in ("pending", "unexpected"):
            self.assertLess(self.growth(pattern), 11, pattern)
