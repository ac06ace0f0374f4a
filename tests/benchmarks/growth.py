"""Whether the checks' cost follows the work: the time of a step, and the memory, at two sizes."""

from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.checking import built, many_findings, timed
from tests.benchmarks.libraries import Library

SOURCE = Path("tests/benchmarks/growth.c")


@dataclass(frozen=True)
class Direction:
    name: str  # Of growth.c.
    title: str  # With room for the two sizes.
    sizes: tuple[int, int]
    mode: str = "--check"


DIRECTIONS = (
    Direction("ranks", "a rank's share of a ring exchange, among {} ranks", (6, 60)),
    Direction("requests", "a request, among {} pending", (10_000, 100_000)),
    Direction("windows", "a round trip, beside {} idle windows", (1, 1000)),
    Direction("regions", "attaching and detaching one of {} regions", (6400, 64_000)),
    Direction("puts", "one of {} Puts that copy an array in an epoch", (100_000, 1_000_000)),
    Direction("sends", "one of {} pending sends of one 20 MiB buffer", (5, 50)),
    Direction("room", "an Irecv of 8 B with room for {} KiB", (1000, 10_000), "--memcheck"),
    Direction("array", "an Irecv of 8 B in an array of {} KiB", (4, 262_144), "--memcheck"),
    Direction("shared", "Win_sync on a shared window of {} KiB", (4, 102_400), "--memcheck"),
)


def findings(limpid: Library, work: Path) -> tuple[str, str]:
    times = []
    for count in (500, 5000):
        (work / "many.c").write_text(many_findings(count))
        program = built(limpid, work / "many.c", work, "-O0")
        runs = [timed(*limpid.launcher, "--check", "-n", 2, program)[0] for _ in range(3)]
        times.append(f"{min(runs) * 1e6 / count:.3g}")
    return "one of 500 / 5,000 findings, under `--check`", " / ".join(times) + " µs"


def measure(limpid: Library, work: Path, _rounds: int) -> list[tuple[str, str]]:
    """The title and the figures of each row."""
    program = built(limpid, SOURCE, work, "-O2")
    rows = []
    for one in DIRECTIONS:
        figures = []
        for size in one.sizes:
            ranks = size if one.name == "ranks" else 2
            _, job = timed(*limpid.launcher, one.mode, "-n", ranks, program, one.name, size)
            job.check_returncode()
            figures.append(job.stdout.split())
        times, memory = (" / ".join(each) for each in zip(*figures))
        title = one.title.format(" / ".join(f"{size:,}" for size in one.sizes))
        rows.append((f"{title}, under `{one.mode}`", f"{times} µs, {memory} MiB"))
    return [*rows, findings(limpid, work)]
