load(":front.bzl", "FRONT_COPTS", "front_end", "generate", "other_names")

package(default_visibility = ["//:__pkg__"])

[generate(
    name = "generate_" + product,
    out = out,
    product = product,
) for product, out in {
    "c": "c_entries.cc",
    "core": "core.h",
    "f08": "f08_entries.cc",
    "value_classes": "value_classes.h",
    "fortran": "fortran_entries.cc",
    "modules": "modules.f90",
    "whole": "whole_entries.cc",
    "mpif": "include/mpif.h",
}.items()]

MODULES = ["include/%s.mod" % name for name in [
    "mpi",
    "mpi_common",
    "mpi_f08",
]]

genrule(
    name = "compile_modules",
    srcs = ["modules.f90"],
    outs = MODULES + ["modules.pic.o"],
    cmd = "gfortran -O1 -fPIC -Wall -Werror -J $(RULEDIR)/include -c $< -o $(location modules.pic.o)",
)

cc_library(
    name = "conversions",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "c_extras.cc",
            "module_procedures.cc",
        ],
    ),
    hdrs = glob(["*.h"]) + [
        "core.h",
        "value_classes.h",
    ],
    copts = FRONT_COPTS + ["-g1"],
    linkstatic = True,
    visibility = ["//tests:__subpackages__"],
    deps = ["//mpi/object:for_front_ends"],
    alwayslink = True,
)

[cc_library(
    name = name,
    srcs = [name + "_entries.cc"] + more,
    copts = FRONT_COPTS,
    linkstatic = True,
    deps = [":conversions"],
    alwayslink = True,
) for name, more in {
    "c": [
        "c_extras.cc",
        "module_procedures.cc",
    ],
    "f08": [],
    "fortran": [],
    "whole": [],
}.items()]

cc_library(
    name = "modules",
    srcs = ["modules.pic.o"],
    linkstatic = True,
    alwayslink = True,
)

front_end(
    name = "libmpi_abi_fortran.so.1",
    abi = "standard",
    search_path = "",
    deps = [
        ":f08",
        ":fortran",
        ":modules",
    ],
)

FOREIGN = {
    "mpich": [
        "libmpi.so.12",
        "libmpich.so.12",
        "libmpichcxx.so.12",
        "libmpichfort.so.12",
        "libmpicxx.so.12",
        "libmpifort.so.12",
    ],
    "openmpi": [
        "libmpi.so.40",
        "libmpi_cxx.so.40",
        "libmpi_mpifh.so.40",
        "libmpi_usempi_ignore_tkr.so.40",
        "libmpi_usempif08.so.40",
    ],
}

[front_end(
    name = abi + "/" + names[0],
    abi = abi,
    search_path = "/../..",
    deps = [
        ":c",
        ":f08",
        ":fortran",
    ] + ([":whole"] if abi == "mpich" else []),
) for abi, names in FOREIGN.items()]

[other_names(
    abi + "/" + names[0],
    [abi + "/" + name for name in names[1:]],
) for abi, names in FOREIGN.items()]

filegroup(
    name = "installed",
    srcs = MODULES + [
        "include/mpif.h",
        "libmpi_abi_fortran.so.1",
    ] + [abi + "/" + name for abi, names in FOREIGN.items() for name in names],
)

filegroup(
    name = "facts",
    srcs = glob(["facts/*.txt"]),
    visibility = ["//tests:__subpackages__"],
)
