"""Run-time parameters, from each source to the ranks and to limpid-info."""

import re
import unittest
from pathlib import Path

from tests.harness import SCRATCH, compile_program, mpiexec, run

SCENARIO = compile_program("tests/tools/programs/scenario.c")


def engine(*flags, **options):
    return mpiexec(*flags, "-n", 2, SCENARIO, "engine", **options).stdout.strip()


def parameter_file(content):
    path = SCRATCH / "tuned.conf"
    path.write_bytes(content)
    return path


class Parameters(unittest.TestCase):
    def test_each_build_has_its_default_engine(self):
        self.assertEqual([engine(), engine("--check")], ["direct", "frag"])
        self.assertEqual(engine("--check", "--mca", "osc", "direct"), "direct")

    def test_later_sources_win(self):
        tune = ["--tune", parameter_file(b"osc = frag\n")]
        direct = {"LIMPID_MCA_osc": "direct"}
        self.assertEqual(engine(*tune), "frag")
        self.assertEqual(engine(*tune, env=direct), "direct")
        self.assertEqual(engine(*tune, "--mca", "osc", "frag", env=direct), "frag")

    def test_the_file_in_the_home_folder_reaches_a_program_started_alone(self):
        folder = SCRATCH / "home" / ".limpid"
        folder.mkdir(parents=True)
        (folder / "mca-params.conf").write_text("osc=frag")
        job = run(SCENARIO, "engine", env={"HOME": str(folder.parent)})
        self.assertEqual(job.stdout, "frag\n")

    def test_files_as_people_write_them(self):
        content = b'\xef\xbb\xbf# engines\r\n\r\n  OSC\t=  "Frag"  # why\r\nbtl = self, vader'
        self.assertEqual(engine("--tune", parameter_file(content)), "frag")

    def test_mistakes_are_named(self):
        bad_line = parameter_file(b"osc = frag\nosc direct\n")
        for flags, message in [
            (["--mca", "btl_sm_eager_limt", "1"], "the nearest is 'btl_sm_eager_limit'"),
            (["--mca", "osc", "frog"], "must be one of auto,frag,direct"),
            (["--mca", "btl_sm_eager_limit", "1g"], "a number from 0 to 8192"),
            (["--mca", "btl", "^sm,tcp,verbs"], "btl must include sm"),
            (["--tune", bad_line], "tuned.conf:2: expected NAME = VALUE"),
            (["--tune", "missing.conf"], "missing.conf: No such file"),
            (["-x", "LIMPID_MCA_oscc=frag"], "the nearest is 'osc'"),
        ]:
            with self.subTest(flags):
                job = mpiexec(*flags, "-n", 2, SCENARIO)
                self.assertNotEqual(job.returncode, 0)
                self.assertIn(message, job.stderr)

    def test_info_shows_builds_values_and_sources(self):
        path = parameter_file(b"\nbtl_sm_eager_limit = 1k")
        variables = {"LIMPID_MCA_mca_base_param_files": str(path), "LIMPID_MCA_osc": "frag"}
        shown = run("limpid-info", "--mca", "btl", "self", env=variables).stdout
        for text in [
            "optimized build, without memchecker",
            "debug build, with memchecker",
            "Transports: self,sm",
            f"btl_sm_eager_limit = 1024  ({path}:2)",
            "osc = frag  (environment variable LIMPID_MCA_osc)",
            "btl = self  (command line)",
            "memchecker_strict = false  (default)",
        ]:
            self.assertIn(text, shown)

    def test_the_manual_lists_each_one(self):
        shown = re.findall(r"^  (\w+) = ", run("limpid-info").stdout, re.MULTILINE)
        manual = Path("docs/parameters.md").read_text()
        self.assertEqual(re.findall(r"^\| `([a-z_]+)` \|", manual, re.MULTILINE), shown)
