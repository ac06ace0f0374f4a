"""Reads the directives in the comments of a checker case.

// ranks: 4           the size of the job
// mpiexec: FLAGS      more flags for the launcher
// valgrind: FLAGS     more flags for Valgrind
// expect: REGEX       must match plain Valgrind's output; {mark} stands for the line with
                       "// [mark]", and {stack} for the frames in between
// finding: KIND RANKS MARK...
                       the one finding, with its ranks ("0,1") and the lines of its steps
// severity: warning   if it is no error; "warning error" if timing decides how certain it is
// says: TEXT          must be in the report
// needs: shadow       if --check alone cannot find it
"""

import re
from pathlib import Path

from tests.harness import compile_program, line_of

FRAMES = r".*\n(?:==\d+== +(?:at|by) .*\n)*?==\d+== +(?:at|by) .*"


class Case:
    def __init__(self, source, *flags):
        self.source = source
        self.name = source.stem
        self.program = compile_program(source, "-I.", *flags)

    def directives(self, name):
        return re.findall(rf"^// {name}: (.*)$", self.source.read_text(), re.MULTILINE)

    def flags(self, name):
        return " ".join(self.directives(name)).split()

    def launcher_flags(self):
        return ["-n", *(self.flags("ranks") or [2]), *self.flags("mpiexec")]

    def line(self, mark):
        return line_of(self.source, f"// [{mark}]")

    def expectations(self):
        def expand(match):
            return FRAMES if match[1] == "stack" else re.escape(self.line(match[1])) + r"\b"

        return [re.sub(r"\{([a-z_]+)\}", expand, text) for text in self.directives("expect")]


def cases_in(folder, *flags):
    return [Case(source, *flags) for source in sorted(Path("tests/checker", folder).glob("*.c"))]
