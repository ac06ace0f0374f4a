package(default_visibility = ["//visibility:public"])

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
