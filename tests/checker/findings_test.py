"""Each kind of finding, in the merged report: its kind, ranks and lines, and its twin's silence."""

import json
import re
import unittest
from pathlib import Path

from tests.checker.cases import Case, cases_in
from tests.harness import SCRATCH, mpiexec

REPORT = SCRATCH / "report.json"


def checked(mode, case, *arguments, **options):
    flags = [mode, "--report", REPORT, *case.launcher_flags()]
    job = mpiexec(*flags, case.program, *arguments, **options)
    return job, json.loads(REPORT.read_text())["findings"]


def places(finding):
    frames = [step["frames"][0] for step in finding["steps"] if step["frames"]]
    return {f"{Path(frame['file']).name}:{frame['line']}" for frame in frames}


class FindingCase(unittest.TestCase):
    def assert_found(self, mode, case, **options):
        job, findings = checked(mode, case, **options)
        self.assertEqual((job.returncode, findings), (0, []), job.stderr)
        job, findings = checked(mode, case, "bug", **options)
        kind, ranks, *marks = case.flags("finding")
        self.assertEqual([finding["kind"] for finding in findings], [kind], job.stderr)
        severity = findings[0]["severity"]
        self.assertIn(severity, case.flags("severity") or ["error"], job.stderr)
        self.assertEqual(findings[0]["ranks"], json.loads(f"[{ranks}]"), job.stderr)
        self.assertLessEqual(set(map(case.line, marks)), places(findings[0]), job.stderr)
        self.assertEqual(job.returncode != 0, severity == "error", job.stderr)
        for text in case.directives("says"):
            self.assertIn(text, job.stderr)


class Findings(FindingCase):
    def test_without_valgrind(self):
        for case in cases_in("bugs"):
            if not case.flags("needs"):
                with self.subTest(case.name):
                    self.assert_found("--check", case)

    def test_each_kind_has_a_case_and_a_place_in_the_manual(self):
        sources = [path.read_text() for path in Path("tests/checker/bugs").glob("*.c")]
        tested = {re.search(r"// finding: (\S+)", source)[1] for source in sources}
        # No program alone causes these. See tests/verdict and tests/fragments.
        tested |= {"timeout", "unchecked-rank", "fragment-leak"}
        tested |= {"thread-race", "rma-load-race", "shared-window-race"}  # See tests/races.
        for path in Path("tests/rules/programs").iterdir():
            tested |= set(re.findall(r"\[([a-z-]+) (?:error|warning)\]", path.read_text()))
        tested |= {"polling-hang", "order-dependent"}  # See the tests beside those.
        manual = Path("docs/findings.md").read_text()
        self.assertEqual(set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE)), tested)
        ignore = SCRATCH / "all.ignore"
        ignore.write_text("".join(f"{kind} *\n" for kind in tested))
        self.assertEqual(mpiexec("--check", "--ignore", ignore, "true").returncode, 0)


class MemcheckFindings(FindingCase):
    def test_the_cases_that_need_valgrind(self):
        for case in cases_in("bugs"):
            if case.flags("needs"):
                with self.subTest(case.name):
                    self.assert_found("--memcheck", case)


class OtherFindingsUnderMemcheck(FindingCase):
    def test_the_first_case_of_each_kind(self):
        cases = [case for case in cases_in("bugs") if not case.flags("needs")]
        for case in {case.flags("finding")[0]: case for case in reversed(cases)}.values():
            with self.subTest(case.name):
                self.assert_found("--memcheck", case)


class AddressSanitizer(FindingCase):
    FLAG = "-fsanitize=address"
    OPTIONS = {"env": {"ASAN_OPTIONS": "detect_leaks=0"}}  # Leaks are Valgrind's tests' matter.

    def case(self, name):
        return Case(Path(f"tests/checker/bugs/{name}.c"), self.FLAG)

    def test_correct_programs_are_silent(self):
        for case in cases_in("correct", self.FLAG):
            with self.subTest(case.name):
                job, findings = checked("--check", case, **self.OPTIONS)
                errors = [finding for finding in findings if finding["severity"] == "error"]
                self.assertEqual((job.returncode, errors), (0, []), job.stderr)

    def test_pending_buffers_are_poisoned(self):
        for name, mark, report in [
            ("read_pending_receive", "use", "use-after-poison"),
            ("send_count_too_large", "call", "heap-buffer-overflow"),
        ]:
            with self.subTest(name):
                case = self.case(name)
                self.assertEqual(checked("--check", case, **self.OPTIONS)[0].stderr, "")
                job, _ = checked("--check", case, "bug", **self.OPTIONS)
                self.assertNotEqual(job.returncode, 0)
                self.assertIn(report, job.stderr)
                self.assertIn(case.line(mark), job.stderr)

    def test_a_freed_buffer_is_found(self):
        self.assert_found("--check", self.case("freed_receive_buffer"), **self.OPTIONS)
