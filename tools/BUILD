load("//bazel:defs.bzl", "TOOL_COPTS")

package(default_visibility = ["//:__pkg__"])

exports_files([
    "install.sh",
    "limpid.pc",
])

cc_library(
    name = "common",
    srcs = glob(["common/*.cc"]),
    hdrs = glob(["common/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    deps = ["//base"],
)

cc_library(
    name = "report",
    srcs = glob(["report/*.cc"]),
    hdrs = glob(["report/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    deps = [
        "//base",
        "//bazel:pugixml",
    ],
)

cc_library(
    name = "launching",
    srcs = glob(
        ["mpiexec/*.cc"],
        exclude = ["mpiexec/main.cc"],
    ),
    hdrs = glob(["mpiexec/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":common",
        ":report",
        "//bazel:elf",
    ],
)

cc_binary(
    name = "launcher",
    srcs = ["mpiexec/main.cc"],
    copts = TOOL_COPTS,
    deps = [":launching"],
)

cc_binary(
    name = "compiler_wrapper",
    srcs = ["wrapper/main.cc"],
    copts = TOOL_COPTS,
    deps = [":common"],
)

cc_binary(
    name = "limpid_info",
    srcs = ["info/main.cc"],
    copts = TOOL_COPTS,
    deps = [
        ":common",
        "//mpi/api:mpi_h",
    ],
)
