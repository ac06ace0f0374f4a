load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

limpid_library(
    name = "job",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    debug_copts = SELDOM_RUN,
    visibility = ["//bazel:above_job"],
    deps = ["//base"],
)
