package setup

import (
	"bufio"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"gate/gate"
)

// codexTrust checks the owner's trust in the hook, without which Codex skips it in silence.
func codexTrust(e *exam) {
	const hint = "start codex, type /hooks, and trust each of gate's hooks"
	config, err := e.readLayer(filepath.Join(e.dir, "config.toml"))
	if err != nil {
		e.add(Failure, "mend the file", "cannot tell whether Codex trusts the hook: config.toml: %v", err)
		return
	}
	place := ":pre_tool_use:" + e.own.place
	state := config.at("hooks", "state", e.Settings()+place)
	if real, err := filepath.EvalSymlinks(e.dir); !state.present && err == nil {
		state = config.at("hooks", "state", filepath.Join(real, e.settings)+place)
	}
	switch trusted := state.at("trusted_hash").text(); {
	case state.at("enabled").oneOf("false"):
		e.add(Failure, "start codex, type /hooks, and enable it", "the hook is disabled in config.toml")
	case trusted == codexHash(e.own) || trusted != "" && codexTrusts(e.own.at("command").text()):
		e.add(OK, "", "Codex trusts the hook")
	case trusted == "":
		e.add(Failure, hint, "the hook is untrusted, so Codex skips it without a word")
	default:
		e.add(Failure, hint, "the hook was modified after it was trusted, so it is untrusted and Codex skips it without a word")
	}
}

// codexHash is the digest by which Codex knows a hook.
func codexHash(own placed) string {
	entry := map[string]any{"async": false}
	typed, _ := own.data.(map[string]any)
	maps.Copy(entry, typed)
	identity := map[string]any{"event_name": "pre_tool_use", "hooks": []any{entry}}
	if own.matcher.present {
		identity["matcher"] = own.matcher.data
	}
	data, _ := json.Marshal(identity, json.Deterministic(true))
	return "sha256:" + gate.Digest(data)
}

// codexTrusts asks Codex itself, if it is there, as another version may have another digest.
func codexTrusts(command string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := limited(ctx, "codex", "app-server")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Start() != nil {
		return false
	}
	defer func() { cancel(); _ = cmd.Wait() }()
	_, _ = io.WriteString(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"gate","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":["/"]}}
`)
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, maxSettings); lines.Scan(); {
		if reply, _ := (jsonFormat{}).decode(lines.Bytes()); reply.at("id").text() == "2" {
			return slices.ContainsFunc(reply.find("result.data.#.hooks.#"), func(h value) bool {
				return h.at("command").text() == command && h.at("eventName").text() == "preToolUse" && h.at("trustStatus").text() == "trusted"
			})
		}
	}
	return false
}

// hermesOuterLimit is how long Hermes gives any hook unless told otherwise, whatever the hook's own timeout.
const hermesOuterLimit = 30 * time.Second

// hermesConsent checks the owner's consent, without which Hermes skips the hook when it has no terminal.
func hermesConsent(e *exam) {
	var allowed value
	if f, err := readFile(filepath.Join(e.dir, "shell-hooks-allowlist.json")); err == nil {
		allowed, _ = jsonFormat{}.decode(f.text)
	}
	listed := slices.ContainsFunc(allowed.at("approvals").list(), func(a value) bool {
		return a.at("event").text() == e.Before && a.at("command").text() == e.own.at("command").text()
	})
	if listed || e.config.at("hooks_auto_accept").oneOf(truthy) || document(os.Getenv("HERMES_ACCEPT_HOOKS")).oneOf(truthy) {
		e.add(OK, "", "Hermes has your consent to run the hook")
	} else {
		e.add(Failure, "start hermes at a terminal and allow gate's hooks, or start it once with --accept-hooks",
			"the hook is untrusted: without your consent in shell-hooks-allowlist.json, Hermes skips it in cron and the gateway")
	}
	limit := hermesOuterLimit
	if set := e.config.at("plugins", "hook_callback_timeout"); set.present {
		limit = time.Duration(set.number() * float64(time.Second))
	}
	if need := e.command.Wait + e.slack; limit > 0 && limit < need {
		e.add(Warning, "raise plugins.hook_callback_timeout in "+e.settings, "the hook may take %.0f seconds, but Hermes gives up on it after %.0f and blocks calls for a minute", need.Seconds(), limit.Seconds())
	}
}
