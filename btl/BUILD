load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "btl",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//mpi:__subpackages__",
        "//osc:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//memchecker",
    ],
)
