load("//tests:job_test.bzl", "job_test")

[job_test(
    name = src[:-len(".py")],
    size = "medium",
    src = src,
    data = [
        ":programs",
        "//docs:parameters.md",
    ],
) for src in glob(["*_test.py"])]

filegroup(
    name = "programs",
    srcs = glob(["programs/*"]),
    visibility = ["//tests:__subpackages__"],
)
