load("//bazel:defs.bzl", "COPTS")
load("//tests:job_test.bzl", "job_test")

cc_binary(
    name = "faulty_handlers",
    testonly = True,
    srcs = ["faulty_handlers.cc"],
    copts = COPTS + [
        "-g",
        "-Wno-maybe-uninitialized",
    ],
    deps = ["//btl:btl_debug"],
)

job_test(
    name = "fragments_test",
    src = "fragments_test.py",
    data = [
        "faulty_handlers.cc",
        "one_put.c",
        ":faulty_handlers",
    ],
)
