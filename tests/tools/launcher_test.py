"""mpiexec as its users meet it."""

import unittest

from tests.harness import PREFIX, SCRATCH, JobCase, compile_program, line_of, mpiexec, run

SOURCE = "tests/tools/programs/scenario.c"
SCENARIO = compile_program(SOURCE)


def lines(job):
    return sorted(job.stdout.splitlines())


class Starting(unittest.TestCase):
    def test_several_programs_form_one_job(self):
        job = run("mpirun", "-np", 1, SCENARIO, ":", "-n", 2, SCENARIO)
        starts = [line.split(", Limpid")[0] for line in lines(job)]
        expected = [f"rank {rank} of 3, program {min(rank, 1)}" for rank in range(3)]
        self.assertEqual(starts, expected)

    def test_a_program_alone_is_one_rank(self):
        self.assertIn("rank 0 of 1", run(SCENARIO).stdout)

    def test_more_ranks_than_cores(self):
        job = mpiexec("-n", 128, SCENARIO)
        self.assertEqual((job.returncode, len(set(lines(job)))), (0, 128))

    def test_arguments_and_variables_stay_text(self):
        text = "a 'b' $(c) ; *"
        job = mpiexec("-x", f"A={text}", "printenv", "A", ":", "-x", "B=1", "printenv", "A", "B")
        self.assertEqual(lines(job), ["1", text, text])
        self.assertEqual(mpiexec("-n", 1, "echo", text, "-n").stdout, f"{text} -n\n")

    def test_mistakes_are_named(self):
        for arguments, status, message in [
            ([], 2, "no program"),
            (["-n", "0", "true"], 2, "from 1 to 1048576, not '0'"),
            (["-n", "4097", "true"], 2, "at most 4096 ranks on one host"),
            (["-n"], 2, "-n needs a number"),
            (["true", ":"], 2, "no program"),
            (["--chek", "true"], 2, "the nearest is '--check'"),
            (["no-such-program"], 127, "cannot find the program 'no-such-program'"),
            ([SOURCE], 126, "not an executable file"),
        ]:
            with self.subTest(arguments):
                job = mpiexec(*arguments)
                self.assertEqual(job.returncode, status)
                self.assertIn(message, job.stderr)


class Streams(unittest.TestCase):
    def test_input_goes_to_rank_0(self):
        job = mpiexec("-n", 2, "sh", "-c", 'echo "$PMI_RANK $(wc -c)"', stdin="x" * 2_000_000)
        self.assertEqual(lines(job), ["0 2000000", "1 0"])

    def test_lines_stay_whole(self):
        written = lines(mpiexec("-n", 4, SCENARIO, "lines"))
        self.assertEqual(written, [f"{rank:0100}" * 100 for rank in range(4) for _ in range(200)])

    def test_unfinished_lines_are_kept_apart(self):
        self.assertEqual(mpiexec("-n", 2, "printf", "end").stdout, "end\nend")

    def test_output_that_cannot_be_written_fails_the_job(self):
        job = run("sh", "-c", "mpiexec echo lost > /dev/full")
        self.assertEqual(job.returncode, 1)
        self.assertIn("No space left", job.stderr)


class Failures(JobCase):
    def test_abort_passes_on_its_code_and_output(self):
        where = line_of(SOURCE, "[abort]")
        job = self.fails(["-n", 3, SCENARIO, "abort"], 42, f"MPI_Abort with code 42 at {where}")
        self.assertEqual(job.stdout, "last words")

    def test_after_finalize_the_others_finish_and_the_first_status_counts(self):
        self.assertEqual(self.fails(["-n", 2, SCENARIO, "fail-late"], 5).stdout, "finished\n")

    def test_a_fatal_error_names_rank_call_argument_and_line(self):
        cause = "argument dest is 70, but MPI_COMM_WORLD has 2 ranks"
        call, caller = line_of(SOURCE, "[bad send]"), line_of(SOURCE, "[caller]")
        command = ["-n", 2, SCENARIO, "bad-argument"]
        frames = [f"at SendToNobody ({call})", f"by Misbehave ({caller})"]
        self.fails(command, 6, "rank 1 on host", f"in MPI_Send: {cause}", "MPI_ERR_RANK", *frames)
        self.fails(["--check", *command], 6, cause, f"{call} on rank 1  MPI_Send", caller)
        self.fails([SCENARIO, "before-init"], 16, "MPI_Barrier: MPI_Init has not been called")


class Resources(unittest.TestCase):
    def test_512_ranks_reduce_in_little_memory(self):
        job = mpiexec("-n", 512, compile_program("tests/tools/programs/footprint.c"))
        self.assertIn(int(job.stdout), range(100, 4096))

    def test_a_long_wait_sleeps(self):
        self.assertIn(int(mpiexec("-n", 2, SCENARIO, "sleep").stdout), range(1, 20))

    def test_a_flood_is_held_back(self):
        job = mpiexec("--mca", "pml_unexpected_limit", "4m", "-n", 3, SCENARIO, "flood")
        self.assertLess(int(job.stdout), 40)  # The flood has 160 MiB.


class ChoosingTheLibrary(unittest.TestCase):
    def assert_build(self, build, *arguments):
        job = mpiexec(*arguments)
        self.assertEqual(job.stderr, "")
        self.assertIn(f"({build} build", job.stdout)
        return job

    def test_by_the_command(self):
        self.assert_build("optimized", SCENARIO)
        self.assert_build("debug", "--check", SCENARIO)
        self.assert_build("debug", "--mca", "chaos_seed", 1, SCENARIO)
        self.assert_build("debug", "valgrind", "-q", SCENARIO)
        self.assert_build("debug", "sh", "-c", f"valgrind -q {SCENARIO}")
        self.assert_build("optimized", "valgrind", "-q", "--tool=none", SCENARIO)

    def test_despite_an_rpath_and_behind_a_profiling_tool(self):
        tool = compile_program("tests/tools/programs/profiler.c", "-shared", "-fPIC")
        tool.rename(tool.parent / "libprofiler.so")
        flags = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-L{tool.parent}"]
        flags += [f"-Wl,--disable-new-dtags,-rpath,{PREFIX}/lib:{tool.parent}"]
        program = compile_program(SOURCE, *flags, "-lprofiler", "-lmpi_abi", compiler="gcc")
        self.assertIn("profiled", self.assert_build("debug", "--check", program).stdout)

        script = SCRATCH / "hidden.sh"
        script.write_text(f"#!/bin/sh\nexec {program}\n")
        script.chmod(0o755)
        self.assertIn("loaded the optimized one", mpiexec("--check", script).stderr)

    def test_other_programs_get_no_preload(self):
        self.assertEqual(
            mpiexec("--check", "-n", 1, "sh", "-c", 'echo "[$LD_PRELOAD]"').stdout, "[]\n"
        )
