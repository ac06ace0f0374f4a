"""The MPI libraries that are compared, each with the settings at which it is fastest."""

import os
from dataclasses import dataclass, field
from pathlib import Path

CORES = len(os.sched_getaffinity(0))


@dataclass(eq=False)
class Library:
    name: str
    compiler: list[str]
    launcher: list[str]
    on_shared_memory: list[str] = field(default_factory=list)
    on_tcp: list[str] = field(default_factory=list)
    with_a_core_each: list[str] = field(default_factory=list)
    crowded: list[str] = field(default_factory=list)
    # What `mpiexec --memcheck` asks of Valgrind.
    memcheck: tuple[str, ...] = ("valgrind", "-q", "--track-origins=yes", "--leak-check=full")

    def launch(self, ranks: int, uses_tcp: bool) -> list[str]:
        transport = self.on_tcp if uses_tcp else self.on_shared_memory
        placement = self.with_a_core_each if ranks <= CORES else self.crowded
        return [*self.launcher, *transport, *placement, "-n", str(ranks)]


def limpid(prefix: Path) -> Library:
    return Library(
        "Limpid",
        [f"{prefix}/bin/mpicc"],
        [f"{prefix}/bin/mpiexec"],
        on_tcp="--mca btl self,tcp".split(),
        memcheck=("--memcheck",),
    )


def open_mpi(version: int, prefix: Path, suffix: str = "") -> Library:
    settings = "--allow-run-as-root --mca pml ob1 --mca osc ^ucx --mca oob_tcp_if_include lo"
    return Library(
        f"Open MPI {version}",
        ["env", "OMPI_CC=gcc", f"{prefix}/bin/mpicc{suffix}"],
        [f"{prefix}/bin/mpiexec{suffix}", *settings.split()],
        on_shared_memory=["--mca", "btl", "self,vader" if version == 4 else "self,sm"],
        on_tcp="--mca btl self,tcp --mca btl_tcp_if_include lo".split(),
        with_a_core_each="--bind-to core".split(),
        crowded="--oversubscribe --mca mpi_yield_when_idle 1".split(),
    )


def mpich(version: int, prefix: Path, suffix: str = "") -> Library:
    return Library(
        f"MPICH {version}",
        ["env", "MPICH_CC=gcc", f"{prefix}/bin/mpicc{suffix}", f"-Wl,-rpath,{prefix}/lib"],
        [f"{prefix}/bin/mpiexec{suffix}"],
        on_tcp="-genv MPIR_CVAR_NOLOCAL 1 -genv UCX_TLS self,tcp -genv FI_PROVIDER tcp".split(),
        with_a_core_each="-bind-to core".split(),
    )
