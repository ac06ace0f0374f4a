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

from tests.benchmarks import checking, growth, libraries, plot
from tests.benchmarks.jobs import OTHERS, STENCIL, WIDE, Job, Row, Tool
from tests.benchmarks.libraries import Library
from tests.benchmarks.samples import Sample, comparable, medians

FOLDER = Path("tests/benchmarks")
PROGRAMS = {
    "operations": sorted(FOLDER.glob("operations/*.c")),
    "hello": [FOLDER / "hello.c"],
    "stencil": [FOLDER / "stencil.c"],
    "task_counter": [Path("examples/task_counter.c")],
}
TIMEOUT = 60
HOPELESS = 3  # A library that takes this many times as long as another is not run again.
MOST_ATTEMPTS = 3

Times = dict[Library, dict[Row, list[Sample]]]


def build(library: Library, work: Path) -> None:
    (work / library.name).mkdir()
    for name, sources in PROGRAMS.items():
        command = [*library.compiler, "-O2", "-g", "-w", "-pthread", *map(str, sources)]
        subprocess.run([*command, "-o", str(work / library.name / name)], check=True)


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
    if process.returncode != 0:
        del samples[""]
    passed = [row for row in job.rows if row.operation in samples]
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
    failed: set[tuple[Library, Row]] = set()
    for _ in range(MOST_ATTEMPTS * rounds):
        for index, library in enumerate(contenders):
            left = [row for row in job.rows if (library, row) not in failed]
            due = tuple(row for row in left if is_due(times, contenders, index, row, rounds))
            if not due:
                continue
            samples = run(library, replace(job, rows=due), work)
            for row, sample in samples.items():
                times[library][row].append(sample)
            if missing := [row for row in due if not times[library][row]]:
                failed.add((library, missing[0]))  # It may have kept the rest from running.


def ratio(times: Times, contenders: list[Library], row: Row) -> float:
    ours, *others = typical(times, contenders, row)
    return ours / min(others) if min(others) < math.inf else math.nan


def figure(microseconds: float) -> str:
    if microseconds == math.inf:
        return "failed"
    return f"{microseconds:.3g}" if microseconds < 999 else f"{float(f'{microseconds:.3g}'):,.0f}"


def parse_options() -> argparse.Namespace:
    names = [job.name for job in (*WIDE, *OTHERS, STENCIL)] + ["checking", "growth", "floors"]
    parser = argparse.ArgumentParser(prog="tools/compare.sh", description=__doc__)
    parser.add_argument("--limpid", type=Path, required=True, help="an installed tree")
    parser.add_argument("--open-mpi-5", type=Path, help="its prefix; version 4 is the system's")
    parser.add_argument("--mpich-5", type=Path, help="its prefix; version 4 is the system's")
    parser.add_argument("--rounds", type=int, default=9, help="a third of them under Valgrind")
    parser.add_argument("--jobs", nargs="+", choices=["wide", *names], default=names)
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    if "wide" in options.jobs:
        options.jobs += [job.name for job in WIDE]
    return options


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def compare(
    jobs: list[Job], contenders: list[Library], rounds: int, work: Path
) -> list[tuple[str, float]]:
    """Prints the table of times, and returns each row's title and ratio."""
    ours = contenders[0]
    checked = replace(ours, launcher=[*ours.launcher, "--check"])
    ratios: dict[Job, list[tuple[str, float]]] = defaultdict(list)
    slowdowns = []
    print_row("Microseconds", *(one.name for one in contenders), "Ratio", "`--check`")
    print_row(*["---"] * (len(contenders) + 3))
    for job in jobs:
        times: Times = defaultdict(lambda: defaultdict(list))
        few = math.ceil(rounds / 3)
        measure(job, contenders, rounds if job.tool == Tool.NONE else few, work, times)
        if job in WIDE:
            measure(job, [checked, ours], few, work, times)
        for row in job.rows:
            value = ratio(times, contenders, row)
            ratios[job].append((row.title, value))
            slowdown = ""
            if job in WIDE:
                slowdowns.append(ratio(times, [checked, ours], row))
                slowdown = f"{slowdowns[-1]:.1f}"
            cells = map(figure, typical(times, contenders, row))
            print_row(row.title, *cells, f"**{value:.2f}**", slowdown)
    if wide := [each for job in WIDE for each in ratios[job]]:
        title, worst = max(wide, key=lambda each: each[1])
        print(
            f"\nOver the {len(wide)} wide rows, the geometric mean of the ratios is",
            f"{geometric_mean(value for _, value in wide):.2f}; the worst is {worst:.2f}",
            f"({title}). --check takes {geometric_mean(slowdowns):.1f} times as long.",
        )
    return [each for job in jobs for each in ratios[job]]


def main() -> int:
    options = parse_options()
    ours, system = libraries.limpid(options.limpid), Path("/usr")
    contenders = [ours, libraries.open_mpi(4, system, ".openmpi")]
    contenders += [libraries.open_mpi(5, options.open_mpi_5)] if options.open_mpi_5 else []
    contenders += [libraries.mpich(4, system, ".mpich")]
    contenders += [libraries.mpich(5, options.mpich_5)] if options.mpich_5 else []
    jobs = [job for job in (*WIDE, *OTHERS) if job.name in options.jobs]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for library in contenders if jobs else [ours]:
            build(library, work)
        ratios = compare(jobs, contenders, options.rounds, work) if jobs else []
        if STENCIL.name in options.jobs:
            times: Times = defaultdict(lambda: defaultdict(list))
            pair = [replace(ours, launcher=[*ours.launcher, "--check"]), ours]
            measure(STENCIL, pair, options.rounds, work, times)
            row = STENCIL.rows[0]
            print(f"\n{row.title} takes {ratio(times, pair, row):.2f} times as long")
        for name, costs in (("checking", checking.measure), ("growth", growth.measure)):
            if name in options.jobs:
                print("\n| What | Cost |\n| --- | --- |")
                for title, text in costs(ours, work, options.rounds):
                    print_row(title, text)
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
