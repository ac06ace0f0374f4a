exports_files([
    "harness.py",
    "reports.py",
    "run_unittest.sh",
    "scenarios.h",
])

cc_library(
    name = "jitter",
    testonly = True,
    hdrs = ["jitter.h"],
    visibility = ["//tests:__subpackages__"],
)
