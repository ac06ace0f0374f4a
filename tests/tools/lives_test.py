"""Sessions, spawned jobs, and jobs of separate launchers that meet."""

import contextlib
import tempfile
from pathlib import Path

from tests.harness import (
    SCRATCH,
    VALGRIND,
    JobCase,
    compile_program,
    line_of,
    mpiexec,
    run,
    running,
)

SOURCE = "tests/tools/programs/lives.c"
LIVES = compile_program(SOURCE)


class Case(JobCase):
    def has_failed(self, job, *phrases):
        self.assertNotEqual(job.returncode, 0)
        for phrase in phrases:
            self.assertIn(phrase, job.stderr)


class Sessions(Case):
    def test_may_follow_each_other_and_the_world(self):
        for flags in ([], ["--check"], ["--check", "--mca", "btl", "self,tcp"], VALGRIND):
            with self.subTest(flags):
                self.prints(mpiexec("-n", 3, *flags, LIVES, "sessions"), "session of 3\n" * 6)
        self.prints(mpiexec("-n", 2, LIVES, "session-after-world"), "session of 2\n" * 2)
        self.prints(run(LIVES, "sessions"), "session of 1\n" * 2)

    def test_have_no_world(self):
        job = mpiexec("-n", 1, LIVES, "sessions", env={"USE_WORLD": "1"})
        self.has_failed(job, "exists only from MPI_Init to MPI_Finalize")

    def test_a_control_variable_can_be_set_before_the_start(self):
        self.prints(run(LIVES, "tune", 100), "set 100\n")
        self.prints(run(LIVES, "tune", 100000), "refused 8192\n")


class Spawning(Case):
    def test_works_without_a_launcher(self):
        self.prints(run(LIVES, "spawn", LIVES, "child"), "2 children\n")
        self.has_failed(run(LIVES, "spawn", "false"), "ended before MPI_Init", "MPI_ERR_SPAWN")

    def test_a_failed_child_ends_the_job(self):
        self.has_failed(mpiexec("-n", 1, LIVES, "spawn", LIVES, "child", "crash"), "SIGABRT")
        self.has_failed(mpiexec("-n", 1, LIVES, "spawn", "true"), "without calling MPI_Init")

    def test_children_join_the_report(self):
        self.assertEqual(
            mpiexec("--memcheck", "-n", 1, LIVES, "spawn", LIVES, "child").returncode, 0
        )
        job = mpiexec("--check", "-n", 2, LIVES, "spawn", LIVES, "child", "forget")
        self.has_failed(job, f"{line_of(SOURCE, '[forget]')} on ranks 2-3")


class Meetings(Case):
    @contextlib.contextmanager
    def server(self, fault=""):
        names = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.flags = ["--mca", "mpi_name_directory", names]
        with running(*self.flags, "-n", 2, LIVES, "serve", fault, lines=1) as server:
            self.assertEqual(server.lines, ["published\n"])
            yield server, names

    def call(self, *flags):
        return mpiexec(*self.flags, *flags, "-n", 3, LIVES, "call")

    def test_jobs_find_each_other_by_name(self):
        with self.server() as (server, names):
            self.has_failed(
                self.call("--check"), "(optimized build)", "(debug build)", "MPI_ERR_PORT"
            )
            self.prints(self.call(), "met 2\n" * 3)
            self.assertEqual(server.wait(60), 0)
            self.assertEqual(list(names.iterdir()), [])

    def test_a_failure_spreads_only_while_they_are_connected(self):
        with self.server("crash-connected"):
            self.has_failed(self.call(), "lost its connection to rank", "of a connected job")
        with self.server("crash-later"):
            self.prints(self.call(), "met 2\n" * 3)

    def test_a_call_gives_up(self):
        with self.server("deaf"):
            self.has_failed(
                self.call("--mca", "mpi_connect_timeout", 1), "nobody accepted within 1 s"
            )
