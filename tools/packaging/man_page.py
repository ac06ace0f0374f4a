"""Writes the man page of a tool from its --help. Usage: man_page.py PROGRAM NAME SUMMARY"""

import re
import subprocess
import sys


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def paragraph(text: str) -> list[str]:
    heading, *rest = text.splitlines()
    if not heading.endswith(":"):
        return [".PP", escaped(" ".join([heading, *rest]))]
    lines = [".SS " + escaped(heading.removesuffix(":"))]
    for option in rest:
        names, *meaning = re.split(r"  +(?=\S)", option.strip(), maxsplit=1)
        lines += [".TP", f"\\fB{escaped(names)}\\fR", *map(escaped, meaning)]
    return lines


def main() -> None:
    program, name, summary = sys.argv[1:]
    help_text = subprocess.check_output([name, "--help"], executable=program, text=True)
    usage, *paragraphs = help_text.strip().split("\n\n")
    lines = [f'.TH {name.upper()} 1 "" Limpid', ".SH NAME", f"{name} \\- {summary}"]
    lines += [".SH SYNOPSIS", escaped(usage.removeprefix("usage: ")), ".SH DESCRIPTION"]
    lines += [line for text in paragraphs for line in paragraph(text)]
    print(
        "\n".join(
            [*lines, ".SH SEE ALSO", "The manual, in share/doc/limpid of the installed tree."]
        )
    )


if __name__ == "__main__":
    main()
