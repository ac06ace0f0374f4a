load("//tests:job_test.bzl", "job_test")

DATA = glob(["programs/*"]) + ["//tests/checker:cases"]

job_test(
    name = "races_test",
    src = "races_test.py",
    data = DATA,
)

# It needs clang and LLVM's OpenMP: tools/test_foreign.sh runs it.
job_test(
    name = "llvm_test",
    src = "llvm_test.py",
    data = DATA + ["races_test.py"],
    tags = ["manual"],
)
