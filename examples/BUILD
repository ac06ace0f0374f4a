exports_files(["task_counter.c"])

filegroup(
    name = "ctest",
    srcs = glob(["ctest/*"]),
    visibility = ["//tests:__subpackages__"],
)
