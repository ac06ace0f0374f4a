load("//tests:job_test.bzl", "job_test")

# These need root and daemons, so only tools/test_clusters.sh runs them.
[job_test(
    name = src[:-len(".py")],
    src = src,
    data = glob(["testbeds/*"]) + [
        "//examples:task_counter.c",
        "//tests/checker:cases",
        "//tests/ranks:suite",
        "//tests/tools:programs",
    ],
    tags = [
        "exclusive",
        "local",
        "manual",
    ],
    testbed = testbed,
) for src, testbed in [
    ("hosts_test.py", "hosts.sh"),
    ("slurm_test.py", "slurm.sh"),
    ("grid_engine_test.py", "grid_engine.sh"),
    ("verbs_test.py", None),
]]
