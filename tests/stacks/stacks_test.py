"""A finding names the guilty line behind wrappers, libraries and recursions."""

import shutil
from pathlib import Path

from tests.harness import SCRATCH, compile_program, line_of, run
from tests.reports import FIRST_SCREEN, ReportCase, checked, lines_of

FOLDER = Path("tests/stacks/programs")
SOURCE = FOLDER / "layers.c"
LAYERS = compile_program(SOURCE, "-I.", "-pthread")
OPTIMIZED = compile_program(SOURCE, "-I.", "-pthread", "-O2", "-fno-optimize-sibling-calls")
BOTH_MODES = ("--check", "--memcheck")


class Wrappers(ReportCase):
    def assert_found(self, mode, scenario, kind, *marks, program=LAYERS, ranks=2, **more):
        self.assert_clean(checked(mode, "-n", ranks, program, scenario))
        job = checked(mode, "-n", ranks, program, scenario, "bug")
        self.assert_findings(job, kind, SOURCE, *marks, **more)
        return job

    def test_each_step_has_its_callers(self):
        for scenario, kind, marks, severity in [
            ("changed", "buffer-changed", ["post_a", "post_b"], "error"),
            ("mismatch", "type-mismatch", ["give take"], "error"),
            ("deadlock", "deadlock", ["manager worker"], "error"),
            ("race", "rma-race", ["slot_a slot_b"], "error"),
            ("leaks", "unfreed-handle", ["leak_a", "leak_b"], "warning"),
        ]:
            with self.subTest(scenario):
                job = self.assert_found("--check", scenario, kind, *marks, severity=severity)
                self.assertEqual(job.stderr.count(f"[{kind}]"), 1, job.stderr)
                self.assertNotIn(line_of(SOURCE, "[give_well]"), job.stderr)
                job = checked("--memcheck", "-n", 2, OPTIMIZED, scenario, "bug")
                self.assert_findings(job, kind, SOURCE, *marks, severity=severity)

    def test_valgrind_does_not_merge_the_checks_of_different_callers(self):
        self.assert_found(
            "--memcheck", "small", "bad-buffer", "small_a block_a", "small_b block_b", ranks=1
        )
        self.assert_found("--memcheck", "tags", "undefined-argument", "tag_a", "tag_b", ranks=1)

    def test_no_innocent_call_is_named(self):
        for scenario, kind, marks, innocent in [
            ("neighbours", "pending-buffer-access", "early second", "[innocent]"),
            ("unset", "undefined-value", "branch arrival source", "[unused_source]"),
        ]:
            job = self.assert_found("--memcheck", scenario, kind, marks, ranks=1)
            self.assertNotIn(line_of(SOURCE, innocent), lines_of(job.findings[0]))

    def test_recursion_does_not_multiply_findings_nor_a_dispatcher_merge_them(self):
        for program in (LAYERS, OPTIMIZED):
            for scenario, marks in [
                ("recursions", ["tree", "mutual"]),
                ("callbacks", ["inner_a", "inner_b"]),
                ("frames", ["variable_a", "variable_b", "raise", "thread"]),
            ]:
                with self.subTest(scenario):
                    job = self.assert_found(
                        "--check",
                        scenario,
                        "unfreed-handle",
                        *marks,
                        program=program,
                        are_shown=False,  # Inner frames already tell them apart.
                        severity="warning",
                    )
                    self.assertLess(job.stderr.count("\n"), FIRST_SCREEN)

    def test_odd_frames_are_walked_without_a_report_of_valgrinds(self):
        job = checked("--memcheck", OPTIMIZED, "frames", "bug")
        self.assertEqual([finding["kind"] for finding in job.findings], ["unfreed-handle"] * 4)

    def test_a_rule_can_match_any_frame_but_an_old_one_only_the_first(self):
        rules = SCRATCH / "rules"
        line = line_of(SOURCE, "[post_a]")
        for rule, left in [
            (f"* file={line}", 1),
            ("buffer-changed function=Chang*", 0),
            ("buffer-changed Module = layers", 0),
            ("buffer-changed function=Leaks", 2),
            (f"buffer-changed {line}", 2),
        ]:
            rules.write_text(rule)
            job = checked("--check", "--ignore", rules, LAYERS, "changed", "bug")
            self.assertEqual((len(job.findings), job.report["ignored"]), (left, 2 - left), rule)
            self.assertEqual(
                job.report["unused_ignore_rules"], [f"{rules}:1: {rule}"] * (left == 2)
            )


