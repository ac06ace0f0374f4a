SONAME = "libmpi_abi.so.1"

[cc_binary(
    name = "%s/%s" % (build, SONAME),
    linkopts = [
        "-Wl,-soname," + SONAME,
        "-Wl,--version-script=$(location //mpi/api:exports.lds)",
        "-Wl,-z,defs",
        "-Wl,-z,nodelete",  # Its signal handlers stay installed.
        "-Wl,--gc-sections",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [
        "//bazel:private_runtime",
        "//mpi/api:entries" + suffix,
        "//mpi/api:exports.lds",
        "//mpi/runtime:recycling_heap" + suffix,
        "//osc:entries" + suffix,
    ] + (["//check:check_debug"] if suffix else []),
) for build, suffix in [
    ("optimized", ""),
    ("unpruned", "_debug"),
]]

# Those who debug fragments want to see the inlined calls of their handlers.
genrule(
    name = "prune",
    srcs = [
        "//bazel:prune_debug_info.py",
        "unpruned/" + SONAME,
    ],
    outs = ["debug/" + SONAME],
    cmd = "python3 $(SRCS) $@ mpi/pml/ osc/frag/",
    executable = True,
    visibility = ["//visibility:public"],
)

# For other workspaces: link this, and run the program with the mpiexec of //:limpid.tar.gz.
cc_library(
    name = "mpi",
    srcs = ["optimized/" + SONAME],
    linkopts = ["-Wl,--enable-new-dtags"],
    visibility = ["//visibility:public"],
    deps = ["//mpi/api:mpi_h"],
)

INSTALLED = [
    "debug/" + SONAME,
    "optimized/" + SONAME,
    "//docs:manual",
    "//memchecker:liblimpid_memcheck.so",
    "//memchecker/watch:NOTICE",
    "//memchecker/watch:tool",
    "//mpi/api:mpi_h_file",
    "//mpi/front:installed",
    "//tools:compiler_wrapper",
    "//tools:gdb/limpid.py",
    "//tools:trace/limpid_trace.py",
    "//tools:launcher",
    "//tools:limpid.pc",
    "//tools:limpid-fortran.pc",
    "//tools:limpid_info",
    "//tools:limpid_report",
    "//tools:man_pages",
]

sh_binary(
    name = "install",
    srcs = ["//tools:install.sh"],
    data = INSTALLED,
    visibility = ["//visibility:public"],
)

genrule(
    name = "packages",
    srcs = INSTALLED + [
        "//tools:install.sh",
        "//tools:packaging/control",
        "//tools:packaging/pack.sh",
    ],
    outs = [
        "limpid.tar.gz",
        "limpid.deb",
    ],
    cmd = "$(location //tools:packaging/pack.sh) $(RULEDIR) $(OUTS)",
    visibility = ["//visibility:public"],
)
