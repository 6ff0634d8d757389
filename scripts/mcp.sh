#!/usr/bin/env bash
# Runs gate mcp and gate drift against the reference filesystem server from npm.
# It needs Node and util-linux's script. MCP_MODULES may name a node_modules
# folder that holds the server already.
set -euo pipefail
cd "$(dirname "$0")/.."

package=@modelcontextprotocol/server-filesystem
version=2026.8.31

work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT

modules=${MCP_MODULES:-$work/npm/node_modules}
if [ -z "${MCP_MODULES:-}" ]; then
	npm install --prefix "$work/npm" --ignore-scripts --no-audit --no-fund --loglevel error "$package@$version"
fi
if ! grep -q "\"version\": \"$version\"" "$modules/$package/package.json"; then
	echo "$modules does not hold $package $version" >&2
	exit 1
fi
server=$(cd "$modules/.bin" && pwd)/mcp-server-filesystem
go build -o "$work/gate" .

files=$work/files
mkdir -p "$work/.gate" "$files/notes"
echo hello >"$files/hello"
ln -s "$files" "$files/notes/up"
cd "$files"

cat >"$work/.gate/policy.md" <<'END'
| Kind                  | Tier  | When               |
|-----------------------|-------|--------------------|
| mcp.fs.move_file      | never |                    |
| mcp.fs.read_text_file | auto  |                    |
| mcp.fs.write_file     | auto  | path under ./notes |
END
echo "{\"mcpServers\": {\"fs\": {\"command\": \"$server\", \"args\": [\"$files\"]}}}" >"$work/.gate/connectors.json"

gate() { env -i PATH="$PATH" HOME="$work" "$work/gate" "$@"; }

# talk LINE ARGS… sends the handshake and one line through gate mcp ARGS….
talk() {
	printf '%s\n' \
		'{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}' \
		'{"jsonrpc":"2.0","method":"notifications/initialized"}' "$1" | gate mcp "${@:2}" >"$work/out" 2>"$work/err"
}
line() { echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}"; }
call() { talk "$(line "$1" "$2")" fs -- "$server" "$files"; }
write() { call write_file "{\"path\":\"$files/$1\",\"content\":\"x\"}"; }
said() { grep -q "$1" "$work/out"; }

# approve types yes on a terminal, for the request in the last answer.
approve() {
	local id
	id=$(sed -n 's/.*; request \([a-z0-9]*\).*/\1/p' "$work/out")
	echo yes | env -i HOME="$work" script -qec "'$work/gate' approve $id" /dev/null >"$work/out"
}

auto_reads() { call read_text_file "{\"path\":\"$files/hello\"}" && said 'hello\\n'; }
auto_writes() { write notes/a && [ -f notes/a ]; }
a_link_leads_out_of_auto() { write notes/up/b && said 'gate: ask' && [ ! -e b ]; }
never_does_not_run() { call move_file "{\"source\":\"$files/hello\",\"destination\":\"$files/c\"}" && said 'gate: never' && [ -f hello ]; }
ask_runs_once_approved() {
	write d && [ ! -e d ] && approve && write d && rm d && write d && said 'gate: ask' && [ ! -e d ]
}
a_repeated_key_does_not_run() {
	call write_file "{\"path\":\"$files/notes/e\",\"path\":\"$files/e\",\"content\":\"x\"}" && said 'repeats a key' && [ ! -e e ]
}
a_connector_is_gated() {
	talk "$(line create_directory "{\"path\":\"$files/f\"}")" fs && [ ! -e f ] && approve &&
		talk "$(line create_directory "{\"path\":\"$files/f\"}")" fs && [ -d f ]
}
drift_prints_the_unnamed_tools() {
	! gate drift >"$work/out" 2>"$work/err" &&
		[ "$(grep mcp "$work/out")" = $'| mcp.fs.create_directory | ask |\n| mcp.fs.edit_file | ask |' ]
}
the_pasted_rows_end_the_drift() { cat "$work/out" >>"$work/.gate/policy.md" && gate drift >"$work/out" && said '14 tools'; }

passed=0 failed=0
for check in auto_reads auto_writes a_link_leads_out_of_auto never_does_not_run ask_runs_once_approved \
	a_repeated_key_does_not_run a_connector_is_gated drift_prints_the_unnamed_tools the_pasted_rows_end_the_drift; do
	if "$check"; then
		echo "ok   $check"
		passed=$((passed + 1))
	else
		echo "FAIL $check"
		cat "$work/out" "$work/err"
		failed=$((failed + 1))
	fi
done
echo "mcp: $passed passed, $failed failed"
[ "$failed" = 0 ]
