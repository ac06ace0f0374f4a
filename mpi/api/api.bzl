"""Rules that run the generator on chapters of the API table."""

def _generate(name, out, arguments, inputs):
    native.genrule(
        name = name,
        srcs = inputs + ["//mpi/api:generator", "//mpi/api:generator/generate.py"],
        outs = [out],
        cmd = "python3 -B $(location //mpi/api:generator/generate.py) %s > $@" % " ".join(arguments),
    )

def _tables(chapters):
    return ["//mpi/api:table/%s.api" % chapter for chapter in chapters]

def _locations(labels):
    return ["$(location %s)" % label for label in labels]

def public_header(name, out, chapters):
    """mpi.h."""
    sources = ["//mpi/api:mpi.h.in", "//mpi/api:table/constants.txt"]
    template, constants = _locations(sources)
    options = ["header", "--template", template, "--constants", constants]
    _generate(name, out, options + _locations(_tables(chapters)), sources + _tables(chapters))

def body_declarations(name, out, chapter):
    """The header that declares one chapter's bodies."""
    _generate(name, out, ["bodies"] + _locations(_tables([chapter])), _tables([chapter]))

def entry_points(name, out, chapters, includes):
    """The MPI_ and PMPI_ functions of some chapters, which may need more `includes`."""
    headers = ["mpi/api/arguments.h", "mpi/api/call.h"] + includes
    headers += ["mpi/api/%s.h" % chapter for chapter in chapters]
    options = ["entries"] + ["--include=" + header for header in headers]
    _generate(name, out, options + _locations(_tables(chapters)), _tables(chapters))
