load("//bazel:defs.bzl", "NO_LINES", "limpid_library")
load("//mpi/api:api.bzl", "entry_points")

DEBUG_ONLY = [
    "frag/decoding.cc",
    "frag/outbox_life.cc",
]

limpid_library(
    name = "osc",
    srcs = glob(
        ["**/*.cc"],
        exclude = DEBUG_ONLY,
    ),
    hdrs = glob(["**/*.h"]),
    debug_srcs = DEBUG_ONLY,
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
