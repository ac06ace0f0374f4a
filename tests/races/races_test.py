"""mpiexec --races: each finding has both accesses, and the twins are silent."""

import re
import shutil
from pathlib import Path

from tests.checker.cases import cases_in
from tests.harness import PREFIX, SCRATCH, compile_program, line_of, run
from tests.reports import ReportCase, checked, lines_of

FOLDER = Path("tests/races/programs")
FLAVOURS = ("created", "dynamic", "allocated", "shared")
OPENMP = [
    "thread-race warning master all",
    "thread-race warning task sibling",
    "thread-race warning section next",
    "rma-load-race warning put target",
]


class RaceCase(ReportCase):
    def assert_races(self, name, expected, *flags, compiler="mpicc", ranks=2, **options):
        """Each that is `expected` is a kind, a severity, and the marks of its lines."""
        source = FOLDER / name
        program = compile_program(source, "-I.", *flags, compiler=compiler)
        self.assert_clean(checked("--races", "-n", ranks, program, **options))
        job = checked("--races", "-n", ranks, program, "bug", **options)
        marks = re.findall(r"(?://|!) \[(\w+)\]", source.read_text())
        by_line = {line_of(source, f" [{mark}]"): mark for mark in marks}
        found = {
            (one["kind"], one["severity"], *sorted(map(by_line.get, lines_of(one) & set(by_line))))
            for one in job.findings
        }
        wanted = {(*words[:2], *sorted(words[2:])) for words in map(str.split, expected)}
        self.assertEqual(found, wanted, job.stderr)
        return job


class Races(RaceCase):
    def test_loads_and_stores(self):
        expected = [f"buffer-changed error send {mark}" for mark in ("equal", "memset", "memcpy")]
        expected += [f"rma-load-race error load put {flavour}" for flavour in FLAVOURS]
        expected += [f"rma-store-race error store get {flavour}" for flavour in FLAVOURS]
        expected += [
            "pending-buffer-access error text strlen",
            "pending-buffer-access error cells element",
            "rma-load-race error sum forward",
            "rma-load-race warning first look",
            "rma-store-race error second clear",
            "shared-window-race warning give take",
            "shared-window-race error own clash",
        ]
        job = self.assert_races("accesses.c", expected, "-fno-builtin")
        self.assertRegex(job.stderr, r"loaded +at accesses.c:\d+ on ranks 0-1  strlen\n")

    def test_correct_programs_have_no_error(self):
        for case in cases_in("correct"):
            with self.subTest(case.name):
                job = checked("--races", *case.launcher_flags(), case.program)
                self.assertEqual((job.returncode, job.report["errors"]), (0, 0), job.stderr)

    def test_threads_of_cxx(self):
        ways = ("atomic", "future", "semaphore", "barrier", "mutex")
        expected = [f"thread-race warning fill send {way}" for way in ways]
        for level in ("-O0", "-O2"):
            flags = ["-std=c++20", level, "-fno-optimize-sibling-calls"]
            self.assert_races("threads.cc", expected, *flags, compiler="mpicxx", ranks=1)

    def test_openmp(self):
        self.assert_races("openmp.c", OPENMP, "-fopenmp")

    def test_fortran(self):
        expected = ["buffer-changed error send assign", "thread-race warning sum copy"]
        self.assert_races("arrays.f90", expected, "-fopenmp", compiler="mpifort", ranks=1)


class OtherModes(ReportCase):
    SOURCE = FOLDER / "steps.c"

    def test_a_breakpoint_names_the_store_where_the_kernel_allows_but_never_under_valgrind(self):
        program = compile_program(self.SOURCE, "-I.")
        can_break = run(compile_program(FOLDER / "can_break.c", compiler="gcc")).returncode == 0
        self.assert_clean(checked("--check", "-n", 2, program))
        for mode, is_named in [("--check", can_break), ("--memcheck", False), ("--races", True)]:
            job = checked(mode, "-n", 2, program, "bug")
            self.assert_findings(job, "buffer-changed", self.SOURCE, "send")
            self.assertEqual(line_of(self.SOURCE, "[store]") in job.stderr, is_named, job.stderr)
            self.assertEqual("--races names the store" in job.stderr, mode != "--races")

    def test_a_job_script_and_a_valgrindrc_change_nothing_but_a_lost_tool_does_not_pass(self):
        program = compile_program(self.SOURCE, "-I.")
        (folder := SCRATCH / "job").mkdir()
        (folder / ".valgrindrc").write_text("--leak-check=full\n")
        job = checked("--races", "sh", "-c", f"mkdir -p out; nice {program} bug", cwd=folder)
        self.assert_findings(job, "buffer-changed", self.SOURCE, "send store")
        job = checked("--races", "env", "-u", "LD_PRELOAD", program)
        self.assertEqual([finding["kind"] for finding in job.findings], ["unchecked-rank"])

    def test_refusals_name_the_cure(self):
        self.fails(["--races", "--memcheck", "true"], 2, "run the job once with each")
        copy = shutil.copytree(PREFIX, SCRATCH / "copy", symlinks=True)
        for version, cure in [("3.1.4\n", "for Valgrind 3.1.4, but"), ("", "apt install valgrind")]:
            (copy / "lib/limpid/valgrind/version").write_text(version)
            job = run(copy / "bin/mpiexec", "--races", "echo", "started")
            self.assertEqual((job.returncode, job.stdout), (127, ""))
            self.assertIn(cure, job.stderr)
