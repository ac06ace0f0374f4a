load("//tests:job_test.bzl", "job_test")

job_test(
    name = "benchmarks_test",
    src = "benchmarks_test.py",
    data = glob(
        [
            "**/*.c",
            "**/*.h",
            "*.py",
        ],
        exclude = ["benchmarks_test.py"],
    ),
)
