"""Turns a front end's parameter into the core's argument."""

import re

from bindings import BUFFERS, CHOICES, STRINGS, Binding, Language
from value_classes import enumerator, value_class_of
from kinds import callback_type, element_type
from table import Parameter

_DIRECTIONS = {"in": "Direction::kIn", "out": "Direction::kOut", "inout": "Direction::kInOut"}
_ADDRESSES = (*CHOICES, "opaque", "pointer", "fortran_logical", "argv", "callback")


def is_by_value(binding: Binding, parameter: Parameter) -> bool:
    """Whether the entry point gets a value, and not an address that it passes on or follows."""
    if parameter.kind in (*_ADDRESSES, "status", "f08_status", "string", "strings", "string_lists"):
        return False
    return not binding.is_fortran and parameter.direction == "in" and parameter.length is None


def _value(binding: Binding, name: str) -> str:
    """Of a scalar input, in the user's ABI."""
    parameter = binding.function.parameter(name)
    if is_by_value(binding, parameter):
        return name
    is_int = value_class_of(parameter) and parameter.kind != "view_start"
    c_type = "int" if is_int or binding.is_narrow else element_type(parameter, binding.large)
    return f"*static_cast<{c_type}*>({name})"


def _at_root(binding: Binding, count: str) -> str:
    return f"(entry.IsRoot({_value(binding, 'root')}, {_value(binding, 'comm')}) ? {count} : 0)"


def _programs(binding: Binding) -> str:
    is_multiple = binding.function.name == "Comm_spawn_multiple"
    return _at_root(binding, _value(binding, "count") if is_multiple else "1")


def _length(binding: Binding, parameter: Parameter) -> str:
    """Empty if it cannot be known."""
    function, name = binding.function, parameter.name
    if parameter.length is None:
        return "1"
    if parameter.length:
        return _value(binding, parameter.length)
    if counter := function.first_of("request_count"):
        return _value(binding, counter.name)
    if name == "array_of_info":
        return _programs(binding)
    if function.name == "T_event_get_info":
        return "num_elements ? *static_cast<int*>(num_elements) : 0"
    if name not in ("sendtypes", "recvtypes"):
        return ""
    comm = _value(binding, "comm")
    if function.body.startswith("Neighbor"):
        side = "kSending" if name == "sendtypes" else "kReceiving"
        return f"entry.Neighbors({comm}, Entry::Side::{side})"
    sendbuf = "sendbuf->base" if binding.language is Language.F08 else "sendbuf"
    return f"{f'entry.IsInPlace({sendbuf}) ? 0 : ' * (name == 'sendtypes')}entry.Peers({comm})"


def _adapter(binding: Binding, parameter: Parameter) -> str:
    name = parameter.operands[0]
    length = "MPI_Count" if binding.large else "int"
    owner = re.match("Comm|File|Session|Type|Win|", name)
    value_class = {"": "Comm", "Type": "Datatype"}.get(
        owner[0] if owner else "", name.split("_")[0]
    )
    of_owner = f"MPI_{value_class}, ValueClass::k{value_class}"
    for pattern, adapter in {
        "User": f"Reduce<{length}>",
        "[hH]andler": f"HandleError<{of_owner}>",
        "[cC]opy": f"CopyAttribute<{of_owner}, {'int' if binding.is_narrow else 'Word'}>",
        "[dD]elete": f"DeleteAttribute<{of_owner}>",
        "Grequest_query": "QueryRequest",
        "Grequest_free": "FreeRequest",
        "Grequest_cancel": "CancelRequest",
        "conversion": f"Convert<{length}, {int(parameter.name.startswith('write'))}>",
        "extent": "Extent",
        "T_event": "Notify",
    }.items():
        if re.search(pattern, name):
            return f"&adapters::{'Fortran' if binding.is_fortran else 'C'}::{adapter}"
    raise ValueError(f"no adapter for {name}")


def _string(binding: Binding, parameter: Parameter) -> str:
    name, function = parameter.name, binding.function
    if parameter.direction == "in":
        if not binding.is_fortran:
            return f"Any({name})"
        keeps_lead = function.name.endswith("_set_name") or function.name == "Add_error_string"
        length = (
            _at_root(binding, f"{name}_length") if "root" in parameter.flags else f"{name}_length"
        )
        lead = "kKept" if keeps_lead else "kDropped"
        return f"TextIn(Any({name}), {length}, TextIn::Lead::{lead})"
    if binding.is_fortran:
        capacity = f"{name}_length"
    elif parameter.operands:
        limit = parameter.operands[0]
        capacity = f"c_dialect[ValueClass::{enumerator(limit)}].FromCore(MPI_{limit})"
    else:
        return f"Any({name})"
    has_length = any(p.name == "resultlen" for p in function.parameters)
    return f"TextOut(entry, Any({name}), {capacity}, Any({'resultlen' if has_length else 0}))"


