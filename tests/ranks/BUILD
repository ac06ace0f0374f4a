load("//bazel:defs.bzl", "COPTS")
load("//tests:job_test.bzl", "job_test")

cc_binary(
    name = "suite",
    testonly = True,
    srcs = glob([
        "*.cc",
        "*.h",
    ]) + ["//:optimized/libmpi_abi.so.1"],
    copts = COPTS + [
        "-O1",
        "-g1",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//bazel:gtest",
        "//mpi/api:mpi_h",
    ],
)

[job_test(
    name = name,
    src = "matrix_test.py",
    case = case,
    data = [":suite"],
) for name, case in [
    ("native_test", "Native"),
    ("valgrind_test", "UnderValgrind"),
]]

job_test(
    name = "coverage_test",
    src = "coverage_test.py",
    data = [
        ":suite",
        "//mpi/api:generator",
        "//mpi/api:tables",
    ],
)
