"""Turns the rows of the manual's table of kinds into the macro calls that diag/kinds.h expands."""

import json
import re
import sys
from pathlib import Path

IS_ERROR = {"error": "true", "warning": "false"}


def macro_call(row: str) -> str:
    cells = [cell.strip().replace("`", "") for cell in row.strip("|").split("|")]
    if len(cells) != 4 or cells[1].split(",")[0] not in IS_ERROR:
        raise SystemExit(f"expected | `KIND` | error or warning | EXAMPLE | ADVICE |, not: {row}")
    name, severity, example, advice = cells
    enumerator = "k" + name.title().replace("-", "")
    texts = [json.dumps(text) for text in (name, example, advice)]
    texts.insert(1, IS_ERROR[severity.split(",")[0]])
    return f"LIMPID_KIND({enumerator}, {', '.join(texts)})"


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    print("\n".join(macro_call(line) for line in lines if re.match(r"\| `[a-z-]+` \|", line)))
