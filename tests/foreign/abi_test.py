"""Programs that MPICH and Open MPI have built, run unchanged."""

import json
import os
import re
from pathlib import Path

from tests.fortran import fortran_test
from tests.harness import PREFIX, SCRATCH, VALGRIND, JobCase, compile_program, line_of, mpiexec, run

CONDA = Path(os.environ["CONDA_MPICH"])
SCENARIO = "tests/tools/programs/scenario.c"


def written(name, text):
    (SCRATCH / name).write_text(text)
    return SCRATCH / name


def section(abi, name):
    text = Path(f"mpi/front/facts/{abi}.txt").read_text().split(f"[{name}]\n")[1].split("\n\n")[0]
    return {key: values for key, *values in map(str.split, text.splitlines())}


class ForeignAbi(fortran_test.PlainBindings):
    """`absent` are the constants that only a later version of the ABI has."""

    def build(self, source, *flags):
        return compile_program(source, *flags, compiler=f"mpicc.{self.abi}")

    def test_values_are_translated(self):
        for flags in ([], ["-no-pie"]):
            program = self.build("tests/foreign/programs/translated.c", "-w", *flags)
            self.prints(mpiexec("-n", 2, program, SCRATCH / "file"), "passed\n")
        self.prints(mpiexec("-n", 2, *VALGRIND, program, SCRATCH / "file"), "passed\n")

    def test_datatypes_have_the_bounds_that_its_own_library_gives(self):
        program = self.build("tests/foreign/programs/extents.c")
        alone = {"OMPI_MCA_btl": "self", "OMPI_MCA_ess_singleton_isolated": "1", "UCX_TLS": "self"}
        expected = run(program, env=alone).stdout
        self.assertGreater(expected.count("\n"), 3000)
        self.prints(mpiexec("-n", 1, program), expected)

    def test_its_fortran_modules(self):
        source = "tests/foreign/programs/modules.f90"
        program = compile_program(source, "-w", compiler=f"mpifort.{self.abi}")
        for flags in ([], ["--check"]):
            self.prints(mpiexec(*flags, "-n", 2, program), "passed\n")

    def test_all_its_public_names_are_there(self):
        def names(*libraries):
            listed = run("nm", "-D", "--defined-only", *libraries).stdout
            public = set(re.findall(r"(?m) ((?:P?MPI|p?mpi)_\w+)", listed))
            # Open MPI has these for its own use.
            return {name for name in public if not re.search(r"(?i)_f(08|90_*)?$", name)}

        ours = list((PREFIX / "lib/limpid" / self.abi).iterdir())
        theirs = names(*(Path("/usr/lib/x86_64-linux-gnu", path.name) for path in ours))
        self.assertGreater(len(theirs), 3000)
        self.assertEqual(theirs - names(*ours), set())

    def test_a_bug_is_reported_at_its_line(self):
        source, report = "tests/checker/bugs/read_pending_get.c", SCRATCH / "report.json"
        program = self.build(source, "-I.")
        self.assertEqual(mpiexec("--memcheck", "-n", 2, program).returncode, 0)
        mpiexec("--memcheck", "--report", report, "-n", 2, program, "bug")
        (finding,) = json.loads(report.read_text())["findings"]
        posted = finding["steps"][1]
        place = f"read_pending_get.c:{posted['frames'][0]['line']}"
        self.assertEqual((posted["call"], place), ("MPI_Get", line_of(source, "MPI_Get(")))

    def test_an_rpath_a_script_and_a_profiler(self):
        rpath = "-Wl,--disable-new-dtags,-rpath,/usr/lib/x86_64-linux-gnu"
        self.assertIn("Limpid", mpiexec("-n", 1, self.build(SCENARIO, rpath)).stdout)
        script = written("script", f"#!/bin/sh\n{self.build(SCENARIO)}")
        script.chmod(0o755)
        self.assertIn("debug build", mpiexec("--check", "-n", 1, script).stdout)
        tool = self.build(
            "tests/tools/programs/profiler.c", "-shared", "-fPIC", "-Wl,-soname,profiler"
        )
        program = self.build(SCENARIO, "-Wl,--no-as-needed", tool, f"{rpath}:{tool.parent}")
        self.assertRegex(mpiexec("-n", 1, program).stdout, r"(?s)(?=.*Limpid)(?=.*profil)")

    def test_a_cxx_program(self):
        program = compile_program(SCENARIO, "-w", compiler=f"mpicxx.{self.abi}")
        self.assertIn("Limpid", mpiexec("-n", 1, program).stdout)

    def test_a_missing_symbol_is_named_before_the_start(self):
        symbol = self.extension
        text = f"int puts(const char*), {symbol}();\n"
        text += f'int main(int n) {{ puts("runs"); if (n > 1) {symbol}(); }}'
        program = self.build(written("lacking.c", text), "-w")
        job = self.fails(["-n", 2, program], 127, f"Limpid lacks: {symbol}; if it never uses that")
        self.assertEqual(job.stdout, "")
        job = self.fails(["--abi", self.abi, "-n", 1, program], 0, "warning:", symbol)
        self.assertEqual(job.stdout, "runs\n")
        other = {"mpich": "openmpi", "openmpi": "mpich"}[self.abi]
        self.fails(["--abi", other, "-n", 1, program], 127, f"which is not of the ABI {other}")

    def disagreements(self, compiler, *flags):
        """With the facts, and the constants that the header lacks."""
        values = {name: both[0] for name, both in section(self.abi, "constants").items()}
        uses = "".join(f"long v{name}(void) {{ return (long){name}; }}\n" for name in values)
        source = written("uses.c", f"#include <mpi.h>\n{uses}")
        errors = run(compiler, *flags, "-fsyntax-only", source, env={"LC_ALL": "C"}).stderr
        absent = set(re.findall(r"In function 'v(\w+)'", errors))
        lines = ["#include <mpi.h>", "#include <stddef.h>", "#include <stdio.h>", "int main() {"]
        for name, value in values.items():
            if name not in absent and name not in section(self.abi, "variables"):
                expected = value if value[0] == "&" else f"(int){value}"
                lines.append(f'if ((long){name} != (long){expected}) puts("{name}");')
        layout = section(self.abi, "layout")
        for field in ("source", "tag", "error"):
            place = 4 * layout["status"].index(field)
            lines.append(
                f'if (offsetof(MPI_Status, MPI_{field.upper()}) != {place}) puts("{field}");'
            )
        lines.append(f'if (sizeof(MPI_Status) != {4 * len(layout["status"])}) puts("status");')
        lines.append(f'if (sizeof(MPI_Comm) != {layout["handle_bytes"][0]}) puts("handle"); }}')
        program = compile_program(
            written("facts.c", "\n".join(lines)), "-w", *flags, compiler=compiler
        )
        return set(run(program).stdout.split()), absent

    def test_fortrans_facts_agree_with_the_header(self):
        folders = re.findall(r"-I(\S+)", run(self.compiler, "-show").stdout)
        text = "".join(path.read_text() for name in folders for path in Path(name).glob("mpif*.h"))
        theirs = dict(re.findall(r"(?i)parameter *\((\w+) *= *(-?\d+)\)", text))
        ours = {name: both[-1] for name, both in section(self.abi, "constants").items()}
        shared = [name for name in ours if name in theirs and not name.startswith("MPI_MAX_")]
        self.assertGreater(len(shared), 230)
        wrong = [name for name in shared if (int(ours[name], 0) - int(theirs[name])) % 2**32]
        self.assertEqual(wrong, [])


