"""For a workspace that depends on Limpid, and has no network either."""

_STAND_INS = {
    "bazel_skylib": "skylib",
    "remote_coverage_tools": "coverage",
    "rules_cc": "rules_cc",
    "rules_java": "rules_java",
    "rules_python": "rules_python",
}

def _link_folder(context):
    folder = context.path(Label("//:WORKSPACE")).dirname.get_child("bazel").get_child("offline")
    for entry in folder.get_child(context.attr.folder).readdir():
        context.symlink(entry, entry.basename)

_stand_in = repository_rule(_link_folder, attrs = {"folder": attr.string()})

def offline_repositories():
    """Replaces the repositories that Bazel would download."""
    for name, folder in _STAND_INS.items():
        _stand_in(name = name, folder = folder)
