package_group(
    name = "clients",
    includes = ["//bazel:above_mpi"],
    packages = ["//mpi/..."],
)