class Mpich(ForeignAbi, JobCase):
    abi, compiler, extension = "mpich", "mpifort.mpich", "MPIX_Comm_revoke"

    def test_facts_agree_with_the_headers(self):
        self.assertEqual(self.disagreements(CONDA / "bin/mpicc", "-cc=gcc"), (set(), set()))
        wrong, absent = self.disagreements("mpicc.mpich")
        self.assertEqual(wrong, {"MPI_INTEGER16"})  # MPICH 4 has the null handle for it.
        self.assertLess(len(absent), 20)


class OpenMpi(ForeignAbi, JobCase):
    abi, compiler, extension = "openmpi", "mpifort.openmpi", "MPIX_Allreduce_init"

    def test_facts_agree_with_the_header(self):
        wrong, absent = self.disagreements("mpicc.openmpi", "-DOMPI_OMIT_MPI1_COMPAT_DECLS=0")
        self.assertEqual(wrong, set())
        self.assertLess(len(absent), 25)  # Those of version 5.

    def test_objects_have_the_sizes_that_programs_copy(self):
        def sizes(library):
            rows = map(str.split, run("nm", "-DS", "--defined-only", library).stdout.splitlines())
            return {
                row[3]: row[1] for row in rows if row[2] in "BD" and row[-1].startswith("ompi_")
            }

        ours = sizes(PREFIX / "lib/limpid/openmpi/libmpi.so.40")
        theirs = sizes("/usr/lib/x86_64-linux-gnu/libmpi.so.40")
        self.assertGreater(len(ours.keys() & theirs.keys()), 95)
        self.assertEqual([name for name in ours if theirs.get(name, ours[name]) != ours[name]], [])
