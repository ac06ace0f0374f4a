"""Rules for the front ends."""

load("//bazel:defs.bzl", "COPTS")

_CORE = "//:optimized/libmpi_abi.so.1"

# In dlopen, the loader reads 16 bytes after a run path's $, and Memcheck reports those past its end.
_PADDING = "/" * 12

# Memcheck runs this code too, so it has the debug build's flags.
FRONT_COPTS = COPTS + ["-O1", "-fvisibility=hidden", "-fvisibility-inlines-hidden", "-ffunction-sections"]

def generate(name, out, product, abi = "standard"):
    """Runs the generator."""
    inputs = {
        "constants": "//mpi/api:table/constants.txt",
        "facts": "facts/%s.txt" % abi,
        "template": "modules.f90.in",
    }
    options = " ".join(["--%s $(location %s)" % item for item in inputs.items()])
    script = "//mpi/api:generator/generate.py"
    native.genrule(
        name = name,
        srcs = inputs.values() + native.glob(["generator/*.py"]) + [script, "//mpi/api:generator", "//mpi/api:tables"],
        outs = [out],
        cmd = "PYTHONPATH=$$(dirname $(location %s)) " % script +
              "python3 -B $(location generator/front.py) %s %s $(locations //mpi/api:tables) > $@" % (product, options),
    )

def _shared_library(name, srcs, search_path, linkopts = [], **kwargs):
    native.cc_binary(
        name = name,
        srcs = srcs,
        linkopts = linkopts + [
            "-Wl,-soname," + name.split("/")[-1],
            "-Wl,--enable-new-dtags,-rpath,$$ORIGIN" + search_path + _PADDING,
        ],
        linkshared = True,
        **kwargs
    )

def front_end(name, abi, search_path, deps):
    """The library `name`, of entry points that speak `abi`. From it, `search_path` leads to the core."""
    generate("generate_" + abi, abi + "_dialects.cc", "dialects", abi)
    scripts = [] if abi == "standard" else [abi + "_spellings.lds"]
    for script in scripts:
        generate("generate_" + script, script, "spellings", abi)
    _shared_library(
        name,
        [abi + "_dialects.cc", _CORE],
        search_path,
        ["-Wl,--version-script=$(location exports.lds)", "-Wl,-z,defs", "-Wl,--gc-sections"] +
        ["$(location %s)" % script for script in scripts],
        copts = FRONT_COPTS,
        deps = deps + scripts + ["exports.lds", "//bazel:private_runtime"],
    )

def other_names(library, names):
    """Empty libraries that need `library`. Preloading replaces only a library of the same soname."""
    for name in names:
        native.genrule(
            name = "link_" + name.replace("/", "_"),
            srcs = [library],
            outs = [name],
            cmd = "gcc -shared -nostdlib -Wl,-soname,%s,--enable-new-dtags,-rpath,'$$ORIGIN%s',--no-as-needed $< -o $@" % (name.split("/")[-1], _PADDING),
        )
