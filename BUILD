SONAME = "libmpi_abi.so.1"

[cc_binary(
    name = "%s/%s" % (build, SONAME),
    linkopts = [
        "-Wl,-soname," + SONAME,
        "-Wl,--version-script=$(location //mpi/api:exports.lds)",
        "-Wl,-z,defs",
        "-Wl,--gc-sections",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [
        "//mpi/api:entries" + suffix,
        "//mpi/api:exports.lds",
        "//osc:entries" + suffix,
    ],
) for build, suffix in [
    ("optimized", ""),
    ("debug", "_debug"),
]]

sh_binary(
    name = "install",
    srcs = ["//tools:install.sh"],
    data = [
        "debug/" + SONAME,
        "optimized/" + SONAME,
        "//mpi/api:mpi_h_file",
        "//tools:compiler_wrapper",
        "//tools:launcher",
        "//tools:limpid.pc",
        "//tools:limpid_info",
    ],
    visibility = ["//tests:__subpackages__"],
)
