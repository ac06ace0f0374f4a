"""Writes a front end's entry points, in C++."""

from bindings import STRINGS, Binding, Language
from conversions import argument, description, is_by_value
from value_classes import VALUE_CLASSES, HANDLES, enumerator, value_class_of
from kinds import KINDS, c_name, element_type
from table import Function, Parameter

_HEADERS = ("adapters", "arrays", "texts", "values")


def value_classes_header() -> list[str]:
    names = ", ".join(map(enumerator, VALUE_CLASSES))
    return [
        "#pragma once",
        "namespace limpid::front {",
        f"enum class ValueClass : unsigned char {{{names}}};",
        f"inline constexpr unsigned kValueClassCount = {len(VALUE_CLASSES)};",
        "}",
    ]


def core_header(functions: list[Function]) -> list[str]:
    lines = ["#pragma once", "#include <mpi.h>", "namespace limpid::front::core {"]
    for name in (c_name(f, large) for f in functions for large in f.forms()):
        declaration = f'decltype({name}) {name.removeprefix("MPI_")} asm("limpid_{name}")'
        lines.append(f'[[gnu::visibility("default")]] {declaration};')
    return [*lines, "}"]


def _declaration(binding: Binding, parameter: Parameter) -> str:
    if binding.has_descriptor(parameter):
        return f"const Descriptor* {parameter.name}"
    if not is_by_value(binding, parameter):
        return f"[[maybe_unused]] void* {parameter.name}"
    is_handle = value_class_of(parameter) in (*HANDLES, "pvar_handle")
    c_type = "Word" if is_handle else element_type(parameter, binding.large)
    return f"{'int' if c_type == 'MPI_T_cb_safety' else c_type} {parameter.name}"


def _cast(function: Function) -> str:
    (parameter,) = function.parameters
    if value_class := value_class_of(parameter):
        source, target = "c_dialect", "fortran_dialect"
    else:
        value_class, source, target = function.result or "", "fortran_dialect", "c_dialect"
    group = f"ValueClass::{enumerator(value_class)}"
    return f"return {target}[{group}].FromCore({source}[{group}].ToCore({parameter.name}));"


def _leave(binding: Binding, code: str) -> str:
    ierror = "ierror" if binding.has_ierror else "nullptr"
    return f"return entry.Result({code}{f', {ierror}' if binding.is_fortran else ''});"


def _described(binding: Binding) -> list[str]:
    """Shows the checks the integers and statuses of a call that may have had no interface."""
    if binding.language is not Language.FORTRAN or not binding.has_ierror:
        return []
    arguments = ", ".join(filter(None, (description(binding, p) for p in binding.parameters)))
    return [f"if (foreign::WantsArguments()) entry.Describe({{{arguments}}}, ierror);"]


def _body(binding: Binding) -> list[str]:
    function = binding.function
    if "cast" in function.flags:
        return [_cast(function)]
    dialect = "fortran_dialect" if binding.is_fortran else "c_dialect"
    site = "__builtin_return_address(0), __builtin_frame_address(0)"
    lines = [f'Entry entry({dialect}, "MPI_{binding.c_name}", {site});']
    if function.name.startswith("Status_") and "outside_abi" in function.flags:
        source, target = (p.name for p in function.parameters)
        copy = f"std::memcpy({target}, {source}, {dialect}.status.length * sizeof(int));"
        return [*lines, copy, _leave(binding, "MPI_SUCCESS")]
    if function.name == "Abi_get_version" and not binding.is_fortran:
        answer = "*static_cast<int*>(abi_major) = *static_cast<int*>(abi_minor) = -1;"
        return [answer, "return MPI_SUCCESS;"]
    for memory, size in zip(function.parameters, function.parameters[1:]):
        if binding.has_descriptor(memory) and memory.kind == "choice" and size.name == "size":
            check = f"if (const int code = RequireNoGaps(entry, {memory.name}))"
            lines.append(f"{check} {_leave(binding, 'code')}")
    present = (
        p
        for p in function.parameters
        if p.kind != "varargs" and (binding.large or "large_only" not in p.flags)
    )
    call = f"core::{binding.c_name}({', '.join(argument(binding, p) for p in present)})"
    if "&unused" in call:
        lines.append("Word unused = 0;")
    if function.name in ("Init", "Init_thread", "Session_init"):  # No check runs before them.
        return [*lines, f"const int code = {call};", *_described(binding), _leave(binding, "code")]
    lines += _described(binding)
    return [*lines, f"return {call};" if function.result else _leave(binding, call)]


def _entry(binding: Binding) -> list[str]:
    result = binding.function.result
    declarations = [_declaration(binding, p) for p in binding.parameters]
    if binding.is_fortran:
        declarations += ["int* ierror"] * binding.has_ierror
        declarations += [f"size_t {p.name}_length" for p in binding.parameters if p.kind in STRINGS]
        symbol = f"mpi_{binding.name.lower()}_"
        profiled = "p" + symbol
    else:
        symbol = f"MPI_{binding.name}"
        profiled = "P" + symbol
    c_type = "Word" if result in HANDLES else KINDS[result].c_type if result else ""
    c_type = c_type or ("void" if binding.is_fortran else "int")
    signature = f"({', '.join(declarations)})"
    attribute = "LIMPID_CLEARS_ARGUMENTS " if binding.language is Language.FORTRAN else ""
    # Labels keep these apart from the declarations of mpi.h.
    return [
        f'{c_type} P{binding.name}{signature} asm("{profiled}");',
        f"{attribute}{c_type} P{binding.name}{signature} {{",
        *(f"  {line}" for line in _body(binding)),
        "}",
        f'[[gnu::weak, gnu::alias("{profiled}")]] '
        f'{c_type} {binding.name}{signature} asm("{symbol}");',
    ]


def entry_points(all_bindings: list[Binding], language: Language) -> list[str]:
    lines = [f'#include "mpi/front/{header}.h"' for header in _HEADERS]
    lines += [
        "#pragma GCC visibility push(default)",
        f"namespace limpid::front::{language.value} {{",
    ]
    for binding in all_bindings:
        lines += _entry(binding)
    return [*lines, "}", "#pragma GCC visibility pop"]
