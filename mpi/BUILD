package_group(
    name = "clients",
    packages = [
        "//mpi/...",
        "//osc",
        "//tests/...",
    ],
)
