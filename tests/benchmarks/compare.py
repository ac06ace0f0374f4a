"""Builds the benchmarks with each MPI, runs them in turns, and prints medians and ratios."""

import argparse
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from tests.benchmarks import checking, libraries, plot
from tests.benchmarks.jobs import JOBS, PAIR, STENCIL, Job, Row, Tool
from tests.benchmarks.libraries import Library
from tests.benchmarks.samples import Sample, comparable, medians

SOURCES = [Path("tests/benchmarks", f"{name}.c") for name in ("operations", "hello", "stencil")]
SOURCES.append(Path("examples/task_counter.c"))
TIMEOUT = 60
HOPELESS = 20  # A library that takes this many times as long as another is not run again.
MOST_ATTEMPTS = 3

Times = dict[Library, dict[Row, list[Sample]]]


def build(library: Library, work: Path) -> None:
    (work / library.name).mkdir()
    for source in SOURCES:
        output = str(work / library.name / source.stem)
        subprocess.run([*library.compiler, "-O2", "-g", "-w", source, "-o", output], check=True)


def run(library: Library, job: Job, work: Path) -> dict[Row, Sample]:
    """Each row's sample, unless it failed."""
    tool = {Tool.NONE: (), Tool.VALGRIND: ("valgrind", "-q"), Tool.MEMCHECK: library.memcheck}
    command = [*library.launch(job.ranks, job.uses_tcp), *tool[job.tool]]
    command += [str(work / library.name / job.command[0]), *job.command[1:]]
    command += [row.operation for row in job.rows if row.operation]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            output, errors = process.communicate(timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            os.kill(process.pid, signal.SIGTERM)  # A launcher then ends its ranks.
            output, errors = process.communicate()[0], f"it took over {TIMEOUT} s"
    samples = {"": Sample((time.perf_counter() - start) * 1e6)}
    for name, *numbers in re.findall(r"^(\S+) ([\d.]+) ([\d.]+) ([\d.]+)$", output, re.MULTILINE):
        samples[name] = Sample(float(numbers[0]), tuple(map(float, numbers[1:])))
    passed = [r for r in job.rows if process.returncode == 0 and r.operation in samples]
    if len(passed) < len(job.rows):
        print(f"{library.name} failed in {job.name}: {errors[-500:].strip()}", file=sys.stderr)
    return {row: samples[row.operation] for row in passed}


def typical(times: Times, contenders: list[Library], row: Row) -> list[float]:
    return medians([times[library][row] for library in contenders])


def is_due(times: Times, contenders: list[Library], index: int, row: Row, rounds: int) -> bool:
    _, *others = all_times = typical(times, contenders, row)
    has_run = bool(times[contenders[index]][row])
    if index != 0 and has_run and all_times[index] >= HOPELESS * min(others):
        return False
    return len(comparable([times[library][row] for library in contenders])[index]) < rounds


def measure(job: Job, contenders: list[Library], rounds: int, work: Path, times: Times) -> None:
    """Repeats, within reason, until each row has `rounds` comparable samples of each library."""
    failed: set[Library] = set()
    for _ in range(MOST_ATTEMPTS * rounds):
        for index, library in enumerate(contenders):
            due = tuple(row for row in job.rows if is_due(times, contenders, index, row, rounds))
            if not due or library in failed:
                continue
            samples = run(library, replace(job, rows=due), work)
            for row, sample in samples.items():
                times[library][row].append(sample)
            if not any(times[library][row] for row in due):
                failed.add(library)


def ratio(times: Times, contenders: list[Library], row: Row) -> float:
    ours, *others = typical(times, contenders, row)
    return ours / min(others) if min(others) < math.inf else math.nan


def figure(microseconds: float) -> str:
    if microseconds == math.inf:
        return "failed"
    return f"{microseconds:.3g}" if microseconds < 999 else f"{float(f'{microseconds:.3g}'):,.0f}"


def parse_options() -> argparse.Namespace:
    names = [job.name for job in (*JOBS, STENCIL)] + ["checking", "floors"]
    parser = argparse.ArgumentParser(prog="tools/compare.sh", description=__doc__)
    parser.add_argument("--limpid", type=Path, required=True, help="an installed tree")
    parser.add_argument("--open-mpi-5", type=Path, help="its prefix; version 4 is the system's")
    parser.add_argument("--mpich-5", type=Path, help="its prefix; version 4 is the system's")
    parser.add_argument("--rounds", type=int, default=9, help="a third of them under Valgrind")
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    ours, system = libraries.limpid(options.limpid), Path("/usr")
    contenders = [ours, libraries.open_mpi(4, system, ".openmpi")]
    contenders += [libraries.open_mpi(5, options.open_mpi_5)] if options.open_mpi_5 else []
    contenders += [libraries.mpich(4, system, ".mpich")]
    contenders += [libraries.mpich(5, options.mpich_5)] if options.mpich_5 else []
    times: Times = defaultdict(lambda: defaultdict(list))
    ratios: list[tuple[str, float]] = []

    def report(title: str, cells: list[str], value: float) -> None:
        ratios.append((title, value))
        print("|", " | ".join([title, *cells, f"**{value:.2f}**"]), "|", flush=True)

    print("| Microseconds |", " | ".join(one.name for one in contenders), "| Ratio |")
    print("| --- " * (len(contenders) + 2) + "|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for library in contenders:
            build(library, work)
        for job in (job for job in JOBS if job.name in options.jobs):
            rounds = options.rounds if job.tool == Tool.NONE else math.ceil(options.rounds / 3)
            measure(job, contenders, rounds, work, times)
            for row in job.rows:
                cells = [figure(each) for each in typical(times, contenders, row)]
                report(row.title, cells, ratio(times, contenders, row))

            if job == PAIR:
                mean = geometric_mean(ratio(times, contenders, row) for row in job.rows)
                report("geometric mean of these", [""] * len(contenders), mean)
        if STENCIL.name in options.jobs:
            pair = [replace(ours, launcher=[*ours.launcher, "--check"]), ours]
            measure(STENCIL, pair, options.rounds, work, times)
            row = STENCIL.rows[0]
            slowdown = ratio(times, pair, row)
            print(f"\n{row.title} takes {slowdown:.2f} times as long ")
        if "checking" in options.jobs:
            print("\n| What | Cost |\n| --- | --- |")
            for title, text in checking.measure(ours, work, options.rounds):
                print(f"| {title} | {text} |")
        if "floors" in options.jobs:
            floors = ["gcc", "-O2", "tests/benchmarks/floors.c", "-o", str(work / "floors")]
            subprocess.run(floors, check=True)
            print(flush=True)
            subprocess.run([work / "floors"], check=True)
    if options.plot:
        options.plot.write_text(plot.draw(ratios))
    return 0 if all(math.isfinite(value) for _, value in ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
