exports_files([
    "harness.py",
    "reports.py",
    "run_unittest.sh",
    "scenarios.h",
])
