"""The packages, the man pages, and build systems that look for the installed tree."""

import shlex
import shutil
from pathlib import Path

from tests.harness import PREFIX, SCRATCH, JobCase, compile_program, mpiexec, run

TOOLS = ["limpid-info", "limpid-report", "limpid-trace"]
TOOLS += "mpic++ mpicc mpicxx mpiexec mpif77 mpif90 mpifort mpirun".split()
PROJECT = shutil.copytree("tests/packaging/consumer", SCRATCH / "consumer")
shutil.copy(PROJECT / "version.c", PROJECT / "version.cc")


class Packaging(JobCase):
    def succeeds(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def runs_the_task_counter(self, compiler, launcher):
        program = compile_program("examples/task_counter.c", compiler=compiler)
        self.assertIn(str(compiler.resolve().parents[1]), self.succeeds("ldd", program))
        self.prints(run(launcher, "--check", "-n", 3, program, cwd="/"), "")

    def all_use_limpid(self, folder):
        for name in ("in_c", "in_cc", "in_f90"):
            self.assertIn("debug build", mpiexec("--check", "-n", 1, folder / name).stdout)

    def test_the_tarball(self):
        (folder := SCRATCH / "unpacked").mkdir()
        self.succeeds("tar", "-xf", "limpid.tar.gz", "-C", folder)
        self.runs_the_task_counter(folder / "limpid/bin/mpicc", folder / "limpid/bin/mpiexec")

    def test_the_deb_shadows_no_other_mpi(self):
        root = SCRATCH / "root"
        self.succeeds("dpkg-deb", "-x", "limpid.deb", root)
        files = [str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()]
        self.assertEqual([name for name in files if "limpid" not in name], [])
        self.assertEqual([name for name in files if not (root / name).exists()], [])
        self.runs_the_task_counter(root / "usr/bin/mpicc.limpid", root / "usr/bin/mpiexec.limpid")
        self.assertRegex(self.succeeds(root / "usr/bin/mpicxx.limpid", "-show"), r"^g\+\+ ")

    def test_each_tool_has_help_a_version_and_a_page(self):
        self.assertEqual(sorted(path.name for path in (PREFIX / "bin").iterdir()), TOOLS)
        for tool in TOOLS:
            self.assertIn("usage: ", self.succeeds(tool, "--help"))
            self.assertIn("(Limpid) 0.", self.succeeds(tool, "--version"))
            page = run("man", "--warnings", "-l", PREFIX / f"share/man/man1/{tool}.1")
            self.assertEqual(page.stderr, "")
            self.assertIn("SYNOPSIS", page.stdout)

    def test_cmake(self):
        folder = SCRATCH / "cmake"
        self.succeeds("cmake", "-S", PROJECT, "-B", folder, f"-DMPI_HOME={PREFIX}")
        self.succeeds("cmake", "--build", folder)
        self.all_use_limpid(folder)

    def test_meson(self):
        folder = SCRATCH / "meson"
        self.succeeds("meson", "setup", folder, PROJECT)
        self.succeeds("ninja", "-C", folder)
        self.all_use_limpid(folder)

    def test_pkg_config_for_fortran(self):
        path = {"PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig"}
        flags = self.succeeds("pkg-config", "--cflags", "--libs", "limpid-fortran", env=path)
        program = compile_program(
            Path(PROJECT, "version.f90"), *shlex.split(flags), compiler="gfortran"
        )
        self.assertIn("Limpid", self.succeeds(program))
