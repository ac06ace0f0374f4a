"""Writes mpi.h, the declarations of the bodies, or the entry points, to standard output."""

import argparse
from pathlib import Path

from arguments import arguments, checking_order
from kinds import KINDS, SCOPES, c_name, c_prototype
from table import Constant, Function, read_chapter, read_constants

NOTICE = "/* Generated from the API table. */"
ENUMERATED = ("MPI_T_cb_safety", "MPI_T_source_order")
# Programs send any data as characters, so those have no tag.
TAGGED_TYPES = {
    "SHORT": "short",
    "INT": "int",
    "LONG": "long",
    "LONG_LONG_INT": "long long",
    "UNSIGNED_SHORT": "unsigned short",
    "UNSIGNED": "unsigned",
    "UNSIGNED_LONG": "unsigned long",
    "UNSIGNED_LONG_LONG": "unsigned long long",
    "FLOAT": "float",
    "DOUBLE": "double",
    "LONG_DOUBLE": "long double",
    **{f"{u}INT{n}_T": f"{u.lower()}int{n}_t" for u in ("", "U") for n in (16, 32, 64)},
}


def _macro(constant: Constant) -> str:
    if constant.c_type == "int":
        value = f"({constant.value})" if constant.value < 0 else str(constant.value)
    else:
        value = f"(({constant.c_type}){constant.value})"
    return f"#define {constant.name} {value}"


def _constants(sections: dict[str, list[Constant]]) -> str:
    lines = []
    for heading, constants in sections.items():
        lines += [f"/* {heading} */", *(_macro(c) for c in constants if c.c_type not in ENUMERATED)]
        lines.append("")
    for name in ENUMERATED:
        members = [c for constants in sections.values() for c in constants if c.c_type == name]
        body = ",\n".join(f"  {c.name} = {c.value}" for c in members)
        lines.append(f"typedef enum {name} {{\n{body}\n}} {name};")
    return "\n".join(lines)


def _type_tags(function: Function, large: bool) -> str:
    """Pairs each buffer with its datatype, by their places."""
    names = [p.name for p in function.parameters if large or "large_only" not in p.flags]
    return "".join(
        f" LIMPID_TYPED({names.index(p.name) + 1}, {names.index(p.operands[-1]) + 1})"
        for p in function.parameters
        if p.kind.removesuffix("_blocks") in ("input", "output")
        and function.parameter(p.operands[-1]).length is None
    )


def _tagged_types(sections: dict[str, list[Constant]]) -> str:
    values = {c.name: c.value for constants in sections.values() for c in constants}
    return "\n".join(
        f"LIMPID_TYPE_TAG({name}, {c_type}, {values['MPI_' + name]});"
        for name, c_type in TAGGED_TYPES.items()
    )


def public_header(template: Path, constants: Path, functions: list[Function]) -> str:
    prototypes = [
        c_prototype(function, large, prefix) + _type_tags(function, large) + ";"
        for prefix in ("", "P")
        for function in functions
        for large in function.forms()
    ]
    sections = read_constants(constants)
    text = template.read_text().replace("@CONSTANTS@", _constants(sections))
    text = text.replace("@TYPE_TAGS@", _tagged_types(sections))
    return text.replace("@FUNCTIONS@", "\n".join(prototypes))


def body_declarations(functions: list[Function]) -> str:
    lines = [NOTICE, "#pragma once", '#include "mpi/api/vocabulary.h"', "namespace limpid::api {"]
    for function in functions:
        if "cast" not in function.flags and function.name == function.body:
            passed = [a for a in arguments(function, large=True) if a.passed]
            parameters = ", ".join(f"{a.body_type} {a.name}" for a in passed)
            result = KINDS[function.result].c_type if function.result else "void"
            lines.append(f"{result} {function.name}({parameters});")
    return "\n".join([*lines, "}  // namespace limpid::api"])


