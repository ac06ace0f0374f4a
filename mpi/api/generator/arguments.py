"""Turns a function's C parameters into the checked arguments of its body."""

from dataclasses import dataclass

from kinds import KINDS, SCOPES, callback_type, element_type
from table import Function, Parameter


@dataclass(frozen=True)
class Argument:
    name: str
    body_type: str
    expression: str  # may refer to an earlier argument as NAME_arg
    passed: bool = True  # False if the body learns the value through another argument


def _call(check: str, name: str, *more: str) -> str:
    return f"arg::{check}(" + ", ".join([name, f'"{name}"', *more]) + ")"


def _buffer(function: Function, parameter: Parameter) -> tuple[str, str]:
    *counts, datatype = parameter.operands
    count = counts[0] if counts else "1"
    names = f'"{parameter.name}", "{count if counts else "count"}", "{datatype}"'
    unchecked = f"mpi::BufferArgument{{{parameter.name}, {count}, {datatype}, {names}}}"
    if "deferred" in parameter.flags:
        return "const mpi::BufferArgument&", unchecked
    is_input = parameter.kind == "input"
    peer = function.first_of("dest" if is_input else "source", "target")
    check = f"CheckFor({peer.name}_arg)" if peer else "Check()"
    return f"const mpi::{'Const' if is_input else ''}Buffer&", f"{unchecked}.{check}"


def _blocks(function: Function, parameter: Parameter) -> tuple[str, str]:
    counts, displacements, types = parameter.operands
    per_rank = function.parameter(types).length is not None
    values = [parameter.name, counts, displacements, types if per_rank else f"&{types}"]
    names = [f'"{name}"' for name in (parameter.name, *parameter.operands)]
    fields = ", ".join([*values, "true" if per_rank else "false", *names])
    return "const mpi::BlocksArgument&", f"mpi::BlocksArgument{{{fields}}}"


def _array(parameter: Parameter, large: bool) -> tuple[str, str]:
    name, kind = parameter.name, KINDS[parameter.kind]
    length = f"{parameter.length}_arg"
    if not parameter.length:
        if kind.large_type:
            return "mpi::IntegerArray", f"mpi::IntegerArray({name})"
        return f"{'const ' if parameter.direction == 'in' else ''}{kind.c_type}*", name
    if kind.large_type:
        check = "Counts" if parameter.kind == "count" else "Integers"
        return "std::span<const MPI_Count>", _call(check, name, length)
    element = "mpi::RankRange" if parameter.kind == "rank_range" else element_type(parameter, large)
    if parameter.direction == "out":
        return f"std::span<{element}>", _call("OutArray", name, length)
    const = "const " if parameter.direction == "in" else ""
    return f"std::span<{const}{element}>", _call("Array", name, length)


def _output(parameter: Parameter) -> tuple[str, str]:
    name, kind = parameter.name, KINDS[parameter.kind]
    is_out = parameter.direction == "out"
    if parameter.kind == "argv":
        return kind.c_type, name
    if "optional" in parameter.flags or (parameter.kind == "status" and is_out):
        return "char*" if parameter.kind == "string" else f"{kind.c_type}*", name
    if parameter.kind == "string":
        return "char*", "&" + _call("Out", name)
    if parameter.kind in ("pointer", "attribute"):
        return "void*&", f'arg::Out(static_cast<void**>({name}), "{name}")'
    # A status that the user fills in by parts is partly undefined.
    reference = _call("Out" if is_out or parameter.kind == "status" else "InOut", name)
    if kind.large_type:
        return "mpi::IntegerOut", f"mpi::IntegerOut({reference})"
    return f"{kind.c_type}&", reference


def _input(function: Function, parameter: Parameter) -> tuple[str, str]:
    name, kind = parameter.name, KINDS[parameter.kind]
    if "unchecked" in parameter.flags or kind.check == "Opaque":
        return kind.c_type, name
    if parameter.kind in ("status", "f08_status"):
        return "const MPI_Status&", _call("Out", name)
    if parameter.flags & {"intra", "inter"}:
        return kind.body_type, _call(
            "Intracomm" if "intra" in parameter.flags else "Intercomm", name
        )
    other = function.first_of(kind.needs)
    more = [f"{other.name}_arg"] if other else []
    return kind.body_type or kind.c_type, _call(kind.check, name, *more)


def _convert(function: Function, parameter: Parameter, large: bool) -> tuple[str, str]:
    if parameter.kind == "callback":
        if callback_type(parameter, True) != callback_type(parameter, False):
            either = f"mpi::{'User' if 'User' in parameter.operands[0] else 'Conversion'}Function"
            return either, f"{either}({parameter.name})"
        return callback_type(parameter, large), parameter.name
    if parameter.kind in ("input", "output"):
        return _buffer(function, parameter)
    if parameter.kind.endswith("_blocks"):
        return _blocks(function, parameter)
    if parameter.length is not None:
        return _array(parameter, large)
    if parameter.direction != "in":
        return _output(parameter)
    return _input(function, parameter)


def arguments(function: Function, large: bool) -> list[Argument]:
    """The body's arguments, in the order of the C parameters."""
    folded = {name for p in function.parameters for name in p.operands}
    lengths = {p.length for p in function.parameters}
    result = []
    if "form" in function.flags:
        result.append(Argument("form", "mpi::Form", f"mpi::Form::k{'Large' if large else 'Int'}"))
    for parameter in function.parameters:
        if parameter.name in folded or parameter.kind == "varargs":
            continue
        body_type, expression = _convert(function, parameter, large)
        if "large_only" in parameter.flags and not large:
            expression = f"{body_type}{{}}"
        passed = parameter.name not in lengths
        if function.launch and parameter.kind in ("hints", "request"):
            passed = False
        result.append(Argument(parameter.name, body_type, expression, passed))
    if function.launch:
        request = "nullptr" if function.launch == "Blocking" else "&request_arg"
        launch = f"mpi::Launch{{mpi::Launch::Form::k{function.launch}, {request}}}"
        result.append(Argument("launch", "const mpi::Launch&", launch))
    return result


def checking_order(function: Function, unordered: list[Argument]) -> list[Argument]:
    """The object that errors are raised on, then ranks in it, then the rest."""

    def stage(argument: Argument) -> int:
        if argument.name in ("form", "launch"):
            return 3
        kind = function.parameter(argument.name).kind
        if kind in SCOPES:
            return 0
        return 1 if kind in KINDS and KINDS[kind].needs else 2

    return sorted(unordered, key=stage)
