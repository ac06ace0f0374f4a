load("//tests:job_test.bzl", "job_test")

job_test(
    name = "fortran_test",
    src = "fortran_test.py",
    data = [":programs"],
)

filegroup(
    name = "programs",
    srcs = glob(
        ["*"],
        exclude = ["BUILD"],
    ),
    visibility = ["//tests:__subpackages__"],
)
