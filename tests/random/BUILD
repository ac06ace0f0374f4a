load("//bazel:defs.bzl", "COPTS")
load("//tests:job_test.bzl", "job_test")

cc_binary(
    name = "random_programs",
    testonly = True,
    srcs = glob([
        "*.cc",
        "*.h",
    ]) + ["//:optimized/libmpi_abi.so.1"],
    copts = COPTS + [
        "-O1",
        "-g1",
    ],
    deps = [
        "//tests:jitter",
        "//tests/ranks:random_datatype",
    ],
)

job_test(
    name = "random_test",
    src = "random_test.py",
    data = [
        ":random_programs",
        "//tests/checker:cases",
        "//tests/ranks:suite",
    ],
)
