workspace(name = "limpid")

local_repository(
    name = "rules_cc",
    path = "bazel/offline/rules_cc",
)

local_repository(
    name = "remote_coverage_tools",
    path = "bazel/offline/coverage",
)

local_repository(
    name = "rules_java",
    path = "bazel/offline/rules_java",
)

# Only Bazel 7 needs these two.
local_repository(
    name = "bazel_skylib",
    path = "bazel/offline/skylib",
)

local_repository(
    name = "rules_python",
    path = "bazel/offline/rules_python",
)
