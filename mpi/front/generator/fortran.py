"""Writes mpif.h, and the modules mpi and mpi_f08."""

from bindings import CHOICES, STRINGS, Binding, Language
from facts import Facts
from value_classes import HANDLES
from kinds import element_type
from table import Constant, Parameter

_HANDLE_TYPES = [f"MPI_{kind.title()}" for kind in HANDLES]
_INTEGERS = {
    "MPI_Aint": "integer(MPI_ADDRESS_KIND)",
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
    "double": "double precision",
}
_KINDS = {"ADDRESS": 8, "COUNT": 8, "OFFSET": 8, "INTEGER": 4}
_STATUS_PLACES = {"STATUS_SIZE": 8, "SOURCE": 1, "TAG": 2, "ERROR": 3}


def _sentinels(facts: Facts, language: Language, indent: str) -> list[str]:
    lines = []
    for name, value in facts.fortran_values.items():
        if not value.startswith("&"):
            continue
        is_list = "STATUSES" in name
        if "STATUS" in name and language is Language.F08:
            declaration = f"type(MPI_Status) {name}{'(1)' * is_list}"
        elif "STATUS" in name:
            declaration = f"integer {name}(MPI_STATUS_SIZE{',1' * is_list})"
        elif "ARGV" in name:
            declaration = f"character(1) {name}({'1,1' if 'ARGVS' in name else '1'})"
        else:
            is_buffer = name in ("MPI_BOTTOM", "MPI_IN_PLACE", "MPI_BUFFER_AUTOMATIC")
            declaration = f"integer {name}{'' if is_buffer else '(1)'}"
        lines += [indent + declaration, f"{indent}common /{value[1:-1]}/ {name}"]
    return lines


def _numbers(constants: list[Constant]) -> dict[str, int]:
    numbers = {f"MPI_{kind}_KIND": size for kind, size in _KINDS.items()}
    numbers.update({f"MPI_{name}": place for name, place in _STATUS_PLACES.items()})
    for constant in constants:
        if constant.c_type == "int" and not constant.name.startswith(("MPI_T_", "MPI_F_")):
            # Fortran's strings have no terminator.
            numbers[constant.name] = constant.value - constant.name.startswith("MPI_MAX_")
    return numbers


def _parameters(values: dict[str, int]) -> list[str]:
    """In the columns that both source forms accept."""
    lines = []
    for name, value in values.items():
        kind = "(MPI_OFFSET_KIND)" if name == "MPI_DISPLACEMENT_CURRENT" else ""
        lines += [f"      integer{kind} {name}", f"      parameter ({name}={value})"]
    return lines


def _abilities(language: Language) -> list[str]:
    value = ".true." if language is Language.F08 else ".false."
    names = ("MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING")
    return [
        line for n in names for line in (f"      logical {n}", f"      parameter ({n}={value})")
    ]


def _handles(constants: list[Constant]) -> list[Constant]:
    return [constant for constant in constants if constant.c_type in _HANDLE_TYPES]


def _callbacks(constants: list[Constant]) -> list[Constant]:
    return [constant for constant in constants if "_function" in constant.c_type]


def _plain_declarations(constants: list[Constant], facts: Facts) -> list[str]:
    return [
        *_parameters({handle.name: handle.value for handle in _handles(constants)}),
        *_abilities(Language.FORTRAN),
        *_sentinels(facts, Language.FORTRAN, " " * 6),
        *(f"      external {callback.name}" for callback in _callbacks(constants)),
    ]


def include_file(constants: list[Constant], facts: Facts, all_bindings: list[Binding]) -> list[str]:
    lines = [*_parameters(_numbers(constants)), *_plain_declarations(constants, facts)]
    for binding in (b for b in all_bindings if b.function.result):
        for name in (f"MPI_{binding.name}", f"PMPI_{binding.name}"):
            lines += [f"      {_result_type(binding)} {name}", f"      external {name}"]
    return lines


def _result_type(binding: Binding) -> str:
    return _INTEGERS["double" if binding.function.result == "seconds" else "MPI_Aint"]


def _name(parameter: Parameter) -> str:
    return "assert" if parameter.name == "assertions" else parameter.name


def _type(binding: Binding, parameter: Parameter) -> str:
    kind, is_f08 = parameter.kind, binding.language is Language.F08
    if kind in STRINGS:
        return "character(*)"
    if kind in ("logical", "fortran_logical"):
        return "logical"
    if kind == "f08_status":
        return "type(MPI_Status)"
    if kind == "pointer":
        return "type(c_ptr)"
    c_type = element_type(parameter, binding.large)
    if kind in ("attribute", "state", "opaque"):
        c_type = "MPI_Aint"
    if is_f08 and c_type in (*_HANDLE_TYPES, "MPI_Status"):
        return f"type({c_type})"
    return "integer" if binding.is_narrow else _INTEGERS.get(c_type, "integer")


