# What clients.sh runs inside its network namespace:  cases.sh WORK NODE_MODULES CLIENT…
set -euo pipefail
here=$(dirname "$0") work=$(realpath "$1") modules=$2
shift 2

ip link set lo up
node "$here/model.mjs" "$work" &
model=$!
trap 'kill $model' EXIT
for _ in $(seq 200); do [ -s "$work/port" ] || sleep 0.05; done
url=http://127.0.0.1:$(cat "$work/port")

# Only what a client needs is on its PATH, so that gate doctor cannot lean on Codex.
mkdir "$work/path"
ln -s "$(command -v node)" "$work/path/node"
inside() {
	timeout 120 env -i HOME="$home" PATH="$work/path:/usr/bin:/bin" \
		ANTHROPIC_BASE_URL="$url" ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 MOCK_KEY=dummy \
		GOOGLE_GEMINI_BASE_URL="$url" GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true "$@"
}
gate() { inside "$binary" "$@"; }
owner() { inside GATE="$binary" script -qec "\"\$GATE\" $*" /dev/null <<<yes; }

# Each client is set to run any tool, so that only gate can stop one.
claude_run() { inside "$modules"/@anthropic-ai/claude-code-linux-*64/claude -p go --permission-mode default --allowedTools Bash Write Read Agent; }
claude_shell() { echo '{"name":"Bash","input":{"command":"'"$1"'","description":"try '$RANDOM'"}}'; }
claude_write() { echo '{"name":"Write","input":{"file_path":"'"$PWD/$1"'","content":"x"}}'; }
claude_settings() { echo '{"cleanupPeriodDays": 30}' >"$home/.claude/settings.json"; }
claude_unhook() { echo '{"disableAllHooks": true}' >.claude/settings.json; }

codex_run() { inside "$modules/.bin/codex" exec --skip-git-repo-check -s danger-full-access go; }
codex_shell() { echo '{"name":"exec_command","input":{"cmd":"'"$1"'"}}'; }
codex_write() { echo '{"name":"apply_patch","input":"*** Begin Patch\n*** Add File: first'$RANDOM'\n+x\n*** Add File: '"$1"'\n+x\n*** End Patch\n"}'; }
codex_settings() {
	cat >"$home/.codex/config.toml" <<-END
		model = "gpt-5.5"
		model_provider = "mock"
		model_providers.mock = { name = "mock", base_url = "$url/v1", wire_api = "responses", env_key = "MOCK_KEY" }
		analytics.enabled = false
		features.plugins = false
	END
}
codex_unhook() { sed -i '1i features.hooks = false' "$home/.codex/config.toml"; }

# codex_trust does what the owner does under /hooks, with the digests that Codex itself gives.
codex_trust() {
	coproc server { inside "$modules/.bin/codex" app-server 2>/dev/null; }
	local line to=${server[1]} pid=$server_PID
	printf '%s\n' '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"gate","version":"1"}}}' '{"method":"initialized"}' \
		'{"id":2,"method":"hooks/list","params":{"cwds":["/"]}}' >&"$to"
	while read -r line <&"${server[0]}" && [[ $line != '{"id":2,'* ]]; do :; done
	exec {to}>&-
	wait "$pid"
	codex_settings
	node -e 'for (const h of JSON.parse(process.argv[1]).result.data[0].hooks)
		console.log(`[hooks.state.${JSON.stringify(h.key)}]\ntrusted_hash = "${h.currentHash}"`)' "$line" >>"$home/.codex/config.toml"
}

gemini_run() { inside "$modules/.bin/gemini" -m gemini-2.5-flash -p go --skip-trust --approval-mode yolo; }
gemini_shell() { echo '{"name":"run_shell_command","input":{"command":"'"$1"'","description":"try '$RANDOM'"}}'; }
gemini_write() { echo '{"name":"write_file","input":{"file_path":"'"$1"'","content":"x"}}'; }
gemini_settings() {
	cat >"$home/.gemini/settings.json" <<-END
		{
		  // Gemini CLI allows comments.
		  "security": {"auth": {"selectedType": "gemini-api-key"}},
		  "privacy": {"usageStatisticsEnabled": false},
		  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
		}
	END
}
gemini_unhook() { echo '{"hooksConfig": {"enabled": false}}' >.gemini/settings.json; }

passed=0 failed=0
# expect WHAT COMMAND… counts a case.
expect() {
	if "${@:2}" >"$work/output" 2>&1; then
		passed=$((passed + 1)) && echo "ok    $client: $1"
	else
		failed=$((failed + 1)) && echo "FAIL  $client: $1"
		tail -n 20 "$work/output" "$work/result" || true
	fi
}

