load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "btl",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["debug/*.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    debug_srcs = glob(["debug/*.cc"]),
    visibility = ["//bazel:above_btl"],
    deps = ["//memchecker"],
)
