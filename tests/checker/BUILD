load("//tests:job_test.bzl", "job_test")

[job_test(
    name = name,
    src = "valgrind_test.py",
    case = case,
    data = glob(["**/*.c"]) + [
        "case.h",
        "cases.py",
        "//examples:task_counter.c",
    ],
) for name, case in [
    ("correct_test", "Correct"),
    ("bugs_test", "Bugs"),
]]
