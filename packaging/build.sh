#!/usr/bin/env bash
# build.sh [--reuse-cache] [ARCH...]: builds a .tar.gz and a .deb for amd64 and
# arm64, or for the architectures named, and their checksums, in out/dist.
#
# Needs x86-64 Linux, Go, a C compiler, git, dpkg-deb and micromamba. The version
# is $TARN_VERSION, or else comes from the last tag.
#
# --reuse-cache compiles as `go build` does, and only links as a release does. That
# is much quicker, but leaves this machine's paths in the binary. It is for amd64 on
# Debian 12: the headers of a later C library may name more that the old one lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

source packaging/toolchain.sh

reuse_cache=false
if [[ ${1:-} == --reuse-cache ]]; then
  reuse_cache=true
  shift
fi
(($#)) || set -- amd64 arm64

version=${TARN_VERSION:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "0.0.0+g$(git rev-parse --short HEAD)")}
version=${version#v}
if [[ ! $version =~ ^[0-9][0-9A-Za-z.+-]*$ ]]; then
  echo "'$version' is no version: set TARN_VERSION to one such as 1.2.0" >&2
  exit 2
fi
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH

node=$(scripts/install.sh node nodejs=24.16.0)
dist=$PWD/out/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compile ARCH FILE
compile() {
  local arch=$1 file=$2 gcc link=$work/link-$1
  gcc=$(compiler "$arch")
  mkdir "$link"

  # DuckDB asks for -lstdc++, and finds this archive before the shared library.
  ln -s "$("$gcc" -print-file-name=libstdc++.a)" "$link/"
  # conda-forge's specs would have the binary search the toolchain's folder for libraries.
  "$gcc" -dumpspecs >"$link/specs"
  local flags=("-specs=$link/specs" "-L$link" -static-libgcc)

  local build=(env "CC=$gcc" go build -trimpath)
  if $reuse_cache; then
    build=(go build)
    "$gcc" -c -O2 -o "$link/res_search.o" packaging/res_search.c
    flags+=("$link/res_search.o")
  fi
  CGO_ENABLED=1 GOOS=linux GOARCH=$arch "${build[@]}" -o "$file" \
    -ldflags "-s -w -X tarn/internal/cli.release=$version -extld $gcc -extldflags '${flags[*]}'" ./cmd/tarn
}

# gather ARCH FOLDER: everything that is shipped, laid out as in the archive.
gather() {
  local arch=$1 folder=$2 shell
  mkdir -p "$folder/completions"
  compile "$arch" "$folder/tarn"
  git ls-files -z README.md CHANGELOG.md LICENSE docs examples | xargs -0 cp --parents --no-preserve=mode -t "$folder"
  PATH=$node:$PATH packaging/notices.sh "$arch" >"$folder/NOTICES"
  for shell in bash zsh fish; do
    go run ./cmd/tarn completion "$shell" >"$folder/completions/tarn.$shell"
  done
}

# archive FOLDER
archive() {
  local name=${1##*/}
  tar --create --gzip --file "$dist/$name.tar.gz" --sort=name --owner=0 --group=0 --numeric-owner \
    --mtime="@$SOURCE_DATE_EPOCH" --directory "$1/.." "$name"
}

# deb ARCH FOLDER, which is used up.
deb() {
  local arch=$1 folder=$2 root=$work/deb-$1
  install -D "$folder/tarn" "$root/usr/bin/tarn"
  install -D -m 644 "$folder/completions/tarn.bash" "$root/usr/share/bash-completion/completions/tarn"
  install -D -m 644 "$folder/completions/tarn.zsh" "$root/usr/share/zsh/vendor-completions/_tarn"
  install -D -m 644 "$folder/completions/tarn.fish" "$root/usr/share/fish/vendor_completions.d/tarn.fish"
  rm -r "$folder/tarn" "$folder/completions"
  cat "$folder/LICENSE" "$folder/NOTICES" >"$folder/copyright"
  mkdir "$root/usr/share/doc" "$root/DEBIAN"
  mv "$folder" "$root/usr/share/doc/tarn"

  # With a tilde, dpkg sorts 1.2.0-rc1 before 1.2.0.
  cat >"$root/DEBIAN/control" <<CONTROL
Package: tarn
Version: ${version/-rc/\~rc}
Architecture: $arch
Maintainer: ${TARN_MAINTAINER:-The tarn project}
Installed-Size: $(du --summarize --apparent-size --block-size=1K "$root/usr" | cut -f1)
Depends: libc6 (>= $glibc), ca-certificates
Section: database
Priority: optional
Description: batch ETL for S3 data lakes
 Crawls, converts and queries files, loads databases, and runs the workflows
 around that, on one machine.
CONTROL
  dpkg-deb --build --root-owner-group -Zgzip "$root" "$dist/tarn_${version}_$arch.deb" >/dev/null
}

rm -rf "$dist"
mkdir -p "$dist"
for arch in "$@"; do
  folder=$work/tarn_${version}_linux_$arch
  gather "$arch" "$folder"
  archive "$folder"
  deb "$arch" "$folder"
done
cd "$dist"
sha256sum -- tarn_* | tee SHA256SUMS
