"""Checking a test suite: flags from the environment, merged reports, baselines, CI's formats."""

import json
import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from tests.harness import SCRATCH, compile_program, mpiexec, run
from tests.reports import REPORT, ReportCase, checked

SOURCE = Path("tests/verdict/programs/faulty.c")
FAULTY = compile_program(SOURCE, "-I.")
BUGGY = ["-n", 2, FAULTY, "shared-window", "bug"]
# Written by the first release for tests/checker/bugs/, with their paths made relative.
RELEASED = Path("tests/verdict/released/changed_buffer.json")


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


class Flags(ReportCase):
    def test_they_come_from_the_environment_and_keep_jobs_apart(self):
        folder = new_folder() / "my $reports"
        folder.mkdir()
        flags = f"--check\r\n  --report '{folder}/%e-%q{{CASE}}-%p-100%.json'"
        for _ in range(2):
            job = mpiexec(*BUGGY, env={"LIMPID_MPIEXEC_FLAGS": flags, "CASE": "a"})
            self.assertEqual(job.returncode, 1)
        self.assertEqual(len(list(folder.glob("faulty-a-[0-9]*-100%.json"))), 2)
        merged = run("limpid-report", folder)
        self.assertIn("1 error and 0 warnings in 2 jobs", merged.stdout)
        for flags, message in [
            ("--chek", "in LIMPID_MPIEXEC_FLAGS: unknown option '--chek'"),
            ("--check ./app", "'./app' is no option"),
            ("--report 'a.json", "a quote is not closed"),
            ("--check --report %q{NOTHING}.json", "the variable NOTHING, which is not set"),
        ]:
            self.fails(["true"], 2, message, env={"LIMPID_MPIEXEC_FLAGS": flags})

    def test_a_report_may_be_a_link(self):
        link, target = new_folder() / "link.json", new_folder() / "target.json"
        target.write_text("old")
        link.symlink_to(target)
        mpiexec("--check", "--report", link, *BUGGY)
        self.assertTrue(link.is_symlink())
        self.assertEqual(json.loads(target.read_text())["errors"], 1)


class Forms(ReportCase):
    def test_json_converts_to_each_form_and_back(self):
        folder = new_folder()
        original = checked("--check", *BUGGY).report
        outputs = [
            word for form in ("json", "sarif", "xml") for word in ("-o", folder / f"r.{form}")
        ]
        self.assertEqual(run("limpid-report", *outputs, "--source-root", ".", REPORT).returncode, 1)
        self.assertEqual(json.loads((folder / "r.json").read_text()), original)

        (sarif,) = json.loads((folder / "r.sarif").read_text())["runs"]
        (result,), (rule,) = sarif["results"], sarif["tool"]["driver"]["rules"]
        place = result["locations"][0]["physicalLocation"]["artifactLocation"]
        self.assertEqual(place, {"uri": str(SOURCE), "uriBaseId": "%SRCROOT%"})
        fingerprint = original["findings"][0]["fingerprint"]
        self.assertEqual(
            result["partialFingerprints"]["primaryLocationLineHash"], f"{fingerprint}:1"
        )
        self.assertIn("For example", rule["help"]["text"])
        self.assertEqual(len(result["stacks"][0]["frames"]), 3)

        (suite,) = ElementTree.parse(folder / "r.xml").getroot()
        counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
        self.assertEqual(counts, ["3", "1", "0", "1"])
        self.assertIn("RaceInSharedWindow (faulty.c:", suite.find("testcase/failure").text)

    def test_one_status_stands_for_all_jobs(self):
        clean, failed = new_folder() / "clean.json", new_folder() / "failed.json"
        mpiexec("--check", "--report", clean, "-n", 1, FAULTY, "early-read")
        mpiexec("--check", "--report", failed, "-n", 1, "false")
        self.assertEqual(run("limpid-report", clean, clean).returncode, 0)
        merged = run("limpid-report", clean, failed)
        self.assertEqual(merged.returncode, 1)
        self.assertIn("limpid: false: it ended with status 1", merged.stdout)

    def test_a_released_report_opens_whole(self):
        def assert_within(old, new):
            if isinstance(old, dict):
                for name, value in old.items():
                    assert_within(value, new[name])
            elif isinstance(old, list):
                for pair in zip(old, new, strict=True):
                    assert_within(*pair)
            else:
                self.assertEqual(old, new)

        for name in ("changed_buffer", "deadlock", "undefined_value"):
            path = RELEASED.with_stem(name)
            self.assertEqual(run("limpid-report", "-o", REPORT, path).returncode, 1)
            assert_within(json.loads(path.read_text()), json.loads(REPORT.read_text()))

    def test_bad_reports_and_baselines_are_refused_by_name(self):
        text, bad = RELEASED.read_text(), new_folder() / "bad.json"
        for contents, message in [
            (" \r\n", "is empty"),
            (text[:-40], "is damaged"),
            (text.replace('"steps"', '"stages"'), "key 'steps' not found"),
            (text.replace('"error"', '"fatal"'), "the severity 'fatal'"),
            (text.replace('"schema_version": 1', '"schema_version": 2'), "use the newer Limpid"),
            ('{"runs": []}', "it has no schema_version"),
            ("[" * 100_000 + "]" * 100_000, "it has no schema_version"),
        ]:
            bad.write_text(contents)
            for command in (
                ["limpid-report", bad],
                ["mpiexec", "--check", "--baseline", bad, "echo"],
            ):
                job = run(*command)
                self.assertEqual((job.returncode, job.stdout), (2, ""), job.stderr)
                self.assertRegex(job.stderr, f"{bad}.*{message}")
        self.assertIn("has no report", run("limpid-report", new_folder()).stderr)
        bad.write_text("\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(run("limpid-report", bad).stdout, run("limpid-report", RELEASED).stdout)


class Baselines(ReportCase):
    def test_a_released_report_is_one(self):
        program = compile_program("tests/checker/bugs/changed_send_buffer.c", "-I.")
        job = checked("--check", "--baseline", RELEASED, "-n", 2, program, "bug")
        self.assert_clean(job)
        self.assertEqual(len(job.report["baseline_findings"]), 1)

    def ctest(self, edit):
        """The example in a folder of its own, as its README runs it."""
        project = shutil.copytree("examples/ctest", new_folder() / "project")
        source = project / "ring.c"
        source.write_text(edit(source.read_text()))
        job = run("sh", "check.sh", cwd=project, timeout=300)
        return job, json.loads((project / "build/limpid.json").read_text())

    def test_the_example_passes_with_its_old_finding_though_lines_have_moved(self):
        job, report = self.ctest(
            lambda text: "\n\n" + text.replace("  ", "\t").replace("\n", "\r\n")
        )
        self.assertEqual(job.returncode, 0, job.stdout + job.stderr)
        self.assertIn("0 errors and 0 warnings in 3 jobs, 1 in the baseline", job.stdout)
        self.assertEqual(report["unused_baseline_entries"], [])

    def test_a_new_bug_fails_it_and_a_mended_one_is_listed(self):
        def edit(text):
            return text.replace("MPI_UNSIGNED", "MPI_INT").replace("MPI_IN_PLACE", "&total")

        job, report = self.ctest(edit)
        self.assertEqual(job.returncode, 1, job.stdout + job.stderr)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["buffer-alias"])
        self.assertIn("unused baseline entry: type-mismatch at ring.c:", job.stdout)
