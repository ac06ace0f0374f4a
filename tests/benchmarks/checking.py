"""What stacks and large reports cost, measured on Limpid alone."""

import subprocess
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.libraries import Library

LAYERED = Path("tests/benchmarks/layered.c")
STENCIL = Path("tests/benchmarks/window_stencil.c")
FINDINGS = 5000


def timed(*command: object) -> tuple[float, "subprocess.CompletedProcess[str]"]:
    start = time.perf_counter()
    job = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return time.perf_counter() - start, job


def built(limpid: Library, source: Path, work: Path, level: str) -> Path:
    subprocess.run([*limpid.compiler, level, "-g", source, "-o", work / source.stem], check=True)
    return work / source.stem


def stacks(limpid: Library, work: Path, rounds: int) -> list[tuple[str, str]]:
    program = built(limpid, LAYERED, work, "-O2")
    rows = []
    for mode, exchanges in (("--check", 300_000), ("--memcheck", 10_000)):
        calls: dict[int, list[float]] = {1: [], 20: []}
        jobs: dict[int, list[float]] = {1: [], 20: []}
        for _ in range(rounds):
            for depth in calls:
                seconds, job = timed(*limpid.launcher, mode, "-n", 1, program, depth, exchanges)
                job.check_returncode()
                calls[depth].append(float(job.stdout))
                jobs[depth].append(seconds)
        for title, times, unit in ((f"a call under {mode}", calls, "µs"), ("its job", jobs, "s")):
            cells = " / ".join(f"{median(times[depth]):.3g}" for depth in times)
            rows.append((f"{title}, at depth 1 / 20", f"{cells} {unit}"))
    return rows


def races(limpid: Library, work: Path, rounds: int) -> list[tuple[str, str]]:
    program = built(limpid, STENCIL, work, "-O2")

    def run(mode: str, steps: int) -> tuple[float, int]:
        seconds, job = timed(*limpid.launcher, mode, "-n", 2, program, 256, steps)
        job.check_returncode()
        return seconds, int(job.stdout)

    runs = [(run("--memcheck", 300), run("--races", 300)) for _ in range(max(1, rounds // 3))]
    times = [f"{median(seconds for seconds, _ in mode):.2f}" for mode in zip(*runs)]
    peaks = [f"{peak / 1024:.1f}" for _, peak in (run("--races", 30), runs[0][1])]
    return [
        ("a stencil on a window, under --memcheck / --races", " / ".join(times) + " s"),
        ("its memory under --races, after 30 / 300 steps", " / ".join(peaks) + " MiB"),
    ]


def many_findings(count: int) -> str:
    """A program with that many bugs behind one wrapper, each from a function of its own."""
    lines = ["#include <mpi.h>", "static int x;"]
    lines += ["void Sum(void) { MPI_Allreduce(&x, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }"]
    lines += [f"void Caller{i}(void) {{ Sum(); }}" for i in range(count)]
    lines += ["int main(void) { MPI_Init(0, 0);", *(f"Caller{i}();" for i in range(count))]
    return "\n".join([*lines, "MPI_Finalize(); }\n"])


def reports(limpid: Library, work: Path, rounds: int) -> list[tuple[str, str]]:
    (work / "many.c").write_text(many_findings(FINDINGS))
    program = built(limpid, work / "many.c", work, "-O0")
    forms = ("json", "sarif", "html", "xml")
    files = [word for form in forms for word in ("--report", work / f"many.{form}")]
    times = []
    for _ in range(rounds):
        seconds, job = timed(*limpid.launcher, "--check", *files, "-n", 1, program)
        if f"{FINDINGS} errors" not in job.stderr:
            raise RuntimeError(f"findings are missing: {job.stderr[-500:]}")
        times.append(seconds)
    return [
        (f"a job with {FINDINGS:,} findings and all four report files", f"{median(times):.2f} s")
    ]


def measure(limpid: Library, work: Path, rounds: int) -> list[tuple[str, str]]:
    """The title and the figure of each row."""
    return [row for part in (stacks, races, reports) for row in part(limpid, work, rounds)]
