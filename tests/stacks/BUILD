load("//tests:job_test.bzl", "job_test")

job_test(
    name = "stacks_test",
    src = "stacks_test.py",
    data = glob(["programs/*"]) + ["//tests/checker:cases"],
)
