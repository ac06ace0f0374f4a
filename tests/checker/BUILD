load("//tests:job_test.bzl", "job_test")

DATA = glob(["**/*.c"]) + [
    "case.h",
    "case_parts.h",
    "cases.py",
    "//docs:findings.md",
    "//examples:task_counter.c",
    "//tests:scenarios.h",
]

[job_test(
    name = name,
    src = src,
    case = case,
    data = DATA + ["//tests/rules:programs"],
) for name, src, case in [
    ("correct_test", "valgrind_test.py", "Correct"),
    ("bugs_test", "valgrind_test.py", "Bugs"),
    ("findings_test", "findings_test.py", "Findings"),
    ("memcheck_findings_test", "findings_test.py", "MemcheckFindings"),
    ("sanitizer_test", "findings_test.py", "AddressSanitizer"),
    ("report_test", "report_test.py", None),
]]

job_test(
    name = "thorough_test",
    src = "findings_test.py",
    case = "OtherFindingsUnderMemcheck",
    data = DATA,
    tags = ["manual"],
)

# Millions of round trips take many times as long on a shared core. tools/test_slow.sh runs it.
job_test(
    name = "cost_test",
    src = "cost_test.py",
    data = ["load.c"],
    tags = [
        "exclusive",
        "manual",
    ],
)

filegroup(
    name = "cases",
    srcs = DATA,
    visibility = ["//tests:__subpackages__"],
)
