#!/usr/bin/env bash
# Times gate beside an empty Go program, Codex and OPA, and then runs the Go
# benchmarks. Arguments go to scripts/bench, as in: scripts/bench.sh -only decisions
#
# CODEX and OPA may name binaries to use. Otherwise npm and micromamba install them.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ -z "${CODEX:-}" ]; then
  npm install --silent --ignore-scripts --prefix "$work" @openai/codex@0.177.4
  # The native binary, since the Node launcher would add its own start-up.
  CODEX=$(find "$work/node_modules/@openai" -type f -name codex -size +1M | head -n 1)
fi
if [ -z "${OPA:-}" ]; then
  micromamba create --quiet --yes --prefix "$work/opa" --channel conda-forge opa
  OPA=$work/opa/bin/opa
fi

export CGO_ENABLED=0
go build -trimpath -ldflags '-s -w' -o "$work/built/" . ./scripts/bench ./scripts/bench/empty
# As a release is: stripped, and copied into place. Linux maps a file fresh from the linker more slowly.
cp "$work"/built/* "$work"
"$work/bench" -gate "$work/gate" -empty "$work/empty" -codex "$CODEX" -opa "$OPA" "$@"
if [ $# -eq 0 ]; then
  go test -run '^$' -bench . ./gate/...
fi
