#!/usr/bin/env bash
# Installs the committed gate in each documented way, and uses it outside the checkout.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "file://$repo" "$work/clone"
cd "$work/clone"

# The builds keep Go's caches, while gate gets an empty HOME.
GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) GOENV=$(go env GOENV)
export GOCACHE GOMODCACHE GOENV

works() (
  home=$(mktemp -d "$work/home.XXXXXX")
  cd "$home"
  gate() { env -i HOME="$home" "$binary" "$@"; }
  binary=$1 code=0
  gate init >/dev/null
  gate check note.write milk
  gate check email.send hello || code=$?
  [ $code -eq 10 ]
)

echo "The README's first command:"
first=$(awk '/^```sh/ { getline; print; exit }' README.md)
mkdir "$work/home"
HOME=$work/home bash -ec "$first" | grep '^auto: '

echo "go install:"
GOBIN=$work/bin CGO_ENABLED=0 go install
works "$work/bin/gate"

echo "A release archive:"
scripts/release.sh 0.0.0-test "$work/dist" >/dev/null
cd "$work/dist"
shasum -a 256 -c SHA256SUMS
name=gate-0.0.0-test-$(go env GOOS)-$(go env GOARCH)
tar -xzf "$name.tar.gz"
[ "$(env -i "$name/gate" --version)" = "gate 0.0.0-test" ]
works "$PWD/$name/gate"
