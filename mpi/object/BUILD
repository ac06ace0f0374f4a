load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "object",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    shared_deps = ["//mpi/api:mpi_h"],
    visibility = ["//mpi:clients"],
    deps = [
        "//memchecker",
        "//mpi/events",
    ],
)

cc_library(
    name = "for_front_ends",
    hdrs = [
        "foreign_call.h",
        "status.h",
    ],
    visibility = ["//mpi/front:__pkg__"],
    deps = [
        "//base:for_front_ends",
        "//diag:for_front_ends",
        "//mpi/api:mpi_h",
    ],
)
