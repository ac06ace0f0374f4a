"""Which functions and parameters each binding has."""

from dataclasses import dataclass
from enum import Enum

from kinds import KINDS
from table import Function, Parameter

BUFFERS = ("input", "output", "input_blocks", "output_blocks")
CHOICES = (*BUFFERS, "choice", "const_choice")
STRINGS = ("string", "strings", "string_lists")


class Language(Enum):
    C = "c"  # of the foreign ABIs
    FORTRAN = "fortran"  # mpif.h and the module mpi
    F08 = "f08"


@dataclass(frozen=True)
class Binding:
    """One form of a function in one language."""

    function: Function
    language: Language
    large: bool
    describes_all: bool = False  # passes every choice argument by a descriptor, as MPICH does

    @property
    def is_fortran(self) -> bool:
        return self.language is not Language.C

    @property
    def c_name(self) -> str:
        return self.function.name + ("_c" if self.large else "")

    @property
    def name(self) -> str:
        """Without MPI_. In mpi_f08 it is the specific name that the standard gives."""
        if self.language is not Language.F08:
            return self.c_name
        has_choice = any(p.kind in CHOICES for p in self.function.parameters)
        suffix = "_f08ts" if has_choice else "_f08"
        return self.c_name + suffix + ("_whole" if self.describes_all else "")

    @property
    def parameters(self) -> list[Parameter]:
        return [p for p in self.function.parameters if self.has(p)]

    @property
    def has_ierror(self) -> bool:
        return self.is_fortran and not self.function.result and self.function.name != "Pcontrol"

    @property
    def is_narrow(self) -> bool:
        return self.is_fortran and "narrow" in self.function.flags

    def has(self, parameter: Parameter) -> bool:
        if parameter.kind == "varargs" or ("large_only" in parameter.flags and not self.large):
            return False
        is_command_line = parameter.name in ("argc", "argv") and "root" not in parameter.flags
        return not (self.is_fortran and is_command_line)

    def has_descriptor(self, parameter: Parameter) -> bool:
        """The compiler may copy other memory that is needed only during the call."""
        is_held = parameter.kind in CHOICES and ("async" in parameter.flags or self.describes_all)
        return self.language is Language.F08 and (parameter.kind in BUFFERS or is_held)


def _is_in_fortran(function: Function, language: Language) -> bool:
    if function.flags & {"tool", "cast"}:
        return False
    if "outside_abi" in function.flags and function.name.startswith("Status_"):
        return function.name in ("Status_f2f08", "Status_f082f")
    return language is Language.FORTRAN or not function.flags & {"outside_abi", "narrow"}


def _widens_in_fortran(function: Function) -> bool:
    """An address and a count are the same kind of integer."""
    kinds = (KINDS[p.kind] for p in function.parameters if p.kind in KINDS)
    has_callback = any(p.kind == "callback" for p in function.parameters)
    return has_callback or any(kind.c_type == "int" and kind.large_type for kind in kinds)


def bindings(functions: list[Function], language: Language) -> list[Binding]:
    result = []
    for function in functions:
        if language is Language.C:
            forms = function.forms()
        elif not _is_in_fortran(function, language):
            forms = []
        else:
            has_large = language is Language.F08 and _widens_in_fortran(function)
            forms = function.forms() if has_large else [False]
        result += [Binding(function, language, large) for large in forms]
    return result


def with_all_descriptors(f08: list[Binding]) -> list[Binding]:
    """Those that are different if every choice argument has a descriptor."""
    return [
        Binding(binding.function, binding.language, binding.large, True)
        for binding in f08
        if any(p.kind in CHOICES and not binding.has_descriptor(p) for p in binding.parameters)
    ]
