load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "btl",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["debug/*.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    debug_srcs = glob(["debug/*.cc"]),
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
