"""Reads an ABI's facts, as ../facts/README.md describes them, and writes its dialects in C++."""

from dataclasses import dataclass
from pathlib import Path

from value_classes import VALUE_CLASSES, HANDLES
from table import Constant


# Datatypes that only other ABIs name. mpi/datatype/predefined.cc has the same values.
EXTENSIONS = [
    Constant(name="MPIX_C_FLOAT16", value=586, c_type="MPI_Datatype"),
    Constant(name="MPIX_BFLOAT16", value=591, c_type="MPI_Datatype"),
    Constant(name="MPIX_C_SHORT_FLOAT_COMPLEX", value=595, c_type="MPI_Datatype"),
]


@dataclass(frozen=True)
class Facts:
    layout: dict[str, list[str]]
    sizes: dict[str, int]
    variables: dict[str, str]
    c_values: dict[str, str]
    fortran_values: dict[str, str]
    also: dict[str, list[str]]


def read_facts(path: Path, constants: list[Constant]) -> Facts:
    sections: dict[str, dict[str, list[str]]] = {}
    for block in path.read_text().split("\n\n"):
        heading, *lines = block.splitlines()
        sections[heading.strip("[]")] = {line.split()[0]: line.split()[1:] for line in lines}
    values = {c.name: [str(c.value)] for c in constants} if path.stem == "standard" else {}
    values.update(sections["constants"])
    return Facts(
        sections["layout"],
        {name: int(size) for name, (size,) in sections["sizes"].items()},
        {name: value for name, (value,) in sections["variables"].items()},
        {name: both[0] for name, both in values.items()},
        {name: both[-1] for name, both in values.items()},
        sections.get("also", {}),
    )


def _word(value: str) -> str:
    if value.startswith("&"):
        return f"reinterpret_cast<Word>(symbols::{value[1:]})"
    return f"static_cast<int>({value})"


def _objects(facts: Facts, constants: list[Constant]) -> dict[str, int]:
    sizes = {name: size for name, size in facts.sizes.items() if not name.startswith("MPI_")}
    for constant in constants:
        if constant.c_type in facts.sizes and constant.name in facts.c_values:
            sizes[facts.c_values[constant.name][1:]] = facts.sizes[constant.c_type]
    return sizes


def _pairs(value_class: str, values: dict[str, str], constants: list[Constant]) -> list[str]:
    members = [c for c in constants if VALUE_CLASSES[value_class].has(c)]
    pairs = [(values[c.name], c.value) for c in members if c.name in values]
    if value_class == "error_code":
        pairs += [(values["MPI_ERR_OTHER"], c.value) for c in members if c.name not in values]
    return [f"{{{_word(foreign)}, {core}}}" for foreign, core in pairs]


def _form(value_class: str, facts: Facts, is_fortran: bool) -> str:
    is_c_handle = value_class in HANDLES and not is_fortran
    is_pointer = is_c_handle and (facts.layout["handle_bytes"] == ["8"] or value_class == "file")
    shift, mark = facts.layout["own_handles" if is_c_handle else "own_fortran_handles"]
    if value_class == "index":
        mark = str(int(is_fortran))
    return f"{{{int(is_pointer or VALUE_CLASSES[value_class].is_wide)}, {shift}, {_word(mark)}}}"


def _dialect(language: str, facts: Facts, constants: list[Constant]) -> list[str]:
    is_fortran = language == "fortran"
    values = facts.fortran_values if is_fortran else facts.c_values
    lines, translations = [], []
    for name, value_class in VALUE_CLASSES.items():
        also = {key: both[-1 if is_fortran else 0] for key, both in facts.also.items()}
        pairs = _pairs(name, values, constants)
        if name != "error_code":
            pairs += _pairs(name, {k: v for k, v in also.items() if v != "-"}, constants)
        table = f"{language}_{name}" if pairs else "{}"
        if pairs:
            lines.append(f"const Translation::Pair {table}[] = {{{', '.join(pairs)}}};")
        form = _form(name, facts, is_fortran)
        translations.append(
            f"  Translation(Translation::Rule::{value_class.rule}, {form}, {table}),"
        )
    status = facts.layout["status"]
    places = [
        next(str(i) for i, meaning in enumerate(status) if part in meaning)
        for part in ("source", "tag", "error", "size_low", "size_high", "cancelled")
    ]
    extents = ["Standard", "OpenMpi", "Mpich"].index(facts.layout["extents"][0])
    optional = facts.layout["ierror"] == ["optional"]
    habits = f"{int(is_fortran)}, foreign::Extents{{{extents}}}, {int(optional)}"
    head = f"{habits}, {{{len(status)}, {', '.join(places)}}}"
    return [*lines, f"const Dialect {language}_dialect{{{head}, {{", *translations, "}};"]


def dialects(facts: Facts, constants: list[Constant]) -> list[str]:
    lines = ['#include "mpi/front/dialect.h"', "namespace limpid::front {", "namespace symbols {"]
    lines += ["#pragma GCC visibility push(default)", 'extern "C" {']
    lines += [f"alignas(64) char {n}[{size}];" for n, size in _objects(facts, constants).items()]
    lines += [f"Word {name} = {_word(value)};" for name, value in facts.variables.items()]
    lines += ["}", "#pragma GCC visibility pop", "}"]
    return [*lines, *_dialect("c", facts, constants), *_dialect("fortran", facts, constants), "}"]
