load("//bazel:defs.bzl", "limpid_library")

# The optimized build gets the headers alone, so it cannot link a call that escapes its guard.
limpid_library(
    name = "memchecker",
    hdrs = glob(["*.h"]),
    debug_srcs = glob(["*.cc"]),
    visibility = ["//bazel:above_memchecker"],
    deps = ["//diag"],
)
