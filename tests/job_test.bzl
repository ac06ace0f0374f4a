"""Tests that install Limpid and use it as its users do."""

def job_test(name, src, case = None, data = [], size = "large", tags = [], testbed = None):
    """Runs the Python unittest module `src`, or just its class `case`, inside a `testbed`."""
    module = (native.package_name() + "/" + src[:-len(".py")]).replace("/", ".")
    native.sh_test(
        name = name,
        size = size,
        tags = tags,
        srcs = ["//tests:run_unittest.sh"],
        args = [module + "." + case if case else module],
        env = {"TESTBED": "%s/testbeds/%s" % (native.package_name(), testbed)} if testbed else {},
        data = data + [src, "//:install", "//tests:harness.py", "//tests:reports.py"],
    )
