"""Nothing passes as clean that was not checked, or did not end well."""

import re
from pathlib import Path


from tests.harness import SCRATCH, compile_program, line_of, mpiexec
from tests.reports import ReportCase, checked, lines_of

SOURCE = "tests/verdict/programs/faulty.c"
FAULTY = compile_program(SOURCE, "-I.")
EARLY_READ = [FAULTY, "early-read"]


def script(text):
    path = SCRATCH / "job.sh"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Launchers(ReportCase):
    def assert_checked(self, *words, **options):
        self.assert_clean(checked("--memcheck", *words, *EARLY_READ, **options))
        job = checked("--memcheck", *words, *EARLY_READ, "bug", **options)
        self.assert_findings(job, "pending-buffer-access", SOURCE, "early")

    def test_the_program_behind_launchers_is_checked(self):
        self.assert_checked("taskset", "ffffffff", "stdbuf", "-oL", "timeout", 100, "env", "nice")

    def test_also_behind_a_launcher_of_ones_own_whose_faults_do_not_count(self):
        source = SCRATCH / "launch.c"
        source.write_text(
            "#include <stdlib.h>\n#include <unistd.h>\n"
            "int main(int count, char** words) { volatile int* unset = malloc(4);\n"
            "if (*unset == 7) sleep(1); return execv(words[1], words + 1); }"
        )
        self.assert_checked(compile_program(source, "-w", compiler="gcc"))

    def test_a_scripts_helpers_run_natively(self):
        helpers = "grep -q vgpreload /proc/self/maps /proc/$$/maps && exit 9; date | grep -q ."
        self.assert_checked(script(helpers + '; "$@"'))

    def test_a_valgrindrc_for_another_tool_changes_nothing(self):
        home = SCRATCH / "home"
        home.mkdir()
        (home / ".valgrindrc").write_text("--tool=callgrind\r\n--dump-instr=yes\r\n")
        self.assert_checked(env={"HOME": str(home)})

    def test_a_rank_must_prove_that_it_was_checked(self):
        for mode, words, cause in [
            ("--check", ["env", "-i"], "never joined the job"),
            ("--memcheck", ["env", "-i"], "never joined the job"),
            ("--check", ["true"], "never joined the job"),
            ("--memcheck", ["env", "LD_PRELOAD="], "did not run under Valgrind"),
            ("--memcheck", ["valgrind.bin", "-q", "--tool=none"], "did not run under Valgrind"),
        ]:
            with self.subTest(mode=mode, words=words):
                job = checked(mode, "-n", 2, *words, *EARLY_READ)
                (finding,) = job.findings
                self.assertEqual(
                    (job.returncode, finding["kind"], finding["ranks"]),
                    (1, "unchecked-rank", [0, 1]),
                )
                self.assertIn(cause, job.stderr)

    def test_only_the_chosen_ranks_are_under_valgrind(self):
        job = checked("--memcheck-ranks", "0,2", "-n", 3, *EARLY_READ, "bug")
        self.assertEqual([finding["ranks"] for finding in job.findings], [[0, 2]])
        self.assertEqual([item["ranks"] for item in job.report["not_checked"]], [[1]])
        self.fails(["--memcheck-ranks", "3", "-n", 3, *EARLY_READ], 2, "none of the job's 3 ranks")
        self.fails(["--memcheck-ranks", "2-1", *EARLY_READ], 2, "a list of ranks such as")


class Endings(ReportCase):
    def test_each_is_a_finding_with_its_stack(self):
        self.assert_findings(
            checked("--check", "-n", 2, FAULTY, "before-init"), "mpi-error", SOURCE, "too_soon"
        )
        for scenario, kind, mark in [
            ("after-finalize", "mpi-error", "late"),
            ("crash", "crash", "crash"),
            ("vanish", "missing-finalize", "main"),
        ]:
            with self.subTest(scenario):
                self.assert_clean(checked("--check", "-n", 2, FAULTY, scenario))
                self.assert_findings(
                    checked("--check", "-n", 2, FAULTY, scenario, "bug"), kind, SOURCE, mark
                )

    def test_a_script_does_not_hide_a_crash(self):
        job = checked("--memcheck", "-n", 2, script('"$@"; true'), FAULTY, "crash", "bug")
        self.assertEqual([finding["kind"] for finding in job.findings], ["memory-error", "crash"])
        self.assertNotEqual(job.returncode, 0)

    def test_a_deadlock_beside_ranks_that_work(self):
        job = checked("--check", "--timeout", 60, "-n", 5, FAULTY, "busy-deadlock")
        self.assert_findings(job, "deadlock", SOURCE, "stuck bystander")
        roles = {step["ranks"][0]: step["role"] for step in job.findings[0]["steps"]}
        self.assertEqual(roles, {0: "waits", 1: "waits", 4: "held up"})


