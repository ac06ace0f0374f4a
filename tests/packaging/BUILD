load("//tests:job_test.bzl", "job_test")

job_test(
    name = "packaging_test",
    src = "packaging_test.py",
    data = glob(["consumer/*"]) + [
        "//:packages",
        "//examples:task_counter.c",
    ],
)
