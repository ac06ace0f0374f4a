"""The three Fortran bindings."""

import json
import re

from tests.harness import PREFIX, SCRATCH, VALGRIND, JobCase, compile_program, line_of, mpiexec, run

COPIES = "tests/fortran/copies.f"


def fortran(source, *flags, compiler="mpifort"):
    """With mpif.h, warnings of mismatched arguments cannot be avoided."""
    common = ["-w", "-ffree-line-length-none", "-fallow-argument-mismatch", "-J", SCRATCH]
    return compile_program(source, *common, *flags, compiler=compiler)


class PlainBindings:
    """For any MPI's compiler."""

    def test_mpif_h_and_the_module(self):
        header = fortran("tests/fortran/plain.F90", compiler=self.compiler)
        module = fortran("tests/fortran/plain.F90", "-DMODULE", "-O2", compiler=self.compiler)
        self.prints(mpiexec("-n", 3, header, "spawn"), "passed\n")
        self.prints(mpiexec("--check", "-n", 2, module, "spawn"), "passed\n")
        self.prints(mpiexec("-n", 2, *VALGRIND, header), "passed\n")

    def test_a_compilers_copy_is_caught_at_its_line(self):
        program, report = fortran(COPIES, compiler=self.compiler), SCRATCH / "report.json"
        self.assertEqual(mpiexec("--memcheck", "-n", 1, program).returncode, 0)
        job = mpiexec("--memcheck", "--report", report, "-n", 1, program, "bug")
        self.assertEqual(job.returncode, 1)
        self.assertIn("passes an array section or an expression as a copy", job.stderr)
        posted = {
            (step["call"], f"copies.f:{step['frames'][0]['line']}")
            for finding in json.loads(report.read_text())["findings"]
            for step in finding["steps"]
            if step["role"] == "posted"
        }
        calls = {("MPI_Irecv", line_of(COPIES, "[in]")), ("MPI_Isend", line_of(COPIES, "[to]"))}
        self.assertEqual(posted, calls)


class Fortran(PlainBindings, JobCase):
    compiler = "mpif90"

    def test_mpi_f08_with_sections_and_c(self):
        for level in ("-O0", "-O2"):
            program = fortran("tests/fortran/modern.F90", "tests/fortran/mixed.c", level)
            self.prints(mpiexec("-n", 3, program), "passed\n")
        self.prints(mpiexec("-n", 2, *VALGRIND, program), "passed\n")

    def test_the_modules_check_arguments(self):
        for module in ("mpi", "mpi_f08"):
            for rank, fits in (("integer", True), ("real", False)):
                text = (
                    f"use {module}\n{rank} r\ninteger e\ncall MPI_Comm_rank(MPI_COMM_SELF,r,e)\nend"
                )
                flags = ["-fsyntax-only", "-ffree-form", "-x", "f95", "-"]
                result = run("mpifort", *flags, stdin=text)
                self.assertEqual(result.stderr == "", fits, result.stderr)

    def test_every_function_has_its_bindings(self):
        header = (PREFIX / "include/mpi.h").read_text()
        names = set(re.findall(r"^\w+ MPI_(?!T_)(\w+)\(", header, re.MULTILINE))
        only_c = re.compile(r"_c$|_c2f|2c$|_toint|_fromint")
        exported = run("nm", "-D", PREFIX / "lib/libmpi_abi_fortran.so.1").stdout.split()
        wanted = {f"{p}mpi_{n.lower()}_" for n in names if not only_c.search(n) for p in ("", "p")}
        self.assertGreater(len(wanted), 800)
        self.assertEqual(wanted - set(exported), set())
