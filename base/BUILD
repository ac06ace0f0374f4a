load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    linkopts = ["-pthread"],
    visibility = ["//:__subpackages__"],
)

cc_library(
    name = "for_front_ends",
    hdrs = [
        "call_site.h",
        "pinned.h",
    ],
    visibility = ["//mpi/object:__pkg__"],
)
