#!/usr/bin/env bash
# Makes a tree that was built against a conda environment independent of it: copies the libraries
# that its tools need, and corrects the run paths. Usage: bundle.sh ENVIRONMENT TREE
set -euo pipefail
conda=$1
tree=$2
bundled=$tree/lib/limpid/bundled
mkdir -p "$bundled"

bundle() {
  local name
  for name; do
    [[ -e $conda/lib/$name && ! -e $bundled/$name ]] || continue
    cp -L "$conda/lib/$name" "$bundled"
    patchelf --set-rpath "\$ORIGIN" "$bundled/$name"
    bundle_for "$bundled/$name"
  done
}

bundle_for() {
  local needed
  mapfile -t needed < <(patchelf --print-needed "$1")
  bundle "${needed[@]}"
}

bundle libdw.so.1
for tool in mpiexec mpicc limpid-info limpid-report; do
  bundle_for "$tree/bin/$tool"
  patchelf --set-rpath "\$ORIGIN/../lib/limpid/bundled" "$tree/bin/$tool"
done

# What ranks load needs only the system's libraries.
find "$tree/lib" -type f -name '*.so*' -not -path "$bundled/*" -size +0 -print0 |
  while IFS= read -r -d '' library; do
    path=$(patchelf --print-rpath "$library")
    own=$(tr : '\n' <<<"$path" | { grep -vF "$conda" || true; } | paste -sd:)
    if [[ -z $own ]]; then
      patchelf --remove-rpath "$library"
    elif [[ $own != "$path" ]]; then
      patchelf --set-rpath "$own" "$library"
    fi
  done
