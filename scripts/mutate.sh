#!/usr/bin/env bash
# Mutates the decision, table, shell and request code with gremlins. It prints each
# mutant that lives, and fails if a package's own tests kill under 90% of its mutants.
# Usage: scripts/mutate.sh [PACKAGE…]   GREMLINS may name a binary, and WORKERS their number.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [ -z "${GREMLINS:-}" ]; then
  GOBIN=$work go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0
fi
[ $# -gt 0 ] || set -- table gate gate/shell gate/engine

REAL_GO=$(command -v go)
export REAL_GO CGO_ENABLED=0
failed=0
for package; do
  echo "== $package"
  # A path with a slash is in a package below this one.
  PACKAGE=$package PATH=$PWD/scripts/mutate:$PATH "${GREMLINS:-$work/gremlins}" unleash "./$package" --exclude-files / \
    --workers "${WORKERS:-2}" --timeout-coefficient 1000 --output-statuses l | tee "$work/report"
  awk -F'[ %]+' '/^Test efficacy/ { found = 1; exit $3 < 90 } END { if (!found) exit 1 }' "$work/report" || failed=1
done
exit $failed
