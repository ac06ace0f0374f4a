load("//bazel:defs.bzl", "limpid_library")

# Nothing calls a rule: each subscribes to events when the debug library is loaded.
limpid_library(
    name = "check",
    hdrs = glob(["**/*.h"]),
    debug_srcs = glob(["**/*.cc"]),
    visibility = [
        "//:__pkg__",
        "//bazel:above_check",
    ],
    deps = [
        "//mpi/dynamic",
        "//mpi/io",
        "//osc",
    ],
    alwayslink = True,
)
