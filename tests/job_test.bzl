"""Tests that install Limpid and use it as its users do."""

def job_test(name, src, case = None, data = [], size = "large", tags = []):
    """Runs the Python unittest module `src`, or just its class `case`."""
    module = (native.package_name() + "/" + src[:-len(".py")]).replace("/", ".")
    native.sh_test(
        name = name,
        size = size,
        tags = tags,
        srcs = ["//tests:run_unittest.sh"],
        args = [module + "." + case if case else module],
        data = data + [src, "//:install", "//tests:harness.py"],
    )