class Languages(ReportCase):
    def functions(self, job):
        return [frame["function"] for frame in job.findings[0]["steps"][0]["frames"]]

    def test_inlined_templates(self):
        source = FOLDER / "inlined.cc"
        for flags in (["-O2"], ["-O2", "-gdwarf-4", "-gsplit-dwarf"]):
            program = compile_program(source, *flags, compiler="mpicxx")
            self.assert_clean(checked("--check", program))
            job = checked("--check", program, "bug")
            self.assert_findings(job, "buffer-changed", source, "ids", "masses")
            self.assertRegex(self.functions(job)[0], r"^grid::Halo<int>::Post\(")
            self.assertIn("called from grid::Exchange (inlined.cc:", job.stderr)

    def test_fortran(self):
        source = FOLDER / "modules.f90"
        program = compile_program(source, "-J", SCRATCH, compiler="mpifort")
        self.assert_clean(checked("--check", program))
        job = checked("--check", program, "bug")
        self.assert_findings(job, "buffer-changed", source, "north", "south")
        self.assertEqual(self.functions(job), ["messages::start_send", "weather"])
        self.assert_findings(checked("--check", program, "crash", "now"), "crash", source, "crash")


class Libraries(ReportCase):
    def plugin(self, name, *flags):
        source = shutil.copy(FOLDER / "plugin.c", SCRATCH / f"{name}.c")
        return shutil.move(
            compile_program(source, "-shared", "-fPIC", *flags), SCRATCH / f"{name}.so"
        )

    def load(self, *plugins, mode="--check", flags=()):
        paths = [f"./{plugin.name}" for plugin in plugins]
        return checked(mode, *flags, LAYERS, "plugins", "bug", *paths, cwd=SCRATCH)

    def files(self, job):
        return [Path(f["steps"][0]["frames"][0].get("file", "none")).name for f in job.findings]

    def test_unloaded_plugins_at_one_address_keep_their_own_lines(self):
        plugins = self.plugin("ocean"), self.plugin("cloud")
        for mode in BOTH_MODES:
            self.assertEqual(self.files(self.load(*plugins, mode=mode)), ["ocean.c", "cloud.c"])

    def test_frames_without_source_are_folded(self):
        job = self.load(self.plugin("bare", "-O2", "-g0"))
        self.assertRegex(job.stderr, rf"created +at {line_of(SOURCE, '[host]')} on rank 0")
        self.assertIn("through RunPlugin (bare.so) and 1 more frame\n", job.stderr)
        self.assertEqual(job.findings[0]["steps"][0]["frames"][0]["function"], "MakeType")

    def test_a_debug_file_is_found_unless_it_is_of_another_build(self):
        plugin, debug = self.plugin("split"), SCRATCH / "split.debug"
        run("objcopy", "--only-keep-debug", plugin, debug, check=True)
        run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", plugin, check=True)
        self.assertEqual(self.files(self.load(plugin)), ["split.c"])
        (SCRATCH / ".debug").mkdir()
        debug = debug.rename(SCRATCH / ".debug/split.debug")
        self.assertEqual(self.files(self.load(plugin)), ["split.c"])
        (SCRATCH / "old.ignore").write_text("unfreed-handle split.so")
        self.assert_clean(self.load(plugin, flags=["--ignore", "old.ignore"]))
        run("objcopy", "--only-keep-debug", self.plugin("other"), debug, check=True)
        self.assertEqual(self.files(self.load(plugin)), ["none"])

    def test_the_systems_debug_files_are_found_by_build_id(self):
        job = checked("--check", LAYERS, "frames", "bug")  # Valgrind depends on those of libc.
        frames = [frame for f in job.findings for frame in f["steps"][0]["frames"]]
        (start,) = [frame for frame in frames if frame["function"] == "start_thread"]
        self.assertEqual((Path(start["file"]).name, start["own"]), ("pthread_create.c", False))
