"""Runs checked jobs, and reads their reports."""

import json
from pathlib import Path

from tests.harness import SCRATCH, JobCase, line_of, mpiexec

REPORT = SCRATCH / "report.json"
FIRST_SCREEN = 24


def checked(*arguments, **options):
    """The job, by default of one rank, with its `report` and `findings`."""
    REPORT.unlink(missing_ok=True)
    ranks = () if "-n" in arguments else ("-n", 1)
    job = mpiexec("--report", REPORT, *ranks, *arguments, **options)
    job.report = json.loads(REPORT.read_text())
    job.findings = job.report["findings"]
    return job


def lines_of(finding):
    """ "file.c:12" for every frame of every step."""
    frames = [frame for step in finding["steps"] for frame in step["frames"] if "file" in frame]
    return {f"{Path(frame['file']).name}:{frame['line']}" for frame in frames}


class ReportCase(JobCase):
    def assert_clean(self, job):
        self.assertEqual((job.returncode, job.findings), (0, []), job.stderr)

    def assert_findings(self, job, kind, source, *marks, severity="error", are_shown=True):
        """One finding for each of `marks`, which names the lines with those marks, and no others.

        A mark is "a" for the line with "[a]", or "a b" for two lines.
        """
        found = [(finding["kind"], finding["severity"]) for finding in job.findings]
        self.assertEqual(found, [(kind, severity)] * len(marks), job.stderr)
        self.assertEqual(job.returncode != 0, severity == "error", job.stderr)
        wanted = [{line_of(source, f"[{mark}]") for mark in each.split()} for each in marks]
        named = [lines_of(finding) & set().union(*wanted) for finding in job.findings]
        self.assertCountEqual(named, wanted, job.stderr)
        for line in set().union(*wanted) if are_shown else ():
            self.assertRegex(job.stderr, rf"{line}\b")
