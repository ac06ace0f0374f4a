"""Printers and commands for a rank that runs on Limpid's debug library: gdb -x limpid.py"""

from typing import Any

import gdb  # type: ignore[import]

# In the order of check/debugger.cc.
HANDLES = ["Request", "Datatype", "Comm", "Win"]
LISTS = {
    "queues": "Lists this rank's posted receives and unreceived messages.",
    "epochs": "Lists this rank's windows, each with its open epochs.",
    "fragments": "Lists the last fragments that this rank has sent or received.",
}
SHOWN_BYTES = 32


def ask(question: str, handle: int = 0) -> str:
    number = [*HANDLES, *LISTS].index(question)
    language = gdb.parameter("language")
    gdb.execute("set language c", to_string=True)
    try:
        call = f"((const char* (*)(unsigned, long))LimpidAnswer)({number}, {handle})"
        return str(gdb.parse_and_eval(call).string(errors="replace"))
    except gdb.error as error:
        return f"unknown, as this needs a live rank of the debug library ({error})"
    finally:
        gdb.execute(f"set language {language}", to_string=True)


class Printed:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


def describe_fragment(value: Any) -> str:
    span = value["bytes_"]
    address, size = int(span["_M_ptr"]), int(span["_M_extent"]["_M_extent_value"])
    if address == 0:
        return "no fragment"
    start = bytes(gdb.selected_inferior().read_memory(address, min(size, SHOWN_BYTES)))
    return (
        f"fragment of {size} bytes at {address:#x}: {start.hex(' ')}{' ...' * (size > SHOWN_BYTES)}"
    )


def printer_for(value: Any) -> Printed | None:
    kind = value.type.strip_typedefs().unqualified()
    if kind.tag == "limpid::btl::Fragment":
        return Printed(describe_fragment(value))
    name = (kind.target().tag or "") if kind.code == gdb.TYPE_CODE_PTR else ""
    if not name.startswith("MPI_ABI_") or name.removeprefix("MPI_ABI_") not in HANDLES:
        return None
    return Printed(f"{int(value):#x} <{ask(name.removeprefix('MPI_ABI_'), int(value))}>")


def add_command(name: str, help_text: str) -> None:
    def invoke(_self: object, _argument: str, _from_terminal: bool) -> None:
        print(ask(name))

    command = type(name, (gdb.Command,), {"__doc__": help_text, "invoke": invoke})
    command(f"limpid {name}", gdb.COMMAND_DATA)


gdb.pretty_printers.append(printer_for)
gdb.Command("limpid", gdb.COMMAND_DATA, gdb.COMPLETE_COMMAND, True)
for list_name, text in LISTS.items():
    add_command(list_name, text)
