#!/usr/bin/env python3
"""Builds Limpid, and writes compile_commands.json for editors, with the debug build's flags."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UNKNOWN_TO_CLANG = ("-fno-canonical-system-headers", "-flto", "-fno-gnu-unique")


def main() -> None:
    subprocess.run(["bazel", "build", "//:install"], cwd=ROOT, check=True)  # Generated headers.
    query = ["bazel", "aquery", "--output=jsonproto", 'mnemonic("CppCompile", //...)']
    actions = json.loads(subprocess.check_output(query, cwd=ROOT))["actions"]
    actions.sort(key=lambda action: "-DLIMPID_CHECKED" in action["arguments"])  # The last wins.
    entries = {}
    for action in actions:
        words = [word for word in action["arguments"] if not word.startswith(UNKNOWN_TO_CLANG)]
        source = words[words.index("-c") + 1]
        entries[source] = {"directory": str(ROOT), "file": source, "arguments": words}
    (ROOT / "compile_commands.json").write_text(json.dumps(list(entries.values()), indent=1))
    print(f"compile_commands.json has {len(entries)} files")


if __name__ == "__main__":
    main()