def _attribute(binding: Binding, parameter: Parameter) -> str:
    name = parameter.name
    if parameter.direction == "out":
        keyval = _value(binding, next(p.name for p in binding.parameters if p.kind == "keyval"))
        return f"AttributeOut(entry, {keyval}, {name}, {int(binding.is_narrow)})"
    if not binding.is_fortran:
        return f"Any({name})"
    return f"Any(*static_cast<{'int' if binding.is_narrow else 'Word'}*>({name}))"


def _translated(binding: Binding, parameter: Parameter, value_class: str) -> str:
    name, function = parameter.name, binding.function
    group = f"ValueClass::{enumerator(value_class)}"
    if parameter.direction == "in" and parameter.length is None:
        may_be_unset = parameter.flags & {"root", "unchecked"} or (
            value_class in ("datatype", "op")
            and any(
                "deferred" in p.flags or p.kind.endswith("_blocks") for p in function.parameters
            )
        )
        return (
            f"Any(entry.In{'IfDefined' if may_be_unset else ''}({group}, {_value(binding, name)}))"
        )
    length = _length(binding, parameter)
    if not length:
        return f"Any({name})"
    core_type = element_type(parameter, binding.large)
    return (
        f"Values<{core_type}>(entry, {group}, {_DIRECTIONS[parameter.direction]}, {name}, {length})"
    )


def _buffer(binding: Binding, parameter: Parameter) -> str:
    name = parameter.name
    if not binding.has_descriptor(parameter):
        return f"Any(entry.InIfDefined(ValueClass::kBuffer, WordOf({name})))"
    if parameter.kind in BUFFERS:
        return f"Array(entry, {name})"
    return f"Any(entry.In(ValueClass::kBuffer, WordOf({name}->base)))"


def description(binding: Binding, parameter: Parameter) -> str:
    """A foreign::Argument of mpif.h, or nothing if the parameter is no integer."""
    name, kind = parameter.name, parameter.kind
    if kind == "status":
        # MPI_Waitsome writes only as many as it completes.
        count = "1" if binding.function.name.endswith("some") else _length(binding, parameter)
        return f'entry.StatusArgument("{name}", {name}, {count or 1})'
    if kind in (*_ADDRESSES, *STRINGS, "f08_status", "seconds") or "root" in parameter.flags:
        return ""
    is_int = (value_class_of(parameter) and kind != "view_start") or binding.is_narrow
    c_type = "int" if is_int else element_type(parameter, False)
    # An array may be empty, or stand for none.
    return "" if parameter.length is not None else f'{{"{name}", {name}, sizeof({c_type}), 1}}'


def argument(binding: Binding, parameter: Parameter) -> str:
    name, kind, function = parameter.name, parameter.kind, binding.function
    if not binding.has(parameter):
        return "Any(0)"
    if function.name in ("Get_address", "Address") and kind in CHOICES and not binding.is_fortran:
        return f"Any({name})"
    if kind in CHOICES and "tool" not in function.flags:
        return _buffer(binding, parameter)
    if kind == "callback":
        core_type = callback_type(parameter, binding.large).rstrip("*")
        return f"entry.Adapt<{core_type}>({_adapter(binding, parameter)}, {name})"
    if kind == "string":
        return _string(binding, parameter)
    if kind in ("strings", "string_lists") and binding.is_fortran:
        first = "" if name == "array_of_commands" else "entry, "
        return f"TextLists({first}Any({name}), {name}_length, {_programs(binding)})"
    if kind == "capacity" and binding.is_fortran:
        return f"Capacity(Any({name}))"
    if kind in ("attribute", "state"):
        return _attribute(binding, parameter)
    if kind == "status":
        direction = _DIRECTIONS[parameter.direction]
        return f"Statuses(entry, {direction}, {name}, {_length(binding, parameter)})"
    if kind == "weight":
        return f"Any(entry.InIfDefined(ValueClass::kWeights, WordOf({name})))"
    if name == "array_of_errcodes":
        counts = next(p.name for p in function.parameters if p.name.endswith("maxprocs"))
        address = f"&{counts}" if is_by_value(binding, function.parameter(counts)) else counts
        return f"SpawnCodes(entry, {name}, Any({address}), {_programs(binding)})"
    if name == "array_of_integers":
        datatype, room = _value(binding, "datatype"), _value(binding, "max_integers")
        return f"Contents(entry, {datatype}, Any({name}), {room})"
    if name == "buffer_addr":
        # In mpif.h it is any variable, of which nothing is known.
        user = "&unused" if binding.language is Language.FORTRAN else name
        return f"Values<Word>(entry, ValueClass::kBuffer, Direction::kOut, {user})"
    if value_class := value_class_of(parameter):
        return _translated(binding, parameter, value_class)
    is_scalar_input = parameter.direction == "in" and parameter.length is None
    if is_scalar_input and kind not in (*_ADDRESSES, "strings", "string_lists"):
        return f"Any({_value(binding, name)})"
    if binding.is_narrow and kind in ("aint", "bytes"):
        return _translated(binding, parameter, "plain")
    return f"Any({name})"
