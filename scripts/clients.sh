#!/usr/bin/env bash
# Drives the real Claude Code, Codex and Gemini CLI through gate's hook, against
# a scripted model:  scripts/clients.sh [claude] [codex] [gemini]
#
# Each client has a temporary HOME, an empty environment, a dummy key and only a
# loopback network. It needs Linux, Go, npm, iproute2 and util-linux.
#
#   GATE_CLIENTS  a directory whose node_modules holds the clients; they are
#                 installed there if need be (default: one in the user's cache)
set -euo pipefail

packages=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0)
repo=$(cd "$(dirname "$0")/.." && pwd)
prefix=${GATE_CLIENTS:-${XDG_CACHE_HOME:-$HOME/.cache}/gate-clients}
[ $# -gt 0 ] || set -- claude codex gemini

for client; do
	case $client in claude | codex | gemini) ;; *) echo "clients.sh: unknown client $client" >&2 && exit 2 ;; esac
done
for tool in go node npm ip unshare script; do
	command -v "$tool" >/dev/null || { echo "clients.sh: $tool is needed" >&2 && exit 2; }
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$prefix"
prefix=$(cd "$prefix" && pwd)
for package in "${packages[@]}"; do
	if ! grep -qsF "\"version\": \"${package##*@}\"" "$prefix/node_modules/${package%@*}/package.json"; then
		npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --save-exact "${packages[@]}"
		break
	fi
done
(cd "$repo" && go build -o "$work/gate" .)

isolate=(unshare --net)
[ "$(id -u)" = 0 ] || isolate+=(--map-root-user)
"${isolate[@]}" env -i PATH="$PATH" bash "$repo/scripts/clients/cases.sh" "$work" "$prefix/node_modules" "$@"
