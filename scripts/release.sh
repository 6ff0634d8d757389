#!/usr/bin/env bash
# Builds static archives for Linux and macOS, and their checksums.
# Usage: scripts/release.sh VERSION [DIR]
set -euo pipefail
version=${1:?usage: scripts/release.sh VERSION [DIR]}
if [[ ! $version =~ ^[A-Za-z0-9.+-]+$ ]]; then
  echo "release: a version holds only letters, digits, dots, + and -" >&2
  exit 2
fi
repo=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${2:-$repo/dist}"
out=$(cd "${2:-$repo/dist}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$repo"

archives=()
for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64; do
  name=gate-$version-${target/\//-}
  mkdir -p "$work/$name/testdata"
  CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} \
    go build -trimpath -ldflags "-s -w -X gate/gate/cli.release=$version" -o "$work/$name/gate"
  cp -R README.md policy.md docs "$work/$name"
  cp -R testdata/policies "$work/$name/testdata"
  tar -C "$work" -czf "$out/$name.tar.gz" "$name"
  archives+=("$name.tar.gz")
done
cd "$out"
shasum -a 256 "${archives[@]}" | tee SHA256SUMS
