"""Correct programs get their data and no error."""

from tests.harness import SCRATCH, compile_program, mpiexec, run
from tests.reports import ReportCase, checked

SOURCE = "tests/verdict/programs/innocent.c"
INNOCENT = compile_program(SOURCE, "-I.", "-pthread", "-Wl,-rpath,$ORIGIN/lib")


class Silence(ReportCase):
    def test_large_frames_coroutines_protected_pages_and_overlapping_windows(self):
        self.prints(mpiexec("-n", 2, INNOCENT, "silent"), "")
        for mode in ("--check", "--memcheck"):
            job = checked(mode, "-n", 2, INNOCENT, "silent")
            self.assert_clean(job)
        self.assertIn("not checked: accesses to a pending buffer, after its pages", job.stderr)

    def test_a_window_that_is_protected_between_its_epochs(self):
        program = compile_program("tests/verdict/programs/protected_window.c", "-I.")
        self.assert_clean(checked("--check", "-n", 2, program))

    def test_coroutines_whose_stacks_lie_in_a_frame(self):
        self.assert_clean(checked("--check", "-n", 2, INNOCENT, "coroutines"))

    def test_stack_limits(self):
        for limit, words in [
            (64 << 20, ["--memcheck", INNOCENT, "huge-frame"]),
            ("unlimited", ["--memcheck", INNOCENT, "huge-frame"]),
            (256 << 10, ["-n", 2, INNOCENT, "border"]),
            (256 << 10, ["--check", "-n", 3, INNOCENT, "atomic"]),
        ]:
            job = run("prlimit", f"--stack={limit}:", "mpiexec", *words)
            self.assertEqual(job.returncode, 0, job.stderr)

    def test_communicators_leave_the_program_some_mappings(self):
        self.prints(mpiexec("-n", 2, INNOCENT, "communicators"), "")

    def test_padding_may_cross_the_border_of_valgrind(self):
        self.assert_clean(checked("--memcheck-ranks", 1, "-n", 3, INNOCENT, "border"))


class Doubts(ReportCase):
    def test_an_order_outside_mpi_excuses_a_race(self):
        for scenario in ("atomic", "file"):
            job = checked("--check", "-n", 3, INNOCENT, scenario, cwd=SCRATCH)
            self.assert_findings(job, "rma-race", SOURCE, "store", severity="warning")

    def test_a_vector_load_and_padding_are_warnings_but_their_twins_errors(self):
        for scenario, kind, harmless, guilty in [
            ("vector", "pending-buffer-access", "vector", "element"),
            ("padding", "undefined-argument", "write", "write"),
        ]:
            job = checked("--memcheck", INNOCENT, scenario, cwd=SCRATCH)
            self.assert_findings(job, kind, SOURCE, harmless, severity="warning")
            job = checked("--memcheck", INNOCENT, scenario, "bug", cwd=SCRATCH)
            self.assert_findings(job, kind, SOURCE, guilty)

    def library(self, name, text, *flags):
        source, folder = SCRATCH / f"{name}.c", INNOCENT.parent / "lib"
        source.write_text("#include <stdlib.h>\n" + text)
        folder.mkdir(exist_ok=True)
        command = ["gcc", "-shared", "-fPIC", source, "-o", folder / f"lib{name}.so", f"-L{folder}"]
        run(*command, *flags, check=True)

    def test_an_rpath_of_origin_is_silent_and_a_strangers_leak_a_warning(self):
        plugin = "int Base(void); int Answer(void) { return Base() + 1; }"
        self.library("base", "int Base(void) { return 41; }")
        self.library("plugin", plugin, "-lbase", "-Wl,-rpath,$ORIGIN")
        self.assert_clean(checked("--memcheck", INNOCENT, "plugin"))
        for flags, severity in [([], "warning"), (["-g"], "error")]:
            self.library("base", "int Base(void) { return 40 + !!malloc(9); }", *flags)
            job = checked("--memcheck", INNOCENT, "plugin")
            self.assert_findings(job, "leak", SOURCE, "plugin", severity=severity)
