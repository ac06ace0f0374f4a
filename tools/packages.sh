# shellcheck shell=bash
# Sourced by the scripts that install what they need.

BUILD_PACKAGES=(bazel-bootstrap g++ gfortran python3 pkg-config valgrind libdw-dev libelf-dev
  libhwloc-dev libibverbs-dev libpugixml-dev nlohmann-json3-dev)

# Installs those of the given Debian packages, and of the build's, that are missing.
need_packages() {
  local package missing=() as_root=()
  for package in "${BUILD_PACKAGES[@]}" "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  [[ ${#missing[@]} -ne 0 ]] || return 0
  echo "Installing ${missing[*]}"
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
