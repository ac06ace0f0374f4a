load(":defs.bzl", "TOOL_COPTS")

package(default_visibility = ["//visibility:public"])

exports_files(["prune_debug_info.py"])

# A layer is visible only to those after it, and to the programs on top of all.
LAYERS = [
    "base",
    "job",
    "diag",
    "memchecker",
    "btl",
    "mpi",
    "osc",
    "check",
]

[package_group(
    name = "above_" + layer,
    packages = ["//%s/..." % user for user in LAYERS[position + 1:] + [
        "tests",
        "tools",
    ]],
) for position, layer in enumerate(LAYERS)]

# For a shared library with a version script: its own copy of the little C++ runtime that it uses.
# A C program then loads neither libstdc++ nor libm, both of which Valgrind is slow to read.
cc_library(
    name = "private_runtime",
    srcs = ["private_runtime.cc"],
    copts = TOOL_COPTS,
    linkopts = [
        "-l:libstdc++.a",
        "-Wl,--as-needed",
    ],
    linkstatic = True,
    alwayslink = True,
)

# System libraries: their headers are on the compiler's own search path.
cc_library(
    name = "elf",
    linkopts = ["-lelf"],
)

cc_library(
    name = "hwloc",
    linkopts = ["-lhwloc"],
)

cc_library(
    name = "pugixml",
    linkopts = ["-lpugixml"],
)

cc_library(
    name = "gtest",
    testonly = True,
    linkopts = [
        "-lgtest",
        "-pthread",
    ],
)

cc_library(
    name = "gtest_main",
    testonly = True,
    linkopts = ["-lgtest_main"],
    deps = [":gtest"],
)

config_setting(
    name = "clang",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "clang"},
)

config_setting(
    name = "aarch64",
    values = {"cpu": "aarch64"},
)

config_setting(
    name = "aarch64_by_cross_compiler",
    define_values = {"target": "aarch64"},
)
