"""Buffers, windows and Fortran's arguments against the variables that DWARF describes."""

from tests.harness import SCRATCH
from tests.reports import checked
from tests.rules.marks import MarkedCase, build

CHECK = ("--check", "-n", 1)
LENIENT = ("-w", "-fallow-argument-mismatch", "-J", SCRATCH)


class Variables(MarkedCase):
    def test_c(self):
        for flags, mode in [((), "--check"), ((), "--memcheck"), (("-gdwarf-4",), "--check")]:
            with self.subTest(flags=flags, mode=mode):
                job = self.assert_marks("variables.c", build("variables.c", *flags), mode, "-n", 1)
                self.assertRegex(job.stderr, r"0 to 23 of row \(variables.c:\d+\), which has 16")
                self.assertRegex(job.stderr, r"is heights .* which is double, .* has MPI_INT")

    def test_cxx(self):
        job = self.assert_marks("variables.cc", build("variables.cc"), *CHECK)
        self.assertIn("settings.restart", job.stderr)

    def test_fortran(self):
        program = build("variables.F90", *LENIENT)
        for mode in ("--check", "--memcheck"):
            self.assert_marks("variables.F90", program, mode, "-n", 1)

    def test_optimized_code_is_silent_if_correct_and_only_warned_of_its_stack(self):
        for level in ("-O2", "-Os"):
            for name in ("variables.c", "variables.cc", "variables.F90"):
                flags = LENIENT if name.endswith("F90") else ()
                with self.subTest(level=level, name=name):
                    self.assert_clean(checked(*CHECK, build(name, level, *flags)))
        findings = checked(*CHECK, build("variables.c", "-O2"), "bug").findings
        severities = {
            name: {each["severity"] for each in findings if f"of {name} " in each["summary"]}
            for name in ("row", "weights")
        }
        self.assertEqual(severities, {"row": {"warning"}, "weights": {"error"}})

    def test_without_debug_information_static_sizes_are_known(self):
        program = build("variables.c", "-g0")
        self.assert_clean(checked(*CHECK, program))
        job = checked(*CHECK, program, "bug")
        self.assertIn("of weights, which has 64 bytes [variable-overrun]", job.stderr)

    def test_a_window_past_its_heap_block(self):
        self.assert_marks("heap_window.c", build("heap_window.c"), "--memcheck", "-n", 1)