def _shape(binding: Binding, parameter: Parameter) -> str:
    is_array = parameter.length is not None or parameter.kind == "strings"
    if parameter.kind == "status" and binding.language is Language.FORTRAN:
        return f"(MPI_STATUS_SIZE{',*' * is_array})"
    shapes = {"rank_range": "(3,*)", "string_lists": "(count,*)"}
    return shapes.get(parameter.kind, "(*)" * is_array)


def _dummy(binding: Binding, parameter: Parameter) -> list[str]:
    name, kind = _name(parameter), parameter.kind
    if kind == "callback":
        if binding.language is Language.FORTRAN:
            return [f"external {name}"]
        widens = binding.large and not parameter.operands[0].endswith("extent_function")
        return [f"procedure(MPI_{parameter.operands[0]}{'_c' * widens}) :: {name}"]
    # Unless it is a target, gfortran assumes that its address is forgotten after the call.
    held = ", target" if "async" in parameter.flags else ""
    if binding.has_descriptor(parameter):
        return [f"type(*){held}{', asynchronous' * bool(held)} :: {name}(..)"]
    if kind in CHOICES or (kind == "pointer" and binding.language is Language.FORTRAN):
        return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"type(*){held} :: {name}(*)"]
    is_input = parameter.direction == "in" and kind not in ("opaque", "fortran_logical")
    attributes = ", intent(in)" * is_input + ", target" * (kind == "opaque")
    return [f"{_type(binding, parameter)}{attributes} :: {name}{_shape(binding, parameter)}"]


def _procedure(binding: Binding, prefix: str) -> list[str]:
    names = [_name(parameter) for parameter in binding.parameters] + ["ierror"] * binding.has_ierror
    keyword = "function" if binding.function.result else "subroutine"
    lines = [f"{keyword} {prefix}MPI_{binding.name}( &", *(f"{name}, &" for name in names[:-1])]
    lines += [f"{''.join(names[-1:])})", "import"]
    if binding.function.result:
        lines.append(f"{_result_type(binding)} {prefix}MPI_{binding.name}")
    for parameter in binding.parameters:
        lines += _dummy(binding, parameter)
    if binding.has_ierror:
        optional = ", optional" if binding.language is Language.F08 else ""
        lines.append(f"integer{optional}, intent(out) :: ierror")
    return [*lines, f"end {keyword}"]


def _interfaces(all_bindings: list[Binding]) -> list[str]:
    lines = []
    for prefix in ("", "P"):
        for binding in all_bindings:
            # Procedures cannot tell the two forms of a generic apart.
            has_callback = any(p.kind == "callback" for p in binding.parameters)
            generic = binding.c_name if has_callback else binding.function.name
            name = f" {prefix}MPI_{generic}" if binding.language is Language.F08 else ""
            lines += [f"interface{name}", *_procedure(binding, prefix), "end interface"]
    return lines


def _handle_types() -> list[str]:
    lines = []
    for name in _HANDLE_TYPES:
        lines += [f"type, bind(C) :: {name}", "integer(c_int) :: MPI_VAL", "end type"]
    for operator, word in (("==", "equal"), ("/=", "unequal")):
        procedures = [f"{word}_{name}" for name in _HANDLE_TYPES]
        lines += [f"interface operator({operator})", *(f"module procedure {p}" for p in procedures)]
        lines += ["end interface", *(f"private {procedure}" for procedure in procedures)]
    return lines


def _comparisons() -> list[str]:
    lines = []
    for operator, word in (("==", "equal"), ("/=", "unequal")):
        for name in _HANDLE_TYPES:
            lines += [f"elemental logical function {word}_{name}(a, b)"]
            lines += [f"type({name}), intent(in) :: a, b"]
            lines += [f"{word}_{name} = a%MPI_VAL {operator} b%MPI_VAL", "end function"]
    return lines


def modules(
    template: str,
    constants: list[Constant],
    facts: Facts,
    plain: list[Binding],
    f08: list[Binding],
) -> list[str]:
    modern = [c for c in _callbacks(constants) if c.c_type.split("_")[1] not in ("Copy", "Delete")]
    parts = {
        "NUMBERS": _parameters(_numbers(constants)),
        "HANDLE_TYPES": _handle_types(),
        "COMPARISONS": _comparisons(),
        "PLAIN": [*_plain_declarations(constants, facts), *_interfaces(plain)],
        "F08": [
            *(
                f"type({c.c_type}), parameter :: {c.name} = {c.c_type}({c.value})"
                for c in _handles(constants)
            ),
            *_abilities(Language.F08),
            *_sentinels(facts, Language.F08, ""),
            *(f"procedure({c.c_type.rstrip('*')}) :: {c.name}" for c in modern),
            *_interfaces(f08),
        ],
    }
    for name, lines in parts.items():
        template = template.replace(f"@{name}@", "\n".join(lines))
    return [template]
