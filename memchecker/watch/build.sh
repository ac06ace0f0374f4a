#!/usr/bin/env bash
# build.sh FOLDER: builds the tool for the Valgrind that pkg-config finds. FOLDER is its VALGRIND_LIB.
# Without that Valgrind's tool libraries the files are empty, and the rest of Limpid still builds.
set -euo pipefail
out=$1
here=$(dirname "$0")
platform=amd64-linux
tool=$out/limpid-$platform
preload=$out/vgpreload_limpid-$platform.so
core_preload=vgpreload_core-$platform.so

ask() { pkg-config "$@" valgrind 2>/dev/null; }
libraries=$(ask --variable=libdir || true)/valgrind
core=
for folder in "$(ask --variable=prefix || true)/libexec/valgrind" "$libraries"; do
  [[ ! -f $folder/$core_preload ]] || core=$folder/$core_preload
done
if [[ ! -f $libraries/libcoregrind-$platform.a || -z $core ]]; then
  echo "Valgrind's tool libraries were not found, so mpiexec --races will not work." >&2
  touch "$tool" "$preload" "$out/$core_preload" "$out/version"
  exit
fi

headers=$(dirname "$(ask --variable=includedir)")
compile=(g++ -std=c++20 -O2 -g1 -Wall -Wextra -Wshadow -Werror -iquote "$here/../.."
  -fno-exceptions -fno-rtti -fno-stack-protector -U_FORTIFY_SOURCE)
[[ $headers == /usr/include ]] || compile+=(-isystem "$headers")

# As one unit, which is quicker to compile, and lets an access inline what it needs.
printf '#include "%s"\n' "$here"/*.cc |
  "${compile[@]}" -x c++ - -x none -o "$tool" -fno-threadsafe-statics -fno-strict-aliasing -fno-pie \
    -no-pie -static -nodefaultlibs -nostartfiles -u _start -Wl,--gc-sections \
    -Wl,-Ttext-segment="$(ask --variable=valt_load_address)" -Wl,--strip-debug -L"$libraries" \
    -lcoregrind-$platform -lvex-$platform -l:libstdc++.a -lgcc -lgcc-sup-$platform
"${compile[@]}" "$here"/preload/*.cc -o "$preload" -shared -fPIC -fno-builtin -fno-ipa-icf \
  -fno-tree-loop-distribute-patterns -fno-omit-frame-pointer -nodefaultlibs -lc
cp "$core" "$out"
ask --modversion >"$out/version"
