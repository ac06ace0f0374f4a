"""The installed files: the wrappers, and what the two libraries hold."""

import re
import shlex
import shutil
import unittest

from tests.harness import PREFIX, SCRATCH, compile_program, mpiexec, run

SOURCE = "tests/tools/programs/scenario.c"
OPTIMIZED = PREFIX / "lib/libmpi_abi.so.1"
DEBUG = PREFIX / "lib/limpid/debug/libmpi_abi.so.1"

# On x86-64 each of Valgrind's client requests starts with four rotations of %rdi.
CLIENT_REQUEST = bytes.fromhex("48c1c703 48c1c70d 48c1c73d 48c1c733")


def instrumentation(library):
    symbols = run("nm", "-C", library).stdout
    return library.read_bytes().count(CLIENT_REQUEST), symbols.count("memchecker")


def exports(library):
    rows = [line.split() for line in run("nm", "-D", "--defined-only", library).stdout.splitlines()]
    return {name: kind for _, kind, name in rows}


class Libraries(unittest.TestCase):
    def test_only_the_debug_library_is_instrumented(self):
        self.assertIn("limpid::api::Put", run("nm", "-C", OPTIMIZED).stdout)
        self.assertEqual(instrumentation(OPTIMIZED), (0, 0))
        self.assertGreater(min(instrumentation(DEBUG)), 10)

    def test_both_export_the_header_and_nothing_else(self):
        header = (PREFIX / "include/mpi.h").read_text()
        declared = re.findall(r"^(?!typedef)\w+ (P?MPI_\w+)\(", header, re.MULTILINE)
        expected = {name: "T" if name.startswith("P") else "W" for name in declared}
        self.assertEqual(
            len(expected), 2 * (664 + 28 + 10)
        )  # The ABI, Fortran's conversions, MPI-1.
        for library in (OPTIMIZED, DEBUG):
            for_front_ends = re.compile("limpid_MPI_|_ZN6limpid7foreign")
            public = {
                n: kind for n, kind in exports(library).items() if not for_front_ends.match(n)
            }
            self.assertEqual(public, expected)

    def test_a_rank_loads_only_the_c_runtime(self):
        for library in (OPTIMIZED, DEBUG):
            dynamic = run("readelf", "-d", library).stdout
            self.assertIn("soname: [libmpi_abi.so.1]", dynamic)
            needed = set(re.findall(r"Shared library: \[(lib[^.]+)", dynamic))
            self.assertEqual(needed, {"libgcc_s", "libc"})

    def test_the_debug_library_has_all_lines_but_inlined_calls_only_for_fragments(self):
        for function, file, inlined in [
            ("limpid::api::Finalize()", "life_cycle.cc", False),
            ("limpid::mpi::pml::Sender::Retry()", "sender.cc", True),
        ]:
            symbols = run("nm", "-C", DEBUG).stdout.splitlines()
            (start,) = [int(line.split()[0], 16) for line in symbols if line.endswith(function)]
            addresses = [hex(start + offset) for offset in range(200)]
            frames = run("addr2line", "--inlines", "-e", DEBUG, *addresses).stdout.splitlines()
            self.assertRegex(frames[0], rf"/{file}:[1-9]")
            self.assertEqual(len(frames) > len(addresses), inlined)


class Wrappers(unittest.TestCase):
    def test_show_gives_a_command_that_works(self):
        program = SCRATCH / "with 'quotes' and spaces"
        shown = run("mpicc", "-show", SOURCE, "-o", program).stdout
        self.assertFalse(program.exists())
        self.assertEqual(run("sh", "-c", shown).returncode, 0)
        self.assertIn("rank 0 of 1", run(program).stdout)

    def test_showme(self):
        self.assertEqual(run("mpicc", "--showme:compile").stdout, f"-I{PREFIX}/include\n")
        self.assertIn("-lmpi_abi", run("mpicc", "--showme:link").stdout)
        self.assertNotIn("-lmpi_abi", run("mpicc", "--showme", "-c", "a.c").stdout)
        self.assertEqual(run("mpicxx", "--showme").stdout.split()[0], "g++")
        shown = run("mpicc", "-show", env={"LIMPID_CC": "ccache clang"}).stdout
        self.assertTrue(shown.startswith("ccache clang "))

    def test_the_header_suits_old_and_new_languages(self):
        for compiler, standard in [("mpicc", "c89"), ("mpicc", "c2x"), ("mpicxx", "c++98")]:
            flags = [f"-std={standard}", "-pedantic", "-Wall", "-Werror", "-fsyntax-only"]
            language = "c" if compiler == "mpicc" else "c++"
            result = run(compiler, *flags, "-x", language, "-", stdin="#include <mpi.h>\n")
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_mpicxx(self):
        self.assertIn("of 2", mpiexec("-n", 2, compile_program(SOURCE, compiler="mpicxx")).stdout)

    def test_loading_a_front_end_late_is_silent_under_valgrind(self):
        source = SCRATCH / "loader.c"
        source.write_text(
            "#include <dlfcn.h>\n"
            "int main(int count, char** paths) { return !dlopen(paths[count - 1], RTLD_LAZY); }"
        )
        loader = compile_program(source, compiler="gcc")
        for library in ("limpid/openmpi/libmpi_mpifh.so.40", "libmpi_abi_fortran.so.1"):
            job = run("valgrind", "-q", loader, PREFIX / "lib" / library)
            self.assertEqual((job.returncode, job.stderr), (0, ""))

    def test_pkg_config(self):
        path = {"PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig"}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "limpid", env=path).stdout)
        program = compile_program(SOURCE, *flags, compiler="gcc")
        self.assertIn("debug build", mpiexec("--check", program).stdout)

    def test_a_prefix_with_a_space_and_a_comma(self):
        moved = shutil.copytree(PREFIX, SCRATCH / "my tools, new", symlinks=True)
        program = compile_program(SOURCE, compiler=moved / "bin/mpicc")
        self.assertIn("debug build", run(moved / "bin/mpiexec", "--check", program).stdout)
