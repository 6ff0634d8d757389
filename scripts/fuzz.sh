#!/usr/bin/env bash
# Runs each fuzz target, and fails if one has gone missing or is not listed here.
# Usage: scripts/fuzz.sh [TIME]   where TIME is like 5m, or 100x for a number of inputs
set -euo pipefail
cd "$(dirname "$0")/.."

targets='gate FuzzClause
gate FuzzPayload
gate FuzzPolicy
gate/hook FuzzHookInput
gate/mcp FuzzMCPLine
gate/shell FuzzSplit
gate/store FuzzLog
table FuzzTable'

found=$(grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' gate table | sed 's|/[^/]*:func | |' | LC_ALL=C sort)
if ! diff <(echo "$targets") <(echo "$found"); then
  echo "fuzz: the targets (>) are not those listed in this script (<)" >&2
  exit 1
fi
while read -r package target; do
  echo "$target"
  # Left alone, Go spends up to a minute shrinking each new input, and tries little else.
  go test "./$package" -run '^$' -fuzz "^$target\$" -fuzztime "${1:-5m}" -fuzzminimizetime 1s </dev/null | tail -n 12
done <<<"$targets"
