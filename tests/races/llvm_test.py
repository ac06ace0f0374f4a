"""mpiexec --races with LLVM's run-time of OpenMP."""

from tests.races import races_test


class Llvm(races_test.RaceCase):
    def test_openmp(self):
        flags = ["-fopenmp", "-gdwarf-4", "-Wno-unknown-warning-option", "-Wno-unused"]
        flags += races_test.run("mpicc", "--showme:compile").stdout.split()
        flags += races_test.run("mpicc", "--showme:link").stdout.split()
        self.assert_races("openmp.c", races_test.OPENMP, *flags, compiler="clang")
