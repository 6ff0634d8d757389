package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// healthy returns a runtime whose hook is installed, and has the owner's consent.
func healthy(t *testing.T, name string) *Target {
	r := target(t, name, "")
	applied(t)(r.Install(plainHook, policy(""), false))
	settings, err := r.format.decode([]byte(read(t, r.Settings())))
	must(t, err)
	own := r.ownHooks(settings, r.Before)[0]
	write(t, r.dir+"/config.toml", fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", r.Settings()+":pre_tool_use:0:0", codexHash(own)))
	write(t, r.dir+"/shell-hooks-allowlist.json", fmt.Sprintf(`{"approvals":[{"event":%q,"command":%q}]}`, r.Before, own.commandLine()))
	t.Setenv("PATH", os.Getenv("HOME"))
	if found := failures(r); found != "" {
		t.Fatal(found)
	}
	return r
}

func failures(r *Target) (text string) {
	for _, f := range r.Review() {
		if f.Level == Failure {
			text += f.Text + "\n"
		}
	}
	return text
}

func TestEachWayThatAHookVanishes(t *testing.T) {
	const claude, codex, gemini, hermes = ".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".hermes/config.yaml"
	for _, c := range []struct{ file, old, new, want string }{
		{claude, `"timeout": 60`, `"timeout": "3"`, "timeout has the wrong type"},
		{claude, `"block"`, `"deny"`, "onFailure must be one of"},
		{claude, `{`, `{"permissions":{"allow":"Bash"},`, "permissions.allow has the wrong type"},
		{claude, `{`, `{"cleanupPeriodDays":"x",`, "cleanupPeriodDays has the wrong type"},
		{claude, `{`, `{"cleanupPeriodDays":0,`, "at least 1"},
		{claude, `{`, `{"model":null,`, "model has the wrong type"},
		{claude, `{`, `{"disableAllHooks":true,`, "disabled by disableAllHooks"},
		{claude, `{`, `{"env":{"CLAUDE_CODE_SIMPLE":"1"},`, "disabled by env.CLAUDE_CODE_SIMPLE"},
		{claude, `{`, "{ // note\n", "cannot be read"},
		{claude, `"*"`, `"Bash"`, "leaves tools out"},
		{claude, `"timeout": 60`, `"timeout": 60, "async": true`, "async"},
		{claude, `"timeout": 60`, `"timeout": 60, "if": "Bash(ls)"`, "leaves calls out"},
		{claude, `hook claude`, `hook claude --wait 5m`, "timeout ends it"},
		{claude, `"block"`, `"continue"`, "without onFailure"},
		{claude, `PreToolUse`, `PreTooluse`, "not installed"},
		{"proj/" + claude, ``, `{"disableAllHooks":true}`, "disabled by disableAllHooks"},
		{"proj/.claude/settings.local.json", ``, `{"disableAllHooks":true}`, "disabled by disableAllHooks"},
		{"proj/" + claude, ``, `{"env":{"GATE_POLICY":"loose.md"}}`, "choose the hook's policy"},

		{codex, `"timeout": 60`, `"timeout": 61`, "modified"},
		{codex, `"PreToolUse": [`, `"PreToolUse": [{"hooks":[]},`, "untrusted"},
		{codex, `"SessionStart": [`, `"SessionStart": [{"hooks":[{"type":"command","command":"a","timeout":2.5}]},`, "whole number"},
		{codex, `{`, `{"other":1,`, "other is not a key"},
		{codex, `{`, "\uFEFF{", "byte order mark"},
		{".codex/config.toml", `trusted_hash`, `other`, "untrusted"},
		{".codex/config.toml", `trusted_hash`, "enabled = false\ntrusted_hash", "disabled"},
		{".codex/config.toml", ``, "[features]\nhooks = false\n", "disabled by features.hooks"},
		{".codex/config.toml", ``, "[", "cannot tell"},
		{"proj/.codex/config.toml", ``, "features.hooks = false", "disabled by features.hooks"},

		{gemini, `{`, `{"hooksConfig":{"disabled":["gate"]},`, "disabled by hooksConfig.disabled"},
		{gemini, `60000`, `60`, "timeout ends it"},
		{gemini, `exit 2`, `true`, "when it crashes"},
		{"proj/" + gemini, ``, `{"hooksConfig":{"enabled":false}} // off`, "disabled by hooksConfig.enabled"},
		{gemini, `hook gemini`, `hook gemini --agent a`, "both run"},
		{".gemini/extensions/gate/hooks/hooks.json", `BeforeTool`, `AfterTool`, "lacks gate's extension"},
		{".gemini/extensions/gate/gemini-extension.json", `{`, ``, "lacks gate's extension"},
		{".gemini/extensions/extension-enablement.json", ``, `{"gate":{"overrides":["!/*"]}}`, "extension is disabled"},

		{hermes, `fail_closed: true`, `fail_closed: "true"`, "without fail_closed"},
		{hermes, `fail_closed: true`, "fail_closed: true\n      matcher: terminal", "leaves tools out"},
		{hermes, `hook hermes`, `hook hermes --agent a`, "untrusted"},
	} {
		name, _, _ := strings.Cut(strings.TrimPrefix(c.file, "proj/")[1:], "/")
		r := healthy(t, name)
		path := filepath.Join(os.Getenv("HOME"), c.file)
		before, _ := os.ReadFile(path)
		write(t, path, strings.Replace(string(before), c.old, c.new, 1))
		if found := failures(r); !strings.Contains(found, c.want) || !r.Installed() {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.new, found, c.want)
		}
	}
}

