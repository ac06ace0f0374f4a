load("//tests:job_test.bzl", "job_test")

DATA = glob(["programs/*"]) + [
    "marks.py",
    "//tests/checker:cases",
]

[job_test(
    name = name,
    src = name + ".py",
    data = DATA,
) for name in [
    "orders_test",
    "rules_test",
    "variables_test",
]]

# It needs clang: tools/test_foreign.sh runs it.
job_test(
    name = "clang_test",
    src = "clang_test.py",
    data = DATA + ["variables_test.py"],
    tags = ["manual"],
)

filegroup(
    name = "programs",
    srcs = glob(["programs/*"]),
    visibility = ["//tests:__subpackages__"],
)
