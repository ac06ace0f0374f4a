load("//bazel:defs.bzl", "limpid_library")

limpid_library(
    name = "protocol",
    hdrs = ["protocol.h"],
    visibility = ["//memchecker:__pkg__"],
)

exports_files(["NOTICE"])

# A script, since what it needs may be missing. For another Valgrind than the system's, build with
# --action_env=PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
genrule(
    name = "tool",
    srcs = glob([
        "**/*.cc",
        "*.h",
    ]) + ["build.sh"],
    outs = [
        "valgrind/limpid-amd64-linux",
        "valgrind/version",
        "valgrind/vgpreload_core-amd64-linux.so",
        "valgrind/vgpreload_limpid-amd64-linux.so",
    ],
    cmd = "$(location build.sh) $(RULEDIR)/valgrind",
    visibility = ["//:__pkg__"],
)
