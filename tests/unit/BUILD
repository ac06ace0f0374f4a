load("//bazel:defs.bzl", "COPTS")

[cc_test(
    name = source[len(layer) + 1:-len(".cc")],
    size = "small",
    srcs = [source],
    copts = COPTS,
    linkstatic = True,
    deps = [
        library,
        "//bazel:gtest_main",
    ],
) for layer, library in [
    ("base", "//base"),
    ("job", "//job"),
    ("diag", "//diag:diag_debug"),
    ("memchecker", "//memchecker:memchecker_debug"),
    ("btl", "//btl"),
    ("mpi", "//mpi/coll"),
    ("osc", "//osc"),
    ("check", "//check:check_debug"),
    ("tools", "//tools:launching"),
] for source in glob(
    [layer + "/*.cc"],
    exclude = ["btl/fragment_pool_test.cc"],
)]

cc_binary(
    name = "fragment_pool_checks",
    testonly = True,
    srcs = ["btl/fragment_pool_test.cc"],
    copts = COPTS,
    deps = [
        "//bazel:gtest_main",
        "//btl:btl_debug",
    ],
)

sh_test(
    name = "fragment_pool_test",
    size = "small",
    srcs = ["under_valgrind.sh"],
    args = ["$(location :fragment_pool_checks)"],
    data = [":fragment_pool_checks"],
)
