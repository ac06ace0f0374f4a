load("//bazel:defs.bzl", "COPTS")
load("//tests:job_test.bzl", "job_test")

cc_library(
    name = "random_datatype",
    testonly = True,
    srcs = ["random_datatype.cc"],
    hdrs = ["random_datatype.h"],
    copts = COPTS + [
        "-O1",
        "-g1",
    ],
    linkstatic = True,
    visibility = ["//tests:__subpackages__"],
    deps = ["//mpi/api:mpi_h"],
)

# For a run that would not use the optimized library.
config_setting(
    name = "links_debug_library",
    define_values = {"suite": "debug"},
)

cc_binary(
    name = "suite",
    testonly = True,
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["random_datatype.*"],
    ) + select({
        ":links_debug_library": ["//:debug/libmpi_abi.so.1"],
        "//conditions:default": ["//:optimized/libmpi_abi.so.1"],
    }),
    copts = COPTS + [
        "-O1",
        "-g1",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":random_datatype",
        "//bazel:gtest",
        "//mpi/api:mpi_h",
        "//tests:jitter",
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

# tools/test_slow.sh runs it.
job_test(
    name = "thorough_test",
    src = "matrix_test.py",
    case = "UnderValgrindThoroughly",
    data = [":suite"],
    tags = ["manual"],
)

job_test(
    name = "coverage_test",
    src = "coverage_test.py",
    data = [
        ":suite",
        "//mpi/api:generator",
        "//mpi/api:tables",
    ],
)
