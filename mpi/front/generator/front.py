"""Writes one generated file of the front ends to standard output."""

import argparse
from pathlib import Path

import entries
import fortran
import spellings
from bindings import Language, bindings, with_all_descriptors
from facts import EXTENSIONS, dialects, read_facts
from table import read_chapter, read_constants

NOTICE = "Generated from the API table."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    languages = [language.value for language in Language]
    products = ["value_classes", "core", "dialects", "mpif", "modules", "whole", "spellings"]
    parser.add_argument("product", choices=languages + products)
    parser.add_argument("--constants", type=Path, required=True)
    parser.add_argument("--facts", type=Path, required=True)
    parser.add_argument("--template", type=Path, required=True)
    parser.add_argument("chapters", type=Path, nargs="+")
    options = parser.parse_intermixed_args()
    functions = [function for path in options.chapters for function in read_chapter(path)]
    constants = [c for section in read_constants(options.constants).values() for c in section]
    facts = read_facts(options.facts, constants)
    plain = bindings(functions, Language.FORTRAN)
    if options.product in languages:
        language = Language(options.product)
        lines = entries.entry_points(bindings(functions, language), language)
    elif options.product == "value_classes":
        lines = entries.value_classes_header()
    elif options.product == "core":
        lines = entries.core_header(functions)
    elif options.product == "dialects":
        lines = dialects(facts, constants + EXTENSIONS)
    elif options.product == "whole":
        whole = with_all_descriptors(bindings(functions, Language.F08))
        lines = entries.entry_points(whole, Language.F08)
    elif options.product == "spellings":
        lines = spellings.linker_script(options.facts.stem, functions)
    elif options.product == "mpif":
        lines = fortran.include_file(constants, facts, plain)
    else:
        f08 = bindings(functions, Language.F08)
        lines = fortran.modules(options.template.read_text(), constants, facts, plain, f08)
    comment = "! {}" if options.product in ("mpif", "modules") else "/* {} */"
    print("\n".join([comment.format(NOTICE), *lines]))


if __name__ == "__main__":
    main()
