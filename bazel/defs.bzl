"""Rules that compile the library twice in one build: optimized, and debug."""

# Not in .bazelrc, which a workspace that depends on this one does not read.
COPTS = ["-std=c++20", "-Wall", "-Wextra", "-Wshadow", "-Werror"] + select({
    "//bazel:clang": [
        "-Wno-deprecated-declarations",  # Those that libstdc++ 12 itself uses.
        "-fdebug-default-version=4",  # Valgrind 3.19 gives up on clang's DWARF 5.
    ],
    "//conditions:default": [],
})
TOOL_COPTS = COPTS + ["-O2"]

# Without contraction, both builds round floating-point reductions alike on every processor.
_LIBRARY = COPTS + ["-fvisibility=hidden", "-fvisibility-inlines-hidden", "-ffp-contract=off", "-ffunction-sections"] + select({
    "//bazel:clang": [
        "-Wno-unused-private-field",  # Those of the other build.
        "-fsized-deallocation",
    ],
    "//conditions:default": [],
})

# Valgrind reads all debug information at start-up, so the debug build has only line tables. Past
# -O1 the compiler branches on padding in ways that Memcheck reports.
_DEBUG = ["-O1", "-g1", "-gno-column-info"] + select({
    "//bazel:clang": [],
    "//conditions:default": ["-finline-small-functions", "-fpartial-inlining", "-fipa-ra"],
})

# For debug code that runs once or seldom. Valgrind reads a record of each inlined call, and
# translates each copy anew; but a call that is not inlined costs it dearly every time.
SELDOM_RUN = select({
    "//bazel:clang": [],
    "//conditions:default": [
        "--param=max-inline-insns-single=0",
        "--param=early-inlining-insns=2",
        "-fno-inline-small-functions",
        "-fno-partial-inlining",
    ],
})

# For debug code whose loops should not take an element at a time.
VECTORIZED = select({
    "//bazel:clang": [],
    "//conditions:default": ["-ftree-loop-vectorize", "-fvect-cost-model=cheap"],
})

# For generated code, whose lines nobody reads.
NO_LINES = ["-g0"]

# Loops are vectorized, but not neighbouring fields, whose wide loads wait for narrow stores. Many
# Intel processors decode a jump slowly if it crosses a 32-byte boundary.
_OPTIMIZED = ["-O2", "-fomit-frame-pointer", "-fno-plt", "-fno-tree-slp-vectorize"] + select({
    "//bazel:clang": [],
    "//conditions:default": ["-fvect-cost-model=cheap"],
}) + select({
    "//bazel:clang": [],
    "//bazel:aarch64": [],
    "//bazel:aarch64_by_cross_compiler": [],
    "//conditions:default": ["-Wa,-mbranches-within-32B-boundaries"],
})

def debug_label(label):
    """The debug twin of a limpid_library."""
    if ":" not in label:
        label += ":" + label.split("/")[-1]
    return label + "_debug"

def limpid_library(name, srcs = [], debug_srcs = [], debug_copts = [], deps = [], shared_deps = [], **kwargs):
    """Defines `name` for the optimized build and `name_debug` for the debug build.

    Args:
      name: the optimized target.
      srcs: sources of both builds.
      debug_srcs: sources that the optimized build leaves out.
      debug_copts: more options for the debug build.
      deps: other limpid_library targets, by their optimized names.
      shared_deps: plain targets, the same for both builds.
      **kwargs: passed to cc_library.
    """
    native.cc_library(
        name = name,
        srcs = srcs,
        copts = _LIBRARY + _OPTIMIZED,
        linkstatic = True,
        deps = deps + shared_deps,
        **kwargs
    )
    native.cc_library(
        name = name + "_debug",
        srcs = srcs + debug_srcs,
        copts = _LIBRARY + _DEBUG + debug_copts,
        defines = ["LIMPID_CHECKED"],
        linkstatic = True,
        deps = [debug_label(dep) for dep in deps] + shared_deps,
        **kwargs
    )
