"""Jobs under a real Grid Engine."""

from tests.harness import PREFIX, SCRATCH, JobCase, compile_program, run

SCENARIO = compile_program("tests/tools/programs/scenario.c")


def submit(*arguments):
    """The exit status and the output of a batch job of three slots."""
    output = SCRATCH / "output"
    output.unlink(missing_ok=True)
    flags = ["-sync", "y", "-j", "y", "-o", output, "-pe", "mpi", 3, "-b", "y", "-shell", "no"]
    job = run("qsub", *flags, "-wd", SCRATCH, PREFIX / "bin/mpiexec", *arguments)
    return job.returncode, output.read_text()


class GridEngine(JobCase):
    def test_ranks_fill_the_allocation(self):
        self.assertEqual(submit(SCENARIO, "neighbours"), (0, "3\n" * 3))

    def test_an_agent_starts_by_qrsh(self):
        self.assertEqual(submit("--launcher", "sge", SCENARIO, "neighbours"), (0, "3\n" * 3))

    def test_an_illegal_instruction_is_not_lost(self):
        status, output = submit("--launcher", "sge", SCENARIO, "illegal")
        self.assertEqual(status, 132)
        self.assertRegex(
            output, r"rank 2 on host \S+ was killed by SIGILL.*-march=native\n.*Misbehave"
        )
