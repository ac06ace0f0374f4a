"""Bugs behind Debian's PETSc, Boost.MPI and mpi4py: each guilty line is on the first screen."""

import shutil
from pathlib import Path

from tests.harness import SCRATCH, compile_program, run
from tests.reports import FIRST_SCREEN, ReportCase, checked

PROGRAMS = Path("tests/foreign/programs")
BUGS = [
    ("changed", "--check", "buffer-changed"),
    ("early", "--memcheck", "pending-buffer-access"),
    ("mismatch", "--check", "type-mismatch"),
    ("deadlock", "--check", "deadlock"),
    ("leak", "--check", "unfreed-handle"),
]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Layers(ReportCase):
    def assert_each_is_named(self, source, *command):
        for mode in ("--check", "--memcheck"):
            job = checked(mode, "-n", 2, *command, env=ONE_THREAD)
            self.assertEqual((job.returncode, job.report["errors"]), (0, 0), job.stderr)
        lines = list(enumerate(source.read_text().splitlines(), 1))
        for bug, mode, kind in BUGS:
            with self.subTest(bug):
                job = checked(mode, "-n", 2, *command, bug, "bug", env=ONE_THREAD)
                screen = "\n".join(job.stderr.splitlines()[:FIRST_SCREEN])
                self.assertIn(f"[{kind}]", screen)
                guilty = [number for number, line in lines if f"[{bug}]" in line]
                self.assertTrue(guilty)
                for number in guilty:
                    self.assertIn(f" at {source.name}:{number} on rank", screen, job.stderr)

    def test_petsc(self):
        source = PROGRAMS / "layered_petsc.c"
        flags = run("pkg-config", "--cflags", "--libs", "PETSc").stdout.split()
        flags += ["-Wno-unused-value"]  # In its macros around MPI.
        self.assert_each_is_named(source, compile_program(source, *flags, compiler="mpicc.openmpi"))

    def test_boost(self):
        source = PROGRAMS / "layered_boost.cc"
        flags = ["-O2", "-lboost_mpi", "-lboost_serialization"]
        self.assert_each_is_named(
            source, compile_program(source, *flags, compiler="mpicxx.openmpi")
        )

    def test_mpi4py(self):
        source = PROGRAMS / "layered_mpi4py.py"
        self.assert_each_is_named(source, "/usr/bin/python3", source)


class JobScripts(ReportCase):
    SOURCE = "tests/checker/bugs/read_pending_receive.c"

    def test_a_foreign_program_is_checked_behind_launchers(self):
        for abi in ("mpich", "openmpi"):
            program = compile_program(self.SOURCE, "-I.", compiler=f"mpicc.{abi}")
            script = ["sh", "-c", f"mkdir -p {SCRATCH}/out && nice timeout 100 {program} $0"]
            self.assert_clean(checked("--memcheck", "-n", 2, "env", *script))
            job = checked("--memcheck", "-n", 2, "env", *script, "bug")
            self.assert_findings(job, "pending-buffer-access", self.SOURCE, "use post")

    def test_one_that_runs_on_its_own_mpi_does_not_pass(self):
        program = compile_program(self.SOURCE, "-I.", compiler="mpicc.mpich")
        job = checked("--check", "-n", 2, shutil.which("env"), "-i", program)
        self.assertNotEqual(job.returncode, 0)
        self.assertEqual([finding["kind"] for finding in job.findings], ["unchecked-rank"])
