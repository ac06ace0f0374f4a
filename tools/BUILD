load("//bazel:defs.bzl", "TOOL_COPTS")

package(default_visibility = ["//:__pkg__"])

exports_files([
    "gdb/limpid.py",
    "install.sh",
    "trace/limpid_trace.py",
    "limpid.pc",
    "limpid-fortran.pc",
    "packaging/control",
    "packaging/pack.sh",
])

cc_library(
    name = "common",
    srcs = glob(["common/*.cc"]),
    hdrs = glob(["common/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    deps = ["//diag"],
)

# As string literals, for the one file of an HTML report.
[genrule(
    name = "quote_" + part,
    srcs = ["report/page." + part],
    outs = ["report/page.%s.inc" % part],
    cmd = "(printf 'R\"page('; cat $<; echo ')page\"') > $@",
) for part in ("css", "js")]

cc_library(
    name = "report",
    srcs = glob(
        ["report/*.cc"],
        exclude = ["report/main.cc"],
    ),
    hdrs = glob(["report/*.h"]) + [
        "report/page.css.inc",
        "report/page.js.inc",
    ],
    copts = TOOL_COPTS,
    linkstatic = True,
    deps = [
        "//bazel:pugixml",
        "//diag",
    ],
)

cc_binary(
    name = "limpid_report",
    srcs = ["report/main.cc"],
    copts = TOOL_COPTS,
    deps = [
        ":common",
        ":report",
    ],
)

cc_library(
    name = "agent",
    srcs = glob(["agent/*.cc"]),
    hdrs = glob(["agent/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    deps = [
        ":common",
        "//bazel:elf",
        "//bazel:hwloc",
    ],
)

cc_library(
    name = "launching",
    srcs = glob(
        ["mpiexec/**/*.cc"],
        exclude = ["mpiexec/main.cc"],
    ),
    hdrs = glob(["mpiexec/**/*.h"]),
    copts = TOOL_COPTS,
    linkstatic = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":agent",
        ":common",
        ":report",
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

MAN_PAGES = {
    "limpid-info": (":limpid_info", "show the libraries and run-time parameters of Limpid"),
    "limpid-report": (":limpid_report", "merge and convert the reports of checked MPI jobs"),
    "limpid-trace": ("trace/limpid_trace.py", "print or draw a trace of the fragments of a job"),
    "mpicc": (":compiler_wrapper", "compile and link MPI programs in C"),
    "mpicxx": (":compiler_wrapper", "compile and link MPI programs in C++"),
    "mpiexec": (":launcher", "run and check MPI jobs"),
    "mpifort": (":compiler_wrapper", "compile and link MPI programs in Fortran"),
}

[genrule(
    name = "describe_" + name,
    srcs = [
        "packaging/man_page.py",
        tool,
    ],
    outs = ["man/%s.1" % name],
    cmd = "python3 $(SRCS) %s '%s' > $@" % (name, summary),
) for name, (tool, summary) in MAN_PAGES.items()]

filegroup(
    name = "man_pages",
    srcs = ["man/%s.1" % name for name in MAN_PAGES],
)
