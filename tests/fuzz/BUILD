load("//bazel:defs.bzl", "COPTS")

# For each target, the build that it tests, and its libraries.
TARGETS = {
    "datatype_descriptions": ("_debug", ["//mpi/datatype:datatype_debug"]),
    "fragments": ("_debug", [
        "//check:check_debug",
    ]),
    "handshake": ("_debug", ["//btl:btl_debug"]),
    "host_files": ("", ["//tools:launching"]),
    "parameter_files": ("", []),
    "pmi": ("", ["//tools:launching"]),
}

[cc_library(
    name = "target" + suffix,
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    copts = COPTS,
    linkstatic = True,
    deps = ["//job:job" + suffix],
    alwayslink = True,
) for suffix in ("", "_debug")]

# Its main is in an archive, and so gives way to libFuzzer's in tools/fuzz.sh.
[cc_library(
    name = "mutate" + suffix,
    srcs = ["mutate.cc"],
    copts = COPTS,
    linkstatic = True,
    deps = [":target" + suffix],
) for suffix in ("", "_debug")]

[cc_test(
    name = name,
    size = "small",
    srcs = [name + ".cc"],
    copts = COPTS,
    linkstatic = True,
    deps = deps + [":mutate" + suffix],
) for name, (suffix, deps) in TARGETS.items()]
