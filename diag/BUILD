load("//bazel:defs.bzl", "SELDOM_RUN", "limpid_library")

genrule(
    name = "generate_kinds",
    srcs = [
        "generate_kinds.py",
        "//docs:findings.md",
    ],
    outs = ["kinds.inc"],
    cmd = "python3 $(SRCS) > $@",
)

OF_EACH_CALL = [
    "debug/current_stack.cc",
    "debug/reporter.cc",
    "debug/unwinder.cc",
]

limpid_library(
    name = "seldom_run",
    srcs = glob(["*.cc"]),
    hdrs = glob(["**/*.h"]) + ["kinds.inc"],
    debug_copts = SELDOM_RUN,
    debug_srcs = glob(
        ["debug/*.cc"],
        exclude = OF_EACH_CALL,
    ),
    deps = ["//job"],
)

limpid_library(
    name = "diag",
    hdrs = glob(["**/*.h"]),
    debug_srcs = OF_EACH_CALL,
    visibility = ["//bazel:above_diag"],
    deps = [":seldom_run"],
)

cc_library(
    name = "for_front_ends",
    hdrs = ["call_site.h"],
    visibility = ["//mpi/object:__pkg__"],
)
