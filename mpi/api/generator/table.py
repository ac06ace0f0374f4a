"""Reads the API table, whose format is described in ../table/README.md."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

FUNCTION_FLAGS = {
    "large",
    "form",
    "anytime",
    "cast",
    "outside_abi",
    "collective",
    "file_errors",
    "own_handler",
    "tool",
    "narrow",
    "shortcut",
}
PARAMETER_FLAGS = {
    "deferred",
    "unchecked",
    "optional",
    "large_only",
    "root",
    "async",
    "intra",
    "inter",
}

_FUNCTION = re.compile(r"(\w+)\((.*)\)(?: -> (\w+))?((?: \w+)*)")
_PARAMETER = re.compile(
    r"(?:(out|inout) )?(\w+)(?:: (\w+)(?:\(([\w, ]+)\))?(?:\[(\w*)\])?)?((?: \w+)*)"
)
_COMMA_OUTSIDE_PARENTHESES = re.compile(r", (?![^(]*\))")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    direction: str
    operands: tuple[str, ...]
    length: str | None  # None for a scalar, "" for an array of unstated length
    flags: frozenset[str]


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    result: str | None  # None if the function returns an error code
    flags: frozenset[str]
    body: str  # the three forms of a collective share one
    launch: str = ""  # of a collective: Blocking, Nonblocking or Persistent

    def parameter(self, name: str) -> Parameter:
        return next(p for p in self.parameters if p.name == name)

    def first_of(self, *kinds: str) -> Parameter | None:
        """The first scalar that the caller supplies with one of `kinds`."""
        supplied = (p for p in self.parameters if p.direction != "out" and p.length is None)
        return next((p for p in supplied if p.kind in kinds), None)

    def forms(self) -> list[bool]:
        """Whether each C form of the function is the large-count one."""
        return [False, True] if "large" in self.flags else [False]


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    c_type: str


def _flags(text: str, known: set[str]) -> frozenset[str]:
    flags = frozenset(text.split())
    if not flags <= known:
        raise ValueError(f"unknown flags {sorted(flags - known)}")
    return flags


def _parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise ValueError(f"cannot read the parameter '{text}'")
    direction, name, kind, operands, length, flags = match.groups()
    return Parameter(
        name,
        kind or name,
        direction or "in",
        tuple(operands.split(", ")) if operands else (),
        length,
        _flags(flags, PARAMETER_FLAGS),
    )


def _launch_forms(blocking: Function) -> list[Function]:
    """A collective's three functions."""

    def form(name: str, launch: str, *more: str) -> Function:
        held = (
            replace(p, flags=p.flags | {"async"}) if p.operands or p.length is not None else p
            for p in blocking.parameters
        )
        return replace(
            blocking, name=name, parameters=(*held, *map(_parameter, more)), launch=launch
        )

    return [
        replace(blocking, launch="Blocking"),
        form(f"I{blocking.name.lower()}", "Nonblocking", "out request"),
        form(f"{blocking.name}_init", "Persistent", "info: hints", "out request"),
    ]


def read_chapter(path: Path) -> list[Function]:
    functions = []
    for entry in re.split(r"\n(?=\S)", path.read_text().strip()):
        match = _FUNCTION.fullmatch(" ".join(entry.split()))
        if not match:
            raise ValueError(f"{path}: cannot read '{entry}'")
        name, parameters, result, flags = match.groups()
        texts = _COMMA_OUTSIDE_PARENTHESES.split(parameters) if parameters else []
        known = _flags(flags, FUNCTION_FLAGS)
        function = Function(name, tuple(map(_parameter, texts)), result, known, name)
        functions += _launch_forms(function) if "collective" in known else [function]
    return functions


def read_constants(path: Path) -> dict[str, list[Constant]]:
    """The constants under each heading."""
    sections: dict[str, list[Constant]] = {}
    section: list[Constant] = []
    for line in path.read_text().splitlines():
        if line.startswith("["):
            section = sections.setdefault(line.strip("[]"), [])
        elif line:
            name, value, *c_type = line.split()
            section.append(Constant(name, int(value), c_type[0] if c_type else "int"))
    return sections
