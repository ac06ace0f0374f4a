"""What is measured."""

from dataclasses import dataclass
from enum import Enum, auto

from tests.benchmarks import wide


class Tool(Enum):
    NONE = auto()
    VALGRIND = auto()
    MEMCHECK = auto()


@dataclass(frozen=True)
class Row:
    title: str
    operation: str = ""  # Of operations/. Without one, the whole job is timed.


@dataclass(frozen=True)
class Job:
    name: str
    ranks: int
    rows: tuple[Row, ...]
    command: tuple[str, ...] = ("operations",)
    uses_tcp: bool = False
    tool: Tool = Tool.NONE


def size_text(size: int) -> str:
    unit, name = next(u for u in ((wide.MIB, "MiB"), (wide.KIB, "KiB"), (1, "B")) if size >= u[0])
    return f"{size // unit} {name}"


def rows(families: tuple[wide.Family, ...], title: str = "{}", window: str = "") -> tuple[Row, ...]:
    return tuple(
        Row(title.format(f"{text}, {size_text(size)}" if sizes else text), f"{window}{name}:{size}")
        for text, name, sizes in families
        for size in sizes or (8,)
    )


def crowded(ranks: int) -> Job:
    families = (("Allreduce", "allreduce", (8,)), ("Barrier", "barrier", ()))
    halo = ("halo exchange", "halo", (256,))
    return Job(f"crowded-{ranks}", ranks, rows((*families, halo), f"{{}}, {ranks} ranks"))


WIDE = (
    Job("messages", 2, rows(wide.MESSAGES)),
    Job("collectives", 2, rows(wide.COLLECTIVES)),
    Job("created", 2, rows(wide.CREATED, "Win_create: {}", "create/")),
    Job("allocated", 2, rows(wide.ALLOCATED, "Win_allocate: {}", "allocate/")),
    Job("dynamic", 2, rows(wide.DYNAMIC, "dynamic window: {}", "dynamic/")),
    Job("objects", 2, rows(wide.OBJECTS)),
    Job("threads", 2, rows(wide.THREADS, "THREAD_MULTIPLE: {}"), ("operations", "--threads")),
)

OTHERS = (
    Job("tcp", 2, rows((("TCP round trip", "trip", (8, wide.MIB)),)), uses_tcp=True),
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
