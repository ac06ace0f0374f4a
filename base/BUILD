load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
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
