"""Runs clang-tidy on every C and C++ source, and skips those that have passed unchanged before.

It needs the generated headers, so build first. Library sources are checked as the debug build,
which has all the code of the optimized one.
"""

import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "limpid", "tidy")
INCLUDES = [
    "-iquote.",
    "-iquotebazel-bin",
    "-isystembazel-bin/mpi/api/include",
    "-idirafter/usr/include/hdf5/mpich",
    "-idirafter/usr/include/petsc",
]


def output_of(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def flags_for(source: str) -> list[str]:
    language = ["-std=gnu17"] if source.endswith(".c") else ["-std=c++20", "-DLIMPID_CHECKED"]
    if "petsc" in source:  # It insists on the mpi.h that it was built with.
        language.append("-isystem/usr/lib/x86_64-linux-gnu/openmpi/include")
    if "#pragma omp" in Path(source).read_text():
        language.append("-fopenmp")
    # libstdc++ 12's stable_sort calls a function that it deprecates.
    quiet = ["-Wno-unknown-pragmas", "-Wno-deprecated-declarations"]
    return [*language, *INCLUDES, "-Wall", "-Wextra", *quiet]


def fingerprint(source: str, version: bytes) -> str:
    text = output_of("gcc", "-E", "-C", *flags_for(source), source)
    settings = output_of(TIDY, "--dump-config", source, "--")
    return hashlib.sha256(version + settings + text + Path(source).read_bytes()).hexdigest()


def passes(source: str, version: bytes) -> bool:
    stamp = CACHE / fingerprint(source, version)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", source, "--", *flags_for(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    version = output_of(TIDY, "--version")
    sources = sys.argv[1:] or output_of("git", "ls-files", "*.cc", "*.c").decode().split()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: passes(source, version), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
