load("//bazel:defs.bzl", "NO_LINES", "limpid_library")
load("//mpi/api:api.bzl", "entry_points")

limpid_library(
    name = "osc",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["frag/decoding.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    debug_srcs = ["frag/decoding.cc"],
    visibility = ["//bazel:above_osc"],
    deps = [
        "//btl",
        "//memchecker",
        "//mpi/api",
        "//mpi/coll",
        "//mpi/p2p",
    ],
)

entry_points(
    name = "generate_entries",
    out = "entries.cc",
    chapters = ["one_sided"],
    includes = ["osc/bodies/shortcuts.h"],
)

limpid_library(
    name = "entries",
    srcs = ["entries.cc"],
    debug_copts = NO_LINES,
    visibility = ["//:__pkg__"],
    deps = [":osc"],
    alwayslink = True,
)
