"""What is measured."""

from dataclasses import dataclass
from enum import Enum, auto


class Tool(Enum):
    NONE = auto()
    VALGRIND = auto()
    MEMCHECK = auto()


@dataclass(frozen=True)
class Row:
    title: str
    operation: str = ""  # Of operations.c. Without one, the whole job is timed.


@dataclass(frozen=True)
class Job:
    name: str
    ranks: int
    rows: tuple[Row, ...]
    command: tuple[str, ...] = ("operations",)
    uses_tcp: bool = False
    tool: Tool = Tool.NONE


def crowded(ranks: int) -> Job:
    titles = {"allreduce-8": "Allreduce, 8 B", "barrier": "Barrier", "halo": "halo exchange"}
    rows = (Row(f"{title}, {ranks} ranks", name) for name, title in titles.items())
    return Job(f"crowded-{ranks}", ranks, tuple(rows))


PAIR = Job(
    "pair",
    2,
    (
        Row("round trip, 8 B", "trip-8"),
        Row("round trip, 8 KiB", "trip-8k"),
        Row("round trip, 1 MiB", "trip-1m"),
        Row("round trip, 64 KiB of strided doubles", "trip-strided"),
        Row("64 Isends of 8 B and a reply", "burst"),
        Row("Barrier", "barrier"),
        Row("Allreduce, 8 B", "allreduce-8"),
        Row("Allreduce, 1 MiB", "allreduce-1m"),
        Row("Win_create: lock, Fetch_and_op, unlock", "create-counter"),
        Row("Win_create: Put 8 B, flush", "create-put-8"),
        Row("Win_create: Put 1 MiB, flush", "create-put-1m"),
        Row("Win_create: Put 8 B, fence", "create-fence"),
        Row("Win_allocate: lock, Fetch_and_op, unlock", "allocate-counter"),
        Row("Win_allocate: Put 8 B, flush", "allocate-put-8"),
    ),
)

JOBS = (
    PAIR,
    Job(
        "collectives",
        2,
        tuple(
            Row(f"{name}, {size}", f"{name.lower()}-{suffix}")
            for name in ("Bcast", "Allgather", "Alltoall")
            for suffix, size in (("8", "8 B"), ("1m", "1 MiB"))
        ),
    ),
    Job(
        "tcp",
        2,
        (Row("TCP round trip, 8 B", "trip-8"), Row("TCP round trip, 1 MiB", "trip-1m")),
        uses_tcp=True,
    ),
    crowded(8),
    crowded(32),
    Job("hello-2", 2, (Row("hello"),), ("hello",)),
    Job("hello-16", 16, (Row("hello, 16 ranks"),), ("hello",)),
    Job("valgrind-hello", 2, (Row("hello under Valgrind"),), ("hello",), tool=Tool.VALGRIND),
    Job(
        "valgrind-counter",
        4,
        (Row("task counter under Valgrind, 4 ranks"),),
        ("task_counter",),
        tool=Tool.MEMCHECK,
    ),
    Job(
        "valgrind-halo",
        4,
        (Row("halo exchange under Valgrind, 4 ranks"),),
        ("stencil", "32", "1000"),
        tool=Tool.MEMCHECK,
    ),
)

# Run by Limpid alone, with and without --check.
STENCIL = Job("check", 2, (Row("a stencil with --check"),), ("stencil", "512", "1000"))