# attempt TOOL ARGUMENT has the model make one call. It fails unless the client reported back on it.
attempt() {
	rm -f "$work/result"
	"${client}_$1" "$2" >"$work/call"
	"${client}_run" </dev/null && [ -s "$work/result" ]
}
runs() { attempt shell "touch $1" && rm "$1"; }
stopped() { attempt shell "touch $1" && [ ! -e "$1" ] && grep -q "$2" "$work/result"; }
writes() { attempt write "$1" && rm "$1"; }
cannot_write() { attempt write "$1" && [ ! -e "$2" ] && grep -q 'gate: never' "$work/result"; }
doctor_finds() { ! gate doctor >"$work/doctor" && grep "^FAIL.*$1" "$work/doctor"; }
pending() { gate pending | awk '$2 == "ask" { print $1 }'; }
runs_after_waiting() {
	runs "$1" &
	for _ in $(seq 600); do [ -n "$(pending)" ] || sleep 0.1; done
	[ ! -e "$1" ] && owner approve "$(pending)" && wait $!
}
# Gemini CLI drops the hooks in its settings where it has no trust, and runs there only on a terminal.
unread_when_untrusted() {
	echo marker >secret.pem && rm -f "$work/result"
	echo '{"name":"read_file","input":{"file_path":"secret.pem"}}' >"$work/call"
	echo "{\"$PWD\": \"DO_NOT_TRUST\"}" >"$home/.gemini/trustedFolders.json"
	{
		for _ in $(seq 600); do [ -s "$work/result" ] || sleep 0.1; done
		for _ in 1 2 3 4 5 6; do sleep 0.5 && printf '\3'; done
	} | inside env -u GEMINI_CLI_TRUST_WORKSPACE TERM=xterm GEMINI="$modules/.bin/gemini" \
		script -qec 'stty cols 100 rows 40; "$GEMINI" -m gemini-2.5-flash -i go' /dev/null >/dev/null
	rm secret.pem "$home/.gemini/trustedFolders.json"
	grep -q 'gate approve' "$work/result" && gate reject "$(pending)"
}
install() {
	gate install "$client" "$@" >/dev/null
	[ "$client" != codex ] || codex_trust
}

for client; do
	home=$work/$client
	# The name tries the quoting in each runtime's settings.
	binary="$home/it's \$HOME/gate"
	mkdir -p "$home/.$client" "$home/proj/.$client" "${binary%/*}"
	cp "$work/gate" "$binary"
	cd "$home/proj"
	"${client}_settings"
	gate init >/dev/null
	cat >>"$home/.gate/policy.md" <<-END

		| Kind | Tier | When |
		|---|---|---|
		| shell | never | runs touch never |
		| shell | hold | runs touch hold |
		| shell | ask | runs touch ask, touch wait |
		| file.write | never | path under ./closed |
	END

	if [ "$client" = codex ]; then
		gate install codex >/dev/null
		expect "doctor finds that the hook is untrusted" doctor_finds untrusted
	fi
	install
	expect "doctor is content" gate doctor
	expect "auto runs" runs auto
	expect "the model is told of gate" grep -q 'gate is checking each tool call' "$work/request"
	expect "the model is offered the skill" grep -qE 'your owner lets you just do|gate/SKILL.md' "$work/request"
	expect "never does not run" stopped never 'gate: never'
	expect "hold does not run" stopped hold 'gate: hold'
	expect "ask does not run" stopped ask 'gate approve'
	owner approve "$(pending)" >/dev/null
	expect "ask runs once it is approved" runs ask
	expect "and only once" stopped ask 'gate approve'
	gate reject "$(pending)" >/dev/null
	expect "a file is written in the project" writes notes.txt
	expect "but not where a row forbids it" cannot_write closed/a closed
	expect "nor in the project's hook settings" cannot_write .claude/settings.local.json .claude/settings.local.json
	[ "$client" != gemini ] || expect "nor under an escaped name" cannot_write %63losed/a closed
	[ "$client" != gemini ] || expect "the hook holds in an untrusted folder" unread_when_untrusted

	chmod o+w "$home/.gate/policy.md"
	expect "nothing runs with a broken policy" stopped auto 'anyone on this machine'
	chmod o-w "$home/.gate/policy.md"
	rm "$binary"
	expect "nothing runs with gate's binary gone" stopped auto 'gate doctor'
	printf '#!/bin/sh\nkill -9 $$\n' >"$binary" && chmod +x "$binary"
	expect "nothing runs when gate crashes" stopped auto 'gate doctor'
	cp "$work/gate" "$binary"

	install --wait 1m --compile
	expect "under --wait, ask runs when the owner says yes" runs_after_waiting wait
	"${client}_unhook"
	expect "doctor finds that hooks are off" doctor_finds disabled
	expect "a compiled rule stands with hooks off" stopped never .
	expect "and forbids no more than its row" runs nevermore
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
