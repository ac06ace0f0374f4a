load("//bazel:defs.bzl", "TOOL_COPTS", "limpid_library")

# The optimized build gets the headers alone, so it cannot link a call that escapes its guard.
limpid_library(
    name = "memchecker",
    hdrs = glob(["*.h"]),
    debug_srcs = glob(["*.cc"]),
    visibility = ["//bazel:above_memchecker"],
    deps = [
        "//diag",
        "//memchecker/watch:protocol",
    ],
    alwayslink = True,
)

cc_binary(
    name = "liblimpid_memcheck.so",
    srcs = glob(["preload/*.cc"]) + ["loader_strncmp.cc"],
    copts = TOOL_COPTS + [
        "-fno-exceptions",
        "-fvisibility=hidden",
    ],
    linkopts = [
        "-Wl,--as-needed",
        "-Wl,-z,initfirst",
        "-Wl,-z,now",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = ["//job"],
)
