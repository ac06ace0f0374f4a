exports_files(glob(["*.md"]))

filegroup(
    name = "manual",
    srcs = glob(["*.*"]),
    visibility = ["//:__pkg__"],
)
