"""Clang's debug information, and its warnings by type tags."""

from tests.harness import PREFIX, SCRATCH, run
from tests.reports import checked
from tests.rules.marks import MarkedCase, build

FLAGS = (
    f"-I{PREFIX}/include",
    f"-L{PREFIX}/lib",
    "-lmpi_abi",
    "-DLIMPID_NO_TYPE_TAGS",
    "-Wno-unknown-warning-option",
)


class Clang(MarkedCase):
    def test_variables(self):
        for name, compiler in [("variables.c", "clang"), ("variables.cc", "clang++")]:
            standard = ["-std=c++17"] if name.endswith(".cc") else []
            with self.subTest(name):
                program = build(name, *standard, *FLAGS, compiler=compiler)
                self.assert_marks(name, program, "--check", "-n", 1)
                for level in ("-O2", "-Os"):
                    program = build(name, level, *standard, *FLAGS, compiler=compiler)
                    self.assert_clean(checked("--check", "-n", 1, program))

    def test_debug_information_that_valgrind_cannot_read_has_its_cure(self):
        for version in (4, 5):
            program = build("heap_window.c", f"-gdwarf-{version}", *FLAGS, compiler="clang")
            job = checked("--memcheck", "-n", 1, program)
            self.assertEqual("-gdwarf-4" in job.stderr, "unhandled dwarf2" in job.stderr)
            self.assertTrue(version == 5 or "-gdwarf-4" not in job.stderr)

    def test_type_tags(self):
        def complaint(language, pointee, datatype):
            source = SCRATCH / "tagged.txt"
            call = f"MPI_Send(p, 1, {datatype}, 0, 0, MPI_COMM_WORLD);"
            source.write_text(f"#include <mpi.h>\nvoid f({pointee}* p) {{ {call} }}\n")
            options = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", FLAGS[0]]
            return run("clang", *options, "-x", language, source).stderr

        for language in ("c", "c++"):
            self.assertIn("-Wtype-safety", complaint(language, "double", "MPI_INT"))
            for pair in [("int", "MPI_INT"), ("void", "MPI_INT"), ("double", "MPI_BYTE")]:
                self.assertEqual(complaint(language, *pair), "")
