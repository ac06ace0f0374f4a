load("//bazel:defs.bzl", "NO_LINES", "limpid_library")
load(":api.bzl", "body_declarations", "entry_points", "public_header")

package(default_visibility = ["//mpi:clients"])

TABLES = glob(["table/*.api"])

CHAPTERS = [table[len("table/"):-len(".api")] for table in TABLES]

exports_files(TABLES + [
    "exports.lds",
    "generator/generate.py",
])

filegroup(
    name = "tables",
    srcs = TABLES,
)

filegroup(
    name = "generator",
    srcs = glob(
        ["generator/*.py"],
        exclude = ["generator/generate.py"],
    ),
)

public_header(
    name = "generate_mpi_h",
    out = "include/mpi.h",
    chapters = CHAPTERS,
)

cc_library(
    name = "mpi_h",
    hdrs = ["include/mpi.h"],
    includes = ["include"],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "mpi_h_file",
    srcs = ["include/mpi.h"],
    visibility = ["//:__pkg__"],
)

[body_declarations(
    name = "declare_" + chapter,
    out = chapter + ".h",
    chapter = chapter,
) for chapter in CHAPTERS]

limpid_library(
    name = "api",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + [chapter + ".h" for chapter in CHAPTERS],
    deps = [
        "//mpi/coll",
        "//mpi/comm",
        "//mpi/runtime",
    ],
)

# The entry points of the one-sided chapter are in osc/.
entry_points(
    name = "generate_entries",
    out = "entries.cc",
    chapters = [chapter for chapter in CHAPTERS if chapter != "one_sided"],
    includes = [
        "mpi/bodies/messages/shortcuts.h",
        "mpi/io/file.h",
    ],
)

limpid_library(
    name = "entries",
    srcs = ["entries.cc"],
    debug_copts = NO_LINES,
    visibility = ["//:__pkg__"],
    deps = [
        ":api",
        "//mpi/bodies",
    ],
    alwayslink = True,
)