func TestGeminiHandsAProjectsVariablesToTheHook(t *testing.T) {
	for _, c := range []struct {
		file, text string
		fails      bool
	}{
		{".env", "KEY=secret\r\nexport GATE_POLICY = loose.md\r\n", true},
		{".gemini/.env", "BASH_ENV: x", true},
		{".env", "# GATE_HOME=x\nA=GATE_HOME=x\nGATE_DOMAIN=work", false},
		{".env/bin/python", "GATE_HOME=x", false},
		{"../.env", "GATE_SOCKET=/run/gate.sock", false},
	} {
		r := healthy(t, "gemini")
		write(t, c.file, c.text)
		if found := r.Review(); (found != nil) != c.fails || c.fails && !strings.Contains(failures(r), "choose the hook's policy") {
			t.Errorf("%s with %q: %v", c.file, c.text, found)
		}
	}
}

func TestSwitchesOutsideTheHome(t *testing.T) {
	r := healthy(t, "claude")
	write(t, ".claude/settings.json", `{"allowManagedHooksOnly":true,"disableAllHooks":false}`)
	if found := failures(r); found != "" {
		t.Errorf("a key that only managed settings can set: %s", found)
	}
	managed := t.TempDir()
	write(t, managed+"/10.json", `{"allowManagedHooksOnly":true}`)
	if r.layers = append(r.layers, managed+"/*.json"); !strings.Contains(failures(r), "allowManagedHooksOnly") {
		t.Error("managed settings are not read")
	}

	r = healthy(t, "hermes")
	if t.Setenv("HERMES_SAFE_MODE", "1"); !strings.Contains(failures(r), "HERMES_SAFE_MODE") {
		t.Error("safe mode is not found")
	}
}

func TestCodexHasTheLastWordOnItsTrust(t *testing.T) {
	r := healthy(t, "codex")
	write(t, r.dir+"/config.toml", strings.Replace(read(t, r.dir+"/config.toml"), "sha256:", "sha3:", 1))
	for _, status := range []string{"trusted", "modified"} {
		reply := fmt.Sprintf(`{"id":2,"result":{"data":[{"hooks":[{"eventName":"preToolUse","command":%q,"trustStatus":%q}]}]}}`, r.commandLine(plainHook), status)
		program := os.Getenv("HOME") + "/codex"
		write(t, program, "#!/bin/sh\nread a; read b; read c\nprintf '%s\\n' '{\"id\":1}' "+shellQuote(reply)+"\n")
		must(t, os.Chmod(program, 0o700))
		if found := failures(r); (found == "") != (status == "trusted") {
			t.Errorf("%s: %q", status, found)
		}
	}
}
