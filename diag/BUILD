load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "diag",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    visibility = ["//bazel:above_diag"],
    deps = ["//job"],
)

cc_library(
    name = "for_front_ends",
    hdrs = ["call_site.h"],
    visibility = ["//mpi/object:__pkg__"],
)
