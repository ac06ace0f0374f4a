#!/usr/bin/env bash
# Packs the installed tree. Usage: pack.sh BUILT_FILES TARBALL DEB
set -euo pipefail
LIMPID_SOURCES=$(cd "$(dirname "$0")/../.." && pwd)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
tree=$root/usr/lib/limpid
export LIMPID_SOURCES SOURCE_DATE_EPOCH=0
LIMPID_BUILT=$1 "$LIMPID_SOURCES/tools/install.sh" "$tree" >/dev/null
tar --sort=name --mtime=@0 --owner=0 --group=0 -C "$root/usr/lib" -czf "$2" limpid

# As Debian's MPIs do, the package names its tools apart. It takes no part in their alternatives.
mkdir -p "$root"/{DEBIAN,usr/bin,usr/share/{doc,man/man1,pkgconfig}}
for tool in "$tree"/bin/*; do
  name=${tool##*/}
  [[ $name == limpid* ]] && public=$name || public=$name.limpid
  ln -s "../lib/limpid/bin/$name" "$root/usr/bin/$public"
  ln -s "../../../lib/limpid/share/man/man1/$name.1" "$root/usr/share/man/man1/$public.1"
done
ln -s ../../lib/limpid/share/doc/limpid "$root/usr/share/doc/limpid"
for package in "$tree"/lib/pkgconfig/*.pc; do
  sed 's|^prefix=.*|prefix=/usr/lib/limpid|' "$package" >"$root/usr/share/pkgconfig/${package##*/}"
done
version=$("$tree/bin/mpiexec" --version)
sed "s/@VERSION@/${version##* }/; s/@SIZE@/$(du -sk "$root/usr" | cut -f1)/" \
  "$LIMPID_SOURCES/tools/packaging/control" >"$root/DEBIAN/control"
dpkg-deb --root-owner-group -Zgzip --build "$root" "$3" >/dev/null
