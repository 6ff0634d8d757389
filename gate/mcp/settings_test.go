package mcp

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gate/gate/engine"
)

func TestEachRuntimesSettingsAreRead(t *testing.T) {
	t.Setenv("MAIL_KEY", "k")
	want := []Server{
		{Name: "mail", Command: "run", Args: []string{"a // b", "8", "${NOT_SET_HERE}"}, Env: map[string]string{"KEY": "k"}},
		{Name: "web", Env: map[string]string{}},
	}
	for file, text := range map[string]string{
		".claude.json": `{"tips": 3, "mcpServers": {"mail": {"type": "stdio", "command": "${NOT_SET_HERE:-run}",
			"args": ["a // b", "8", "${NOT_SET_HERE}"], "env": {"KEY": "${MAIL_KEY}"}}},
			"projects": {"/p": {"mcpServers": {"web": {"url": "u"}}}, "/p/s": {"mcpServers": {"far": {"command": "x"}}}}}`,
		"settings.json": "\uFEFF" + `{ // mine "
			"mcpServers": {"mail": {"command": "run", /* x */ "args": ["a // b", 8, "${NOT_SET_HERE}"], "env": {"KEY": "$MAIL_KEY"}, "note": "\"/*"},
			"web": {"httpUrl": "u"}, "off": {"command": "x", "disabled": true}}}`,
		"config.toml": `model = "m"
			[projects."/p"]
			trust_level = "trusted"
			[mcp_servers.mail]
			command = "run"
			args = ["a // b", "8", "${NOT_SET_HERE}"]
			env = { KEY = "k" }
			tool_timeout_sec = 60
			[mcp_servers.web]
			url = "u"
			[mcp_servers.off]
			command = "x"
			enabled = false`,
		"config.yaml": "model: m\nmcp_servers:\n  mail:\n    command: run\n    args: [a // b, 8, \"${NOT_SET_HERE}\"]\n    env: {KEY: k}\n  web: {url: u}\n",
	} {
		got, err := Configured(write(t, t.TempDir()+"/"+file, text), "/p/src")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", file, err, diff)
		}
		if _, err := Configured(write(t, t.TempDir()+"/"+file, text+"\n]["), "/"); err == nil || !strings.Contains(err.Error(), file+": ") {
			t.Errorf("a broken %s gives %v", file, err)
		}
	}
}

func TestAVariableMovesARuntimesSettings(t *testing.T) {
	for variable, value := range map[string]string{"HOME": "/h", "CODEX_HOME": "/c", "CLAUDE_CONFIG_DIR": "", "GEMINI_CLI_HOME": "", "HERMES_HOME": ""} {
		t.Setenv(variable, value)
	}
	want := "/h/.claude.json /c/config.toml /h/.gemini/settings.json /h/.hermes/config.yaml; /h/.mcp.json /h/.codex/config.toml"
	users, projects := SettingsFiles("/h")
	if got := strings.Join(users, " ") + "; " + strings.Join(projects, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAConnectorHasOnlyItsOwnVariables(t *testing.T) {
	home := t.TempDir()
	if none, err := Connectors(home); none != nil || err != nil {
		t.Fatalf("with no file, got %v and %v", none, err)
	}
	t.Setenv("GATE_TELEGRAM_TOKEN", "secret")
	must(t, os.Chmod(write(t, home+"/bin/show", "#!/bin/sh\npwd; /usr/bin/env"), 0o700))
	write(t, home+"/"+ConnectorsFile, `{"mcpServers": {
		"bank": {"command": "bin/show", "env": {"BANK": "secret"}},
		"my-mail": {"command": "show", "env": {"MAIL": "${GATE_TELEGRAM_TOKEN}", "PATH": "`+home+`/bin"}}}}`)
	for name, own := range map[string]string{"bank": "BANK=secret", "My_Mail": "MAIL=${GATE_TELEGRAM_TOKEN}"} {
		connector, err := Connector(home, name)
		must(t, err)
		out, err := connector.Isolated().Output()
		must(t, err)
		seen := strings.Split(string(out), "\n")
		if seen[0] != "/" || !slices.Contains(seen, own) || strings.Count(string(out), "secret") != strings.Count(own, "secret") {
			t.Errorf("%s saw %q", name, seen)
		}
	}
}

func TestAWrongConnectorsFileIsRefusedWithoutQuotingIt(t *testing.T) {
	home := t.TempDir()
	for servers, want := range map[string]string{
		`{"a": {"command": "x", "domian": "work"}}`:            "did you mean domain?",
		`{"a": {"command": "x", "Domain": "work"}}`:            "did you mean domain?",
		`{"a": {"url": "u"}}`:                                  "a: it has no command",
		`{"a*": {"command": "x"}}`:                             "cannot name a server",
		`{"a-b": {"command": "x"}, "A_b": {"command": "x"}}`:   "differs from this only",
		`{"a": {"command": "x"}, "a": {"command": "y"}}`:       "line 1 repeats a key",
		"{\"a\": {\"command\": \"x\",\n\"env\": \"hunter2\"}}": "line 2: /mcpServers/a/env has the wrong type",
		`{"a": {"env": {"K": ["hunter2"]}}}`:                   "/mcpServers/a/env/K has the wrong type",
		`{"a": {"env": {"K": hunter2}}}`:                       "line 1 is not valid JSON",
		`null`:                                                 "no mcpServers",
	} {
		write(t, home+"/"+ConnectorsFile, `{"mcpServers": `+servers+"}")
		if _, err := Connectors(home); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", servers, err, want)
		}
	}
	must(t, os.Chmod(write(t, home+"/"+ConnectorsFile, `{"mcpServers": {}}`), 0o666))
	if _, err := Connectors(home); err == nil || !strings.Contains(err.Error(), "anyone") {
		t.Errorf("a file that all may write gives %v", err)
	}
}

func TestAConnectorIsTiedToItsDomainAndPlace(t *testing.T) {
	connector := Server{Name: "mail", Domain: "my-work", Dir: "/srv", Env: map[string]string{"HOME": "/mail"}}
	var call engine.Call
	call.Dir = "/project"
	for _, call.Domain = range []string{"", "My Work"} {
		got, err := connector.Tie(call)
		if err != nil || got.Domain != "my-work" || !got.Connector || got.Dir != "/srv" || got.Root != "/project" || got.Home != "/mail" {
			t.Errorf("got %+v and %v", got, err)
		}
	}
	call.Domain = "play"
	if _, err := connector.Tie(call); err == nil {
		t.Error("a caller in another domain reached the connector")
	}
}
