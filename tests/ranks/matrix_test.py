"""Runs the multi-rank suite on each build, engine and job size."""

import re
import unittest

from tests.harness import VALGRIND, complaints, mpiexec

SUITE = "tests/ranks/suite"
BUILDS = {"optimized": [], "debug": ["--check"]}


class SuiteCase(unittest.TestCase):
    def passes(self, *arguments, at_least=100):
        job = mpiexec(*arguments, timeout=900)
        self.assertEqual((job.returncode, complaints(job)), (0, ""), job.stderr)
        self.assertGreaterEqual(int(re.search(r"passed: (\d+)", job.stdout)[1]), at_least)


class Native(SuiteCase):
    def test_both_builds_and_engines(self):
        for build, flags in BUILDS.items():
            for engine in ("frag", "direct"):
                for ranks in (1, 2, 3, 7):
                    with self.subTest(build=build, engine=engine, ranks=ranks):
                        self.passes(*flags, "--mca", "osc", engine, "-n", ranks, SUITE)

    def test_with_threads(self):
        for flags in BUILDS.values():
            for engine in ("frag", "direct"):
                with self.subTest(flags=flags, engine=engine):
                    self.passes(*flags, "-x", "THREADS=1", "--mca", "osc", engine, "-n", 3, SUITE)

    def test_over_tcp(self):
        self.passes("--mca", "btl", "self,tcp", "-n", 3, SUITE)
        self.passes("--check", "--launcher", "fork", "--host", "a:2,b:2,c", SUITE)

    def test_without_cross_memory_attach(self):
        self.passes("--mca", "btl_sm_single_copy_mechanism", "none", "-n", 3, SUITE)

    def test_with_small_rings_and_constant_throttling(self):
        limits = ["--mca", "btl_sm_ring_size", "64k", "--mca", "pml_unexpected_limit", "20k"]
        self.passes(*limits, "--mca", "osc", "frag", "-n", 4, SUITE)

    def test_past_two_gibibytes(self):
        huge = [SUITE, "--gtest_also_run_disabled_tests", "--gtest_filter=*Huge*"]
        streamed = ["--check", "--mca", "btl_sm_single_copy_mechanism", "none"]
        for flags in ([], streamed):
            with self.subTest(flags=flags):
                self.passes(*flags, "-n", 2, *huge, at_least=1)


class UnderValgrind(SuiteCase):
    def test_is_clean(self):
        self.passes("-n", 3, *VALGRIND, SUITE)


class UnderValgrindThoroughly(SuiteCase):
    def test_is_clean(self):
        for ranks in (1, 2, 7):
            with self.subTest(ranks=ranks):
                self.passes("-n", ranks, *VALGRIND, SUITE)

    def test_has_no_race(self):
        job = mpiexec("--races", "-n", 3, SUITE, timeout=900)
        self.assertEqual(job.returncode, 0, job.stderr)
        self.assertNotIn("-race]", job.stderr)

    def test_is_clean_when_the_direct_engine_is_asked_for(self):
        rma = [SUITE, "--gtest_filter=*Rma*:Windows*"]
        self.passes("--mca", "osc", "direct", "-n", 2, *VALGRIND, *rma, at_least=40)
