"""The groups of constants that one parameter may hold, whose values differ between ABIs."""

import re
from dataclasses import dataclass

from table import Constant, Parameter


@dataclass(frozen=True)
class Family:
    rule: str  # a Translation::Rule
    members: str  # a C type of handles, or a pattern for names without MPI_
    is_wide: bool = False  # 64 bits in every ABI

    def has(self, constant: Constant) -> bool:
        name = constant.name.removeprefix("MPI_")
        return constant.c_type == self.members or re.fullmatch(self.members, name) is not None


HANDLES = "comm datatype errhandler file group info message op request session win".split()

# Named after the kinds of parameter.
FAMILIES = {
    **{kind: Family("kHandle", f"MPI_{kind.title()}") for kind in HANDLES},
    "keyval": Family(
        "kHandle",
        "KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE|"
        "WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL)",
    ),
    "error_code": Family("kErrorCode", "SUCCESS|(T_)?ERR_.*"),
    "amode": Family("kFlags", "MODE_(?!NO).*"),
    "assertions": Family("kFlags", "MODE_NO.*"),
    "index": Family("kIndex", ""),
    "plain": Family("kChoice", ""),
    "rank": Family("kChoice", "ANY_SOURCE|PROC_NULL|ROOT"),
    "any_tag": Family("kChoice", "ANY_TAG"),
    "combiner": Family("kChoice", "COMBINER_.*"),
    "comparison": Family("kChoice", "IDENT|CONGRUENT|SIMILAR|UNEQUAL"),
    "distribution": Family("kChoice", "DISTRIBUTE_(NONE|BLOCK|CYCLIC)"),
    "distribution_argument": Family("kAddress", "DISTRIBUTE_DFLT_DARG"),
    "lock_type": Family("kChoice", "LOCK_.*"),
    "order": Family("kChoice", "ORDER_.*"),
    "split_type": Family("kChoice", "COMM_TYPE_.*"),
    "thread_level": Family("kChoice", "THREAD_.*"),
    "topology": Family("kChoice", "CART|GRAPH|DIST_GRAPH"),
    "typeclass": Family("kChoice", "TYPECLASS_.*"),
    "view_start": Family("kChoice", "DISPLACEMENT_CURRENT", True),
    "whence": Family("kChoice", "SEEK_.*"),
    "window_flavor": Family("kChoice", "WIN_FLAVOR_.*"),
    "window_model": Family("kChoice", "WIN_UNIFIED|WIN_SEPARATE"),
    "callback_safety": Family("kChoice", "T_CB_.*"),
    "pvar_handle": Family("kAddress", "T_PVAR_ALL_HANDLES", True),
    "source_order": Family("kChoice", "T_SOURCE_.*"),
    "tool_binding": Family("kChoice", "T_BIND_.*"),
    "tool_scope": Family("kChoice", "T_SCOPE_.*"),
    "var_class": Family("kChoice", "T_PVAR_CLASS_.*"),
    "verbosity": Family("kChoice", "T_VERBOSITY_.*"),
    "buffer": Family("kAddress", "BOTTOM|IN_PLACE|BUFFER_AUTOMATIC", True),
    "weights": Family("kAddress", "UNWEIGHTED|WEIGHTS_EMPTY", True),
    "ignored": Family("kAddress", "STATUS(ES)?_IGNORE|ERRCODES_IGNORE|ARGVS?_NULL", True),
    # Read backwards, this gives an ABI's capacity for a kind of string.
    **{
        f"max_{name.lower()}": Family("kChoice", f"MAX_{name}")
        for name in "DATAREP_STRING ERROR_STRING INFO_KEY LIBRARY_VERSION_STRING OBJECT_NAME "
        "PORT_NAME PROCESSOR_NAME".split()
    },
}

_LIKE = {
    **dict.fromkeys(("dest", "source", "root", "target"), "rank"),
    "hints": "info",
    "tag_pattern": "any_tag",
}


def family_of(parameter: Parameter) -> str | None:
    name = _LIKE.get(parameter.kind, parameter.kind)
    return name if name in FAMILIES else None


def enumerator(family: str) -> str:
    return "k" + family.title().replace("_", "")
