#!/usr/bin/env bash
# check.sh [ARCH...]: installs what build.sh left in out/dist, outside the checkout,
# and runs the taxi pipeline with it, also on the oldest C library that it supports.
# Then it does the same from a git URL. arm64 needs qemu-user.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."

source packaging/toolchain.sh
source scripts/no-cloud.sh
(($#)) || set -- amd64 arm64

dist=$PWD/out/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# taxi WHAT EXAMPLES PROGRAM...: runs the pipeline in a new folder, with a new home.
taxi() (
  local what=$1 examples=$2 tarn=("${@:3}") counts
  cd "$(mktemp -d -p "$work")"
  cp -r "$examples" examples
  export TARN_HOME=$PWD/home
  "${tarn[@]}" run examples/taxi/pipeline.yaml 2>log || fail "$what: $(cat log)"
  counts=$("${tarn[@]}" sql --quiet --output csv 'SELECT vendor_id, count(*) AS trips FROM taxi.pq_nyc_tlc GROUP BY 1 ORDER BY 1')
  [[ $counts == $'vendor_id,trips\n1,70\n2,133\n,5' ]] || fail "$what counted: $counts"
  echo "ok  $what: $("${tarn[@]}" version)"
)

check_packages() {
  local arch=$1 root=$work/deb-$1 unpacked=$work/tar-$1 sysroot links old
  dpkg-deb --extract "$dist"/tarn_*_"$arch".deb "$root"
  mkdir "$unpacked"
  tar --extract --file "$dist"/tarn_*_linux_"$arch".tar.gz --strip-components=1 --directory "$unpacked"
  cmp "$root/usr/bin/tarn" "$unpacked/tarn"

  links=$(readelf --dynamic "$unpacked/tarn")
  if grep -E 'RPATH|RUNPATH|libstdc|libgcc' <<<"$links"; then
    fail "$arch: the binary needs more than the C library"
  fi
  grep -q 'go.duckdb.org/libduckdb/linux-'"$arch" "$unpacked/NOTICES" || fail "$arch: DuckDB's licence is missing"
  grep -q 'Within DuckDB, under BSD-3-Clause' "$unpacked/NOTICES" || fail "$arch: the licences within DuckDB are missing"
  # A table of TPC-DS, and a word of TPC-H's comments.
  if grep -qE 'dbgen_version|furiously' "$unpacked/tarn"; then
    fail "$arch: the binary holds TPC's generators"
  fi
  grep -q __start_tarn "$root/usr/share/bash-completion/completions/tarn" || fail "$arch: the completions are missing"

  sysroot=$("$(compiler "$arch")" -print-sysroot)
  if [[ $arch == amd64 ]]; then
    taxi "the .deb" "$root/usr/share/doc/tarn/examples" "$root/usr/bin/tarn"
    old=("$sysroot/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$sysroot/lib64")
  else
    old=(qemu-aarch64 "$sysroot/lib64/ld-linux-aarch64.so.1" --inhibit-cache --library-path "$sysroot/lib64")
  fi
  taxi "the archive, on glibc $glibc" "$unpacked/examples" "${old[@]}" "$unpacked/tarn"
  [[ -f $dist/tarn_$("${old[@]}" "$unpacked/tarn" version | cut -d' ' -f2)_$arch.deb ]] || fail "$arch: the binary has another version than its package"
}

check_git_url() {
  git -c advice.detachedHead=false clone --quiet --depth 1 "file://$PWD" "$work/clone"
  GOBIN=$work/bin go -C "$work/clone" install ./cmd/tarn
  mv "$work/clone/examples" "$work/examples"
  rm -rf "$work/clone"
  taxi "a git URL" "$work/examples" "$work/bin/tarn"
}

(cd "$dist" && sha256sum --check --quiet SHA256SUMS)
for arch in "$@"; do
  check_packages "$arch"
done
check_git_url
