"""Copies a library without the records of its functions and inlined calls, which Valgrind reads at
every start. Symbols and line tables stay, so each frame still has a name, a file and a line."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

UNIT = re.compile(r"Compilation Unit @ offset (\w+):")
NAME = re.compile(r"DW_AT_name.*: (\S+)")
FIRST_CHILD = re.compile(r"<1><(\w+)>")
ALIASES = ("MPI_*", "limpid_MPI_*")  # Valgrind finds them among the exported symbols.
LENGTH_SIZE = 4
END_OF_CHILDREN = b"\0"


def pruned(library: Path, section: bytes, kept: list[str]) -> bytes:
    command = ["readelf", "--debug-dump=info", "--dwarf-depth=1", str(library)]
    listing = subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"})
    parts = UNIT.split(listing)[1:]
    starts = [int(offset, 16) for offset in parts[::2]]
    if starts[:1] != [0]:
        raise SystemExit(f"readelf lists no compilation units in {library}")
    units = []
    for start, end, text in zip(starts, [*starts[1:], len(section)], parts[1::2]):
        name, child = NAME.search(text), FIRST_CHILD.search(text)
        if name and child and not any(folder in name[1] for folder in kept):
            root = section[start + LENGTH_SIZE : int(child[1], 16)] + END_OF_CHILDREN
            units.append(len(root).to_bytes(LENGTH_SIZE, "little") + root)
        else:
            units.append(section[start:end])
    return b"".join(units)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("kept", nargs="*", help="folders whose sources keep their records")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        section = Path(folder, "info")
        dump = f"--dump-section=.debug_info={section}"
        subprocess.run(["objcopy", dump, options.library, options.output], check=True)
        section.write_bytes(pruned(options.library, section.read_bytes(), options.kept))
        # The index of addresses would point to where the units were.
        changes = [f"--update-section=.debug_info={section}", "--remove-section=.debug_aranges"]
        changes += ["--wildcard", *(f"--strip-symbol={name}" for name in ALIASES)]
        subprocess.run(["objcopy", *changes, options.library, options.output], check=True)


if __name__ == "__main__":
    main()
