"""What each kind of parameter is in C, and how an entry point checks it."""

from dataclasses import dataclass

from table import Function, Parameter


@dataclass(frozen=True)
class Kind:
    c_type: str
    large_type: str = ""  # in the _c form, if it differs
    body_type: str = ""  # of a checked input, if it differs from c_type
    check: str = "Value"  # the function of mpi::arg that checks an input
    needs: str = ""  # the kind of another argument that the check depends on


def _handle(c_type: str, cpp_class: str) -> Kind:
    return Kind(c_type, body_type=f"{cpp_class}&", check=f"Object<{cpp_class}>")


def _pointer(c_type: str) -> Kind:
    return Kind(c_type, check="Opaque")


KINDS = {
    "int": Kind("int"),
    "fint": Kind("MPI_Fint"),
    "aint": Kind("MPI_Aint"),
    "int64": Kind("MPI_Count"),
    "offset": Kind("MPI_Offset"),
    "seconds": Kind("double"),
    "logical": Kind("int"),
    "keyval": Kind("int"),
    "rank": Kind("int"),
    "length": Kind("int", check="Length"),
    "dimensions": Kind("int", check="Dimensions"),
    "request_count": Kind("int", check="ElementCount"),
    "size": Kind("MPI_Aint", check="Size"),
    "tag": Kind("int", check="Tag"),
    "tag_pattern": Kind("int", check="TagPattern"),
    "dest": Kind("int", check="Peer", needs="comm"),
    "source": Kind("int", check="Source", needs="comm"),
    "root": Kind("int", check="Root", needs="comm"),
    "target": Kind("int", check="Peer", needs="win"),
    "view_start": Kind("MPI_Offset"),
    # To the library these are plain integers. Front ends translate them.
    **dict.fromkeys(
        """amode any_tag assertions capacity combiner comparison distribution distribution_argument
        error_code index lock_type order split_type thread_level tool_binding tool_scope topology
        typeclass var_class verbosity weight whence""".split(),
        Kind("int"),
    ),
    # These widen in the _c form.
    "count": Kind("int", "MPI_Count", "MPI_Count", "ElementCount"),
    "number": Kind("int", "MPI_Count", "MPI_Count"),
    "bytes": Kind("MPI_Aint", "MPI_Count", "MPI_Count"),
    "displacement": Kind("int", "MPI_Aint", "MPI_Count"),
    # Handles.
    "comm": _handle("MPI_Comm", "mpi::Communicator"),
    "datatype": _handle("MPI_Datatype", "mpi::Datatype"),
    "errhandler": _handle("MPI_Errhandler", "mpi::ErrorHandler"),
    "group": _handle("MPI_Group", "mpi::Group"),
    "info": _handle("MPI_Info", "mpi::Info"),
    "hints": Kind("MPI_Info", body_type="const mpi::Info&", check="Hints"),
    "op": _handle("MPI_Op", "mpi::Op"),
    "win": _handle("MPI_Win", "osc::Window"),
    "request": Kind("MPI_Request"),
    "message": Kind("MPI_Message"),
    "file": _handle("MPI_File", "mpi::File"),
    "session": _handle("MPI_Session", "mpi::Session"),
    # Memory.
    "input": _pointer("const void*"),
    "output": _pointer("void*"),
    "input_blocks": _pointer("const void*"),
    "output_blocks": _pointer("void*"),
    "const_choice": _pointer("const void*"),
    "choice": _pointer("void*"),
    "opaque": _pointer("void*"),
    "attribute": _pointer("void*"),  # in Fortran these two are integers
    "state": _pointer("void*"),
    "fortran_logical": _pointer("void*"),
    "pointer": _pointer("void*"),  # an output that receives an address
    "status": Kind("MPI_Status"),
    "f08_status": Kind("MPI_F08_status"),
    "string": Kind("const char*", body_type="std::string_view", check="String"),
    "argv": _pointer("char***"),
    "strings": _pointer("char**"),
    "string_lists": _pointer("char***"),
    "rank_range": Kind("int"),
    # The tool interface.
    "tool_enum": Kind("MPI_T_enum"),
    "cvar_handle": Kind("MPI_T_cvar_handle"),
    "pvar_handle": Kind("MPI_T_pvar_handle"),
    "pvar_session": Kind("MPI_T_pvar_session"),
    "event_instance": Kind("MPI_T_event_instance"),
    "event_registration": Kind("MPI_T_event_registration"),
    "callback_safety": Kind("MPI_T_cb_safety"),
    "source_order": Kind("MPI_T_source_order"),
}

SCOPES = ("comm", "win", "file", "session")  # the kinds that have error handlers

_WIDENING_CALLBACKS = {"User_function", "Datarep_conversion_function"}


def callback_type(parameter: Parameter, large: bool) -> str:
    name = parameter.operands[0]
    return f"MPI_{name}{'_c' if large and name in _WIDENING_CALLBACKS else ''}*"


def element_type(parameter: Parameter, large: bool) -> str:
    kind = KINDS[parameter.kind]
    return kind.large_type if large and kind.large_type else kind.c_type


def c_declaration(parameter: Parameter, large: bool) -> str:
    name, kind = parameter.name, parameter.kind
    is_input = parameter.direction == "in"
    if kind == "varargs":
        return "..."
    if kind == "callback":
        return f"{callback_type(parameter, large)} {name}"
    if kind == "rank_range":
        return f"int {name}[][3]"
    if kind == "string" and not is_input:
        return f"char* {name}"
    c_type = element_type(parameter, large)
    if parameter.length is not None:
        return f"{'const ' if is_input else ''}{c_type} {name}[]"
    if is_input and kind in ("status", "f08_status"):
        return f"const {c_type}* {name}"
    return (
        f"{c_type} {name}"
        if is_input or kind in ("pointer", "attribute", "argv")
        else f"{c_type}* {name}"
    )


def c_name(function: Function, large: bool) -> str:
    return f"MPI_{function.name}{'_c' if large else ''}"


def c_prototype(function: Function, large: bool, prefix: str) -> str:
    present = [p for p in function.parameters if large or "large_only" not in p.flags]
    parameters = ", ".join(c_declaration(p, large) for p in present) or "void"
    result = KINDS[function.result or "int"].c_type
    return f"{result} {prefix}{c_name(function, large)}({parameters})"
