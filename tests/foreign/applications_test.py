"""Packaged programs, on small inputs."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from tests.harness import SCRATCH, JobCase, compile_program, mpiexec

PROGRAMS = Path("tests/foreign/programs").absolute()
SCALAPACK = Path("/usr/lib/x86_64-linux-gnu/scalapack")
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Applications(JobCase):
    def outputs(self, *command, inputs=(), result=None, own_faults=(), modes=("--check",)):
        """On both builds: what the job printed, or wrote to the file `result`."""
        report = SCRATCH / "report.json"
        for flags in ([], *([mode, "--report", report] for mode in modes)):
            folder = Path(tempfile.mkdtemp(dir=SCRATCH))
            for source, name in inputs:
                shutil.copy(source, folder / name)
            job = mpiexec(*flags, *command, cwd=folder, env=ONE_THREAD)
            findings = json.loads(report.read_text())["findings"] if flags else []
            errors = {finding["kind"] for finding in findings if finding["severity"] == "error"}
            expected = set(own_faults if flags else ())
            self.assertEqual((job.returncode, errors), (len(expected), expected), job.stderr)
            yield (folder / result).read_text() if result else job.stdout

    def test_hpcc(self):
        lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines()
        small = SCRATCH / "hpccinf.txt"
        small.write_text("\n".join("100 Ns" if line.endswith(" Ns") else line for line in lines))
        for text in self.outputs(
            "-n", 4, "hpcc", inputs=[(small, small.name)], result="hpccoutf.txt"
        ):
            self.assertIn("Success=1", text)

    def test_scalapack_in_both_flavours(self):
        for flavour in ("mpich", "openmpi"):
            folder = SCALAPACK / f"{flavour}-tests"
            # BLACS sends from a buffer into which it has already posted the answer's receive.
            options = {"inputs": [(folder / "LU.dat", "LU.dat")], "own_faults": ["buffer-overlap"]}
            for text in self.outputs("-n", 4, folder / "xdlu", **options):
                self.assertRegex(
                    text, r"240 tests completed and passed.*\n +0 tests completed and failed"
                )

    def test_netpipe(self):
        for text in self.outputs(
            "-n", 2, "NPmpich2", "-i", "-n", 3, "-u", 100_000, result="np.out"
        ):
            self.assertGreater(len(text.splitlines()), 20)

    def test_mpi4py_from_debian_and_conda(self):
        conda = Path(os.environ["CONDA_MPICH"], "bin/python")
        for python in (["/usr/bin/python3"], [conda]):
            for text in self.outputs("-n", 3, *python, PROGRAMS / "script.py"):
                self.assertEqual(text, "passed\n")

    def test_another_mpi_does_not_pass_for_a_checked_one(self):
        conda = Path(os.environ["CONDA_MPICH"], "bin/python")
        hidden = ["sh", "-c", '"$PYTHON" "$0"', PROGRAMS / "script.py"]
        arguments = ["--check", "-n", 1, *hidden]
        self.fails(arguments, 1, "another MPI", "--abi", env={"PYTHON": str(conda)})

    def test_parallel_hdf5(self):
        flags = ["-I/usr/include/hdf5/mpich", "-lhdf5_mpich"]
        program = compile_program(PROGRAMS / "parallel_hdf5.c", *flags, compiler="mpicc.mpich")
        for text in self.outputs("-n", 3, program, "table.h5"):
            self.assertEqual(text, "1000 right\n" * 3)

    def test_nwchem(self):
        command = ["-n", 2, "nwchem.mpich", PROGRAMS / "hydrogen.nw"]
        for text in self.outputs(*command, modes=("--check", "--races")):
            energy = float(re.search(r"Total SCF energy = +(\S+)", text)[1])
            self.assertAlmostEqual(energy, -1.1167, places=4)  # The textbook value.
