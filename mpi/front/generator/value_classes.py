"""The groups of constants that one parameter may hold, whose values differ between ABIs."""

import re
from dataclasses import dataclass

from table import Constant, Parameter


@dataclass(frozen=True)
class ValueClass:
    rule: str  # a Translation::Rule
    members: str  # a C type of handles, or a pattern for names without MPI_
    is_wide: bool = False  # 64 bits in every ABI

    def has(self, constant: Constant) -> bool:
        name = constant.name.removeprefix("MPI_")
        return constant.c_type == self.members or re.fullmatch(self.members, name) is not None


HANDLES = "comm datatype errhandler file group info message op request session win".split()

# Named after the kinds of parameter.
VALUE_CLASSES = {
    **{kind: ValueClass("kHandle", f"MPI_{kind.title()}") for kind in HANDLES},
    "keyval": ValueClass(
        "kHandle",
        "KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE|"
        "WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL)",
    ),
    "error_code": ValueClass("kErrorCode", "SUCCESS|(T_)?ERR_.*"),
    "amode": ValueClass("kFlags", "MODE_(?!NO).*"),
    "assertions": ValueClass("kFlags", "MODE_NO.*"),
    "index": ValueClass("kIndex", ""),
    "plain": ValueClass("kChoice", ""),
    "rank": ValueClass("kChoice", "ANY_SOURCE|PROC_NULL|ROOT"),
    "any_tag": ValueClass("kChoice", "ANY_TAG"),
    "combiner": ValueClass("kChoice", "COMBINER_.*"),
    "comparison": ValueClass("kChoice", "IDENT|CONGRUENT|SIMILAR|UNEQUAL"),
    "distribution": ValueClass("kChoice", "DISTRIBUTE_(NONE|BLOCK|CYCLIC)"),
    "distribution_argument": ValueClass("kAddress", "DISTRIBUTE_DFLT_DARG"),
    "lock_type": ValueClass("kChoice", "LOCK_.*"),
    "order": ValueClass("kChoice", "ORDER_.*"),
    "split_type": ValueClass("kChoice", "COMM_TYPE_.*"),
    "thread_level": ValueClass("kChoice", "THREAD_.*"),
    "topology": ValueClass("kChoice", "CART|GRAPH|DIST_GRAPH"),
    "typeclass": ValueClass("kChoice", "TYPECLASS_.*"),
    "view_start": ValueClass("kChoice", "DISPLACEMENT_CURRENT", True),
    "whence": ValueClass("kChoice", "SEEK_.*"),
    "window_flavor": ValueClass("kChoice", "WIN_FLAVOR_.*"),
    "window_model": ValueClass("kChoice", "WIN_UNIFIED|WIN_SEPARATE"),
    "callback_safety": ValueClass("kChoice", "T_CB_.*"),
    "pvar_handle": ValueClass("kAddress", "T_PVAR_ALL_HANDLES", True),
    "source_order": ValueClass("kChoice", "T_SOURCE_.*"),
    "tool_binding": ValueClass("kChoice", "T_BIND_.*"),
    "tool_scope": ValueClass("kChoice", "T_SCOPE_.*"),
    "var_class": ValueClass("kChoice", "T_PVAR_CLASS_.*"),
    "verbosity": ValueClass("kChoice", "T_VERBOSITY_.*"),
    "buffer": ValueClass("kAddress", "BOTTOM|IN_PLACE|BUFFER_AUTOMATIC", True),
    "weights": ValueClass("kAddress", "UNWEIGHTED|WEIGHTS_EMPTY", True),
    "ignored": ValueClass("kAddress", "STATUS(ES)?_IGNORE|ERRCODES_IGNORE|ARGVS?_NULL", True),
    # Read backwards, this gives an ABI's capacity for a kind of string.
    **{
        f"max_{name.lower()}": ValueClass("kChoice", f"MAX_{name}")
        for name in "DATAREP_STRING ERROR_STRING INFO_KEY LIBRARY_VERSION_STRING OBJECT_NAME "
        "PORT_NAME PROCESSOR_NAME".split()
    },
}

_LIKE = {
    **dict.fromkeys(("dest", "source", "root", "target"), "rank"),
    "hints": "info",
    "tag_pattern": "any_tag",
}


def value_class_of(parameter: Parameter) -> str | None:
    name = _LIKE.get(parameter.kind, parameter.kind)
    return name if name in VALUE_CLASSES else None


def enumerator(value_class: str) -> str:
    return "k" + value_class.title().replace("_", "")
