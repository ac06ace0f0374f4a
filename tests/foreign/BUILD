load("//tests:job_test.bzl", "job_test")

# These need other MPIs and their programs, so only tools/test_foreign.sh runs them.
[job_test(
    name = src[:-len(".py")],
    src = src,
    data = glob(["programs/*"]) + [
        "//mpi/front:facts",
        "//tests/checker:cases",
        "//tests/fortran:programs",
        "//tests/tools:programs",
    ],
    tags = [
        "block-network",
        "manual",
    ],
) for src in glob(["*_test.py"])]