class Caps(ReportCase):
    def test_races_are_found_past_the_old_caps_and_under_every_engine(self):
        for scenario, flags, marks, severity in [
            ("many-puts", ["-n", 1], "first_put last_put", "error"),
            ("shared-sync", ["-n", 2], "in_turn", "warning"),
            ("shared-window", ["-n", 2], "shared_put", "error"),
            ("two-windows", ["-n", 2], "one_window other_window", "error"),
            (
                "two-windows",
                ["-n", 2, "--mca", "osc", "direct"],
                "one_window other_window",
                "error",
            ),
        ]:
            with self.subTest(scenario):
                self.assert_clean(checked("--check", *flags, FAULTY, scenario))
                job = checked("--check", *flags, FAULTY, scenario, "bug")
                self.assert_findings(job, "rma-race", SOURCE, marks, severity=severity)

    def test_each_of_valgrinds_errors_arrives_whole(self):
        lines = ["#include <mpi.h>", "#include <stdlib.h>", "int main(void) { MPI_Init(0, 0);"]
        lines += ["volatile char* p = malloc(1);", *["p[1] = 0;"] * 1500]
        (source := SCRATCH / "many.c").write_text(
            "\n".join([*lines, "free((char*)p); MPI_Finalize(); }"])
        )
        job = checked("--memcheck", compile_program(source))
        self.assertEqual(len(job.findings), 1500)
        frames = [finding["steps"][0]["frames"][0] for finding in job.findings]
        self.assertEqual({frame["file"] for frame in frames}, {str(source)})

    def test_what_is_not_checked_is_in_every_form(self):
        files = [SCRATCH / f"caps.{form}" for form in ("sarif", "html", "xml")]
        flags = ["--check", "-n", 2, *(word for file in files for word in ("--report", file))]
        for count, phrase in [(300_000, "a window over 1 MiB"), (100_000, "a window over 4 KiB")]:
            self.assertEqual(checked(*flags, FAULTY, "window", "idle", count).stderr, "")
            job = checked(*flags, FAULTY, "window", "bug", count)
            self.assert_clean(job)
            (item,) = job.report["not_checked"]
            for text in (job.stderr, item["what"], *(file.read_text() for file in files)):
                self.assertRegex(text, rf"{phrase}.*\(MPI_Win_create at ")
        self.assertEqual(checked(*flags, FAULTY, "window", "bug", 1000).stderr, "")

    def test_a_job_too_large_for_clocks_says_so(self):
        job = checked("--check", "-n", 513, FAULTY, "window", "bug", 2)
        self.assertIn("not checked: races in a job of more than 512 ranks", job.stderr)


class Terminal(ReportCase):
    def test_no_control_character_reaches_it(self):
        source = SCRATCH / "bold\033[1m.c"
        source.write_text(Path(SOURCE).read_text())
        program = compile_program(source, "-I.")
        for words in [
            [program, "odd-name", "bug"],
            ["--check", program, "odd-name", "bug"],
            ["--check", "--timeout", 1, program, "odd-name"],
            [program, "crash", "bug"],
            [f"{program}.missing"],
        ]:
            with self.subTest(words):
                job = mpiexec("-n", 2, *words)
                self.assertIn("?[1m", job.stderr)
                self.assertEqual(re.findall("[\0-\t\v-\x1f\x7f-\x9f]", job.stderr), [])

    def test_a_timeout_has_each_stack_once(self):
        job = checked("--check", "--timeout", 1, "-n", 4, FAULTY, "long")
        (finding,) = job.findings
        self.assertEqual((job.returncode, finding["kind"]), (124, "timeout"))
        self.assertEqual(
            [(s["role"], s["ranks"]) for s in finding["steps"]],
            [("runs", [0]), ("waits", [1, 2, 3])],
        )
        self.assertLessEqual(
            {line_of(SOURCE, "[sleep]"), line_of(SOURCE, "[barrier]")}, lines_of(finding)
        )