def _error_scope(function: Function) -> str:
    if "file_errors" in function.flags:
        return "mpi::File::ErrorScopeOf(nullptr)"
    if "own_handler" in function.flags:
        kind = "Session" if function.parameters[-1].kind == "session" else "Communicator"
        return f"arg::ScopeWith(errhandler, mpi::ObjectKind::k{kind}).get()"
    scope = function.first_of(*SCOPES)
    if not scope:
        return "nullptr"
    cpp_class = KINDS[scope.kind].body_type.rstrip("&")
    address = f"&{scope.name}" if scope.direction == "in" else scope.name
    if scope.kind == "file":
        return f"mpi::File::ErrorScopeOf(arg::FindQuietly<{cpp_class}>({address}))"
    return f"arg::FindQuietly<{cpp_class}>({address})"


def _null_results(function: Function) -> list[str]:
    """A call that fails leaves no stale handle where it would have put a new object."""
    made = (p for p in function.parameters if p.direction == "out" and p.kind in SCOPES)
    return [f"if ({p.name} != nullptr) *{p.name} = MPI_{p.kind.upper()}_NULL;" for p in made]


def _checked_call(function: Function, large: bool) -> list[str]:
    converted = arguments(function, large)
    needed = "ToolInterface" if "tool" in function.flags else "Running"
    lines = [] if "anytime" in function.flags else [f"mpi::Require{needed}();"]
    lines += _null_results(function)
    for argument in checking_order(function, converted):
        lines.append(f"[[maybe_unused]] auto&& {argument.name}_arg = {argument.expression};")
    passed = [f"{argument.name}_arg" for argument in converted if argument.passed]
    call = f"{function.body}({', '.join(passed)})"
    guard = f"if (kChecked || !shortcut::{call}) " if "shortcut" in function.flags else ""
    return [*lines, f"{guard}api::{call};", "return MPI_SUCCESS;"]


def _entry_body(function: Function, large: bool) -> list[str]:
    names = ", ".join(p.name for p in function.parameters)
    if "cast" in function.flags:
        return [f"return mpi::HandleCast<{KINDS[function.result or 'int'].c_type}>({names});"]
    if function.result:
        return [f"return api::{function.name}({names});"]
    call = f'mpi::Call call("{c_name(function, large)}", __builtin_return_address(0));'
    fail = "FailAsTool()" if "tool" in function.flags else f"Fail({_error_scope(function)})"
    return [
        call,
        "try {",
        *(f"  {line}" for line in _checked_call(function, large)),
        "} catch (...) {",
        "  call.CaptureError();",
        "}",
        f"return call.{fail};",
    ]


def entry_points(includes: list[str], functions: list[Function]) -> str:
    lines = [NOTICE, *(f'#include "{header}"' for header in includes)]
    lines += ["using namespace limpid;", "namespace arg = mpi::arg;"]
    lines += ['#pragma GCC diagnostic ignored "-Wunused-parameter"', 'extern "C" {']
    exported = 'visibility("default")'
    for function in functions:
        for large in function.forms():
            heat = ", hot" if "shortcut" in function.flags and not large else ""
            lines.append(
                f"__attribute__(({exported}{heat})) {c_prototype(function, large, 'P')} {{"
            )
            lines += [f"  {line}" for line in _entry_body(function, large)]
            alias = f'{exported}{heat}, weak, alias("P{c_name(function, large)}")'
            lines.append("}")
            # Front ends have MPI_ and PMPI_ names of their own, and reach these by a third.
            for prefix in ("", "limpid_"):
                lines.append(f"{c_prototype(function, large, prefix)} __attribute__(({alias}));")
    return "\n".join([*lines, "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("product", choices=["header", "bodies", "entries"])
    parser.add_argument("--template", type=Path)
    parser.add_argument("--constants", type=Path)
    parser.add_argument("--include", action="append", default=[])
    parser.add_argument("chapters", type=Path, nargs="+")
    options = parser.parse_intermixed_args()
    functions = [function for path in options.chapters for function in read_chapter(path)]
    if options.product == "header":
        print(public_header(options.template, options.constants, functions))
    elif options.product == "bodies":
        print(body_declarations(functions))
    else:
        print(entry_points(options.include, functions))


if __name__ == "__main__":
    main()
