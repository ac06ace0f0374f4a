"""Jobs under a real Slurm."""

from tests.harness import JobCase, compile_program, run

SCENARIO = compile_program("tests/tools/programs/scenario.c")
LIVES = compile_program("tests/tools/programs/lives.c")
SALLOC = ["salloc", "--quiet", "-N2", "-n5"]


class Slurm(JobCase):
    def test_ranks_run_directly_under_srun(self):
        for kind in ("pmi2", "pmix"):
            for spread in ("block", "cyclic"):
                with self.subTest(kind=kind, spread=spread):
                    srun = ["srun", f"--mpi={kind}", "-N2", "--ntasks-per-node=2", "-m", spread]
                    self.prints(run(*srun, LIVES, "sessions"), "session of 4\n" * 8)
                    self.prints(run(*srun, SCENARIO, "neighbours"), "2\n" * 4)

    def test_the_suite_passes_under_srun(self):
        job = run(
            "srun",
            "--mpi=pmix",
            "-N2",
            "-n4",
            "tests/ranks/suite",
            "--gtest_filter=-Dynamic*",
        )
        self.assertRegex(job.stdout, r"passed: 2\d\d", job.stderr)

    def test_without_pmi_it_is_an_error(self):
        job = run("srun", "--mpi=none", "-n2", SCENARIO)
        self.assertEqual((job.returncode, job.stdout), (1, ""))
        self.assertIn("add --mpi=pmi2 or --mpi=pmix", job.stderr)

    def test_a_failure_under_srun_ends_the_job(self):
        for kind in ("pmi2", "pmix"):
            for fault, words in [
                ("crash", r"was killed by SIGSEGV(.|\n)*Misbehave"),
                ("skip-finalize", "failed: it exited without calling MPI_Finalize"),
            ]:
                job = run("srun", f"--mpi={kind}", "-n2", SCENARIO, fault)
                self.assertNotEqual(job.returncode, 0)
                self.assertRegex(job.stderr, rf"rank 1 on host \S+ {words}")

    def test_mpiexec_fills_the_allocation(self):
        job = run(
            *SALLOC,
            "mpiexec",
            "sh",
            "-c",
            "echo $PMI_RANK $SLURMD_NODENAME $(wc -c)",
            stdin="x" * 200_000,
        )
        self.assertEqual(
            sorted(job.stdout.splitlines()),
            ["0 n1 200000", "1 n1 0", "2 n1 0", "3 n1 0", "4 n2 0"],
            job.stderr,
        )
        self.prints(run(*SALLOC, "mpiexec", "--check", LIVES, "sessions"), "session of 5\n" * 10)

    def test_failures_name_the_node(self):
        job = run(*SALLOC, "mpiexec", SCENARIO, "exit")
        self.assertEqual(
            (job.returncode, job.stderr),
            (7, "mpiexec: rank 4 on host n2 exited with status 7, without calling MPI_Finalize\n"),
        )
        self.assertIn(
            "n3 is not among those that Slurm", run(*SALLOC, "mpiexec", "-H", "n3", "true").stderr
        )
