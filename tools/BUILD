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

cc_binary(
    name = "launcher",
    srcs = glob(["mpiexec/*"]),
    copts = TOOL_COPTS,
    deps = [
        ":common",
        "//bazel:elf",
    ],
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
