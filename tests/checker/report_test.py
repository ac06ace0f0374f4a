"""The merged report: its forms, the exit status, and ignoring."""

import json
import shutil
import signal
import subprocess
import time
import unittest
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

from tests.checker.cases import Case
from tests.harness import PREFIX, SCRATCH, compile_program, environment, mpiexec

LOAD = compile_program("tests/checker/load.c")


def bug(name):
    return Case(Path(f"tests/checker/bugs/{name}.c"))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(path.read_text(errors="replace"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes).get("class")))

    def handle_data(self, data):
        self.text += data


class Text(unittest.TestCase):
    def test_findings_are_merged_folded_and_quoted(self):
        case = bug("read_pending_receive")
        job = mpiexec("--memcheck", "-n", 2, case.program, "bug")
        self.assertEqual(job.stderr.count("error:"), 1)
        self.assertIn(f"at {case.line('post')} on ranks 0-1  MPI_Irecv", job.stderr)
        self.assertIn("| if (bug) USE(data[1]);", job.stderr)
        self.assertNotIn("limpid::", job.stderr)
        self.assertTrue(job.stderr.endswith("limpid: 1 error and 0 warnings on 2 ranks\n"))
        self.assertEqual(job.returncode, 1)

    def test_a_clean_job_says_so(self):
        job = mpiexec("--memcheck", "-n", 2, LOAD, "messages", 1)
        self.assertEqual(job.stderr, "limpid: 0 errors and 0 warnings on 2 ranks\n")
        self.assertEqual(job.returncode, 0)

    def test_warnings_fail_only_if_asked(self):
        command = ["--check", bug("datatype_never_freed").program, "bug"]
        self.assertEqual(mpiexec(*command).returncode, 0)
        self.assertEqual(mpiexec("--fail-on-warnings", *command).returncode, 1)

    def test_options_reach_valgrind_and_programs_behind_a_shell_are_checked(self):
        command = ["sh", "-c", f"{bug('block_never_freed').program} bug"]
        self.assertIn("[leak]", mpiexec("--memcheck", *command).stderr)
        job = mpiexec("--memcheck", "--valgrind", "--show-leak-kinds=none", *command)
        self.assertEqual(job.returncode, 0)

    def test_without_lines_a_report_names_functions_and_still_joins_its_steps(self):
        for name, ranks, role in [
            ("unset_after_bcast", 4, "sent"),
            ("freed_receive_buffer", 2, "freed"),
        ]:
            program = compile_program(f"tests/checker/bugs/{name}.c", "-g0", "-I.")
            report = mpiexec("--memcheck", "-n", ranks, program, "bug").stderr
            self.assertRegex(report, rf"{role} +at Run \({name}(\+| at )0x\w+\) on rank")

    def test_helpful_lines(self):
        job = mpiexec("--memcheck", LOAD, env={"PATH": f"{PREFIX}/bin"})
        self.assertIn("--memcheck needs Valgrind", job.stderr)
        stripped = compile_program("tests/checker/load.c", "-g0")
        self.assertIn("compile with -g", mpiexec("-n", 1, "--check", stripped, "bug", 1).stderr)
        self.assertNotIn("compile with -g", mpiexec("-n", 1, "--check", LOAD, "bug", 1).stderr)
        for flags, message in [
            (["--check", "--report", "r.txt"], "ends in .json, .sarif, .html or .xml"),
            (["--check", "--report", "missing/r.json"], "cannot write the report"),
            (["--report", SCRATCH / "r.json"], "need --memcheck"),
        ]:
            job = mpiexec(*flags, "echo", "started")
            self.assertEqual((job.returncode, job.stdout), (2, ""))
            self.assertIn(message, job.stderr)

    def test_a_signal_shows_what_each_rank_waits_for(self):
        case = bug("deadlock_of_wildcards")
        command = ["mpiexec", "--check", "-n", "2", case.program, "bug"]
        command += [":", bug("deadlock_of_receives").program, "bug"]  # It never calls MPI again.
        options = {"env": environment(), "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as launcher:
            text = ""
            for _ in range(50):
                time.sleep(0.3)
                launcher.send_signal(signal.SIGQUIT)
                text = launcher.stderr.readline()
                while "rank 2" not in text:
                    text += launcher.stderr.readline()
                if text.count("has waited") == 2:
                    break
            launcher.terminate()
        self.assertIn(f"in MPI_Recv at {case.line('receive')} for a message from any rank", text)
        self.assertIn("posted receive from any rank, tag 0, 4 bytes", text)
        self.assertIn("rank 2 is not waiting in MPI", text)


class Files(unittest.TestCase):
    def test_names_and_source_stay_text(self):
        markup = '<script>alert("x")</script> & {0}'
        source = SCRATCH / "a <b> [c] 'd' & é.c"
        shutil.copy("tests/checker/bugs/deadlock_of_receives.c", source)
        source.write_bytes(source.read_bytes().replace(b"[receive]", markup.encode() + b" \xff"))
        reports = [SCRATCH / f"report.{form}" for form in ("json", "sarif", "html")]
        flags = [word for report in reports for word in ("--report", report)]
        flags += ["--source-root", SCRATCH]
        mpiexec("--check", *flags, "-n", 3, compile_program(source, "-I."), "bug")

        report = json.loads(reports[0].read_text())
        (finding,) = report["findings"]
        frame = finding["steps"][0]["frames"][0]
        self.assertEqual((report["schema_version"], frame["file"]), (1, str(source)))
        self.assertIn(markup, frame["source"])
        self.assertEqual(finding["waits_for"], [[0, 1], [1, 0]])

        (result,) = json.loads(reports[1].read_text())["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(unquote(place["artifactLocation"]["uri"]), source.name)
        self.assertEqual(
            (result["ruleId"], place["region"]["startLine"]), ("deadlock", frame["line"])
        )

        page = Page(reports[2])
        self.assertIn(markup, page.text)
        self.assertIn(source.name, page.text)
        self.assertEqual(page.tags.count(("script", None)), 1)  # The page's own.
        self.assertEqual(page.tags.count(("path", "edge")), 2)


class Ignoring(unittest.TestCase):
    def run_with(self, rules):
        path = SCRATCH / "limpid.ignore"
        path.write_text(rules)
        return mpiexec("-n", 1, "--check", "--ignore", path, self.case.program, "bug")

    def test_by_kind_and_location(self):
        self.case = bug("aliased_reduction")
        line = self.case.line("call")
        for rules, status in [
            (f"# Harmless.\r\nbuffer-alias {line}\r\n", 0),
            ("buffer-* bugs/aliased_*.c", 0),
            (f"buffer-overlap {line}", 1),
            (f"buffer-alias {line}0", 1),
            ("buffer-alias reduction.c", 1),
        ]:
            with self.subTest(rules):
                self.assertEqual(self.run_with(rules).returncode, status)
        self.assertIn("ignore:2: unknown kind 'race'", self.run_with("\nrace a.c").stderr)
