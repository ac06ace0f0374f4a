load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    linkopts = ["-pthread"],
    visibility = ["//bazel:above_base"],
)

cc_library(
    name = "for_front_ends",
    hdrs = ["pinned.h"],
    visibility = ["//mpi/object:__pkg__"],
)
