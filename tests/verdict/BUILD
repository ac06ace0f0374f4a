load("//tests:job_test.bzl", "job_test")

DATA = glob([
    "programs/*",
    "released/*",
]) + ["//tests/checker:cases"]

[job_test(
    name = name,
    src = name + ".py",
    data = DATA,
) for name in [
    "all_clear_test",
    "false_alarm_test",
    "long_jobs_test",
]]

job_test(
    name = "adoption_test",
    src = "adoption_test.py",
    data = DATA + ["//examples:ctest"],
)

# It needs Chromium: tools/test_browser.sh runs it.
job_test(
    name = "page_test",
    src = "page_test.py",
    data = ["browser.py"],
    tags = [
        "block-network",
        "manual",
    ],
)
