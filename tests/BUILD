exports_files([
    "harness.py",
    "run_unittest.sh",
])
