load("//bazel:defs.bzl", "limpid_library")

# What mpi/ announces. check/ listens.
limpid_library(
    name = "events",
    hdrs = glob(["*.h"]),
    shared_deps = ["//mpi/api:mpi_h"],
    visibility = ["//mpi:clients"],
    deps = ["//diag"],
)
