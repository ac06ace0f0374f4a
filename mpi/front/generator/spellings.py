"""Writes a linker script with the other names under which MPICH and Open MPI export Fortran."""

from bindings import Binding, Language, bindings, with_all_descriptors
from table import Function
from value_classes import HANDLES

Aliases = dict[str, str]

_OWNERS = ("comm", "type", "win")
_CALLBACKS = [
    *(f"mpi_{o}_{role}_fn" for o in _OWNERS for role in ("dup", "null_copy", "null_delete")),
    "mpi_conversion_fn_null",
    "mpi_conversion_fn_null_c",
]
_WITHOUT_BINDING = [*_CALLBACKS, "mpi_dup_fn", "mpi_null_copy_fn", "mpi_null_delete_fn"]
_WITH_C_POINTER = ("alloc_mem", "win_allocate", "win_allocate_shared", "win_shared_query")
_SIZES = {
    "character": 1,
    "logical": 4,
    **{f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)},
    **{f"real{bits}": bits // 8 for bits in (32, 64, 128)},
    **{f"complex{bits}": bits // 4 for bits in (32, 64, 128)},
}
_SHORT_SIZES = {"ch": 1, "cx": 8, "d": 8, "i": 4, "i1": 1, "i2": 2, "i8": 8, "l": 4, "r": 4}


def _stem(binding: Binding) -> str:
    return f"mpi_{binding.name.lower()}"


def _spellings(plain: list[Binding]) -> Aliases:
    """For compilers that add no underscore, or two, or write in capitals."""
    targets = {prefix + _stem(b): f"{prefix}{_stem(b)}_" for b in plain for prefix in ("", "p")}
    for prefix in ("", "p"):
        targets |= {prefix + name: name + "_" for name in (*_WITHOUT_BINDING, "mpi_f_sync_reg")}
        targets |= {f"{prefix}mpi_{n}_cptr": f"{prefix}mpi_{n}_" for n in _WITH_C_POINTER}
    return {
        spelling: target
        for name, target in targets.items()
        for spelling in (name, name + "_", name + "__", name.upper())
    }


def _comparisons(pattern: str, equal: list[str], different: list[str]) -> Aliases:
    return {
        pattern.format(handle, name): f"limpid_handles_{'are_equal' if name in equal else 'differ'}"
        for handle in HANDLES
        for name in equal + different
    }


def _of_mpich(f08: list[Binding]) -> Aliases:
    """It passes every choice argument by a descriptor, and marks large counts in its own way."""
    aliases = {"mpi_f_sync_reg_f08ts_": "mpi_f_sync_reg_"}
    whole = {(b.function.name, b.large): b for b in with_all_descriptors(f08)}
    for binding in f08:
        target = _stem(whole.get((binding.function.name, binding.large), binding)) + "_"
        small = _stem(Binding(binding.function, Language.F08, False)).removeprefix("mpi")
        name = small + ("_large_" if binding.large else "_")
        aliases |= {"mpi" + name: target, "pmpir" + name: "p" + target}
        aliases[_stem(binding) + "_"] = target
    for what in ("class", "code", "string"):
        aliases[f"mpi_delete_error_{what}_f08_"] = f"mpi_remove_error_{what}_f08_"
    module = "__mpi_f08_types_MOD_mpi_"
    for name, size in _SIZES.items():
        mark = "" if name in ("character", "logical") else "x"
        aliases[f"{module}sizeof_{mark}{name}"] = f"limpid_sizeof_{size}"
    for name, size in _SHORT_SIZES.items():
        for shape in ("", "v"):
            aliases[f"__mpi_sizeofs_MOD_mpi_sizeof_{name}{shape}"] = f"limpid_sizeof_{size}"
    aliases |= {f"{module}status_{way}": f"mpi_status_{way}_f08_" for way in ("f2f08", "f082f")}
    equal = ["eq", "f08_eq_f", "f_eq_f08"]
    aliases |= _comparisons(module + "{}_{}", equal, [n.replace("eq", "neq") for n in equal])
    return aliases | _comparisons("__mpi_constants_MOD_{}{}", ["eq"], ["neq"])


def _of_open_mpi(plain: list[Binding], f08: list[Binding]) -> Aliases:
    """Its mpi_f08 passes a choice argument as mpif.h does."""
    own = set(map(_stem, f08))
    aliases = {}
    for prefix in ("", "p"):
        aliases[f"{prefix}mpi_f_sync_reg_f08_"] = "mpi_f_sync_reg_"
        for stem in map(_stem, plain):
            if stem + "_f08" not in own:
                aliases[f"{prefix}{stem}_f08_"] = f"{prefix}{stem}_"
        for name, size in _SIZES.items():
            for shape in ("scalar", *(f"r{rank}" for rank in range(1, 16))):
                aliases[f"{prefix}mpi_sizeof_{name}_{shape}_"] = f"limpid_sizeof_{size}"
    return aliases | _comparisons("__mpi_f08_types_MOD_ompi_{}_op_{}", ["eq"], ["ne"])


def linker_script(abi: str, functions: list[Function]) -> list[str]:
    plain, f08 = (bindings(functions, language) for language in (Language.FORTRAN, Language.F08))
    aliases = _spellings(plain)
    aliases |= {f"__mpi_f08_callbacks_MOD_{name}": name + "_" for name in _CALLBACKS}
    aliases |= _of_mpich(f08) if abi == "mpich" else _of_open_mpi(plain, f08)
    return [f"{name} = {target};" for name, target in aliases.items() if name != target]
