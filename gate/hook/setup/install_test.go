package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
	"gate/gate/hook"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// target returns a runtime in a new home, whose project is the working directory.
func target(t *testing.T, name, settings string) *Target {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, known := range targets() {
		t.Setenv(known.variable, "")
	}
	must(t, os.Mkdir(home+"/proj", 0o700))
	t.Chdir(home + "/proj")
	found, err := Find(name)
	must(t, err)
	if settings != "" {
		write(t, found.Settings(), settings)
	}
	return found
}

func write(t *testing.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func policy(rows string) *gate.Policy {
	return gate.Parse("policy.md", []byte("| Kind | Tier | When | Domain |\n|---|---|---|---|\n"+rows+"\n"))
}

var plainHook = Command{Binary: "/bin/gate"}

// applied returns the files that a change wrote or removed.
func applied(t *testing.T) func(*Change, error) []string {
	return func(c *Change, err error) (paths []string) {
		t.Helper()
		must(t, err)
		must(t, c.Apply(func(_, path string) { paths = append(paths, path) }))
		return paths
	}
}

func TestEveryRuntimeHasATarget(t *testing.T) {
	for _, r := range hook.Runtimes {
		if found := target(t, r.Name, ""); found.name != r.Name {
			t.Errorf("%s has the settings of %s", r.Name, found.name)
		}
	}
}

func TestInstallTwiceAndRemove(t *testing.T) {
	for _, c := range []struct{ runtime, settings, after string }{
		{runtime: "claude", settings: "{}\n"},
		{runtime: "claude", settings: "\uFEFF{\r\n\t\"model\": \"\\u00e9\",\r\n\t\"n\": 12345678901234567890.0\r\n}"},
		{runtime: "claude", settings: `{
    "permissions": {
        "deny": [
            "Bash(rm *)"
        ]
    },
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "other hook claude"}]}
        ]
    }
}
`},
		{"claude", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"a"},{"type":"command","command":"/old/gate","args":["hook","claude"]}]}]}}`,
			"{\"hooks\":{\"PreToolUse\":[{\"hooks\":[{\"type\":\"command\",\"command\":\"a\"}]}\n    ]\n  }\n}"},
		{"codex", "{\"hooks\": null}", "{}"},
		{runtime: "gemini", settings: "// top\n{\n  /* a */ \"a\": \"//\", // b\n  \"c\": 1 // d\n} // end"},
		{runtime: "hermes", settings: "# mine\r\nmodel:   'x'\r\n\r\ntext: |\r\n  hooks:\r\n  # kept\r\n"},
		{runtime: "hermes", settings: "hooks:\n    # first\n    pre_tool_call:\n    -   command: other  # mine\n        timeout: 5\n\n# next\nz: 1\n"},
		{runtime: "hermes", settings: "---\na: &x [1]\nb: *x\n...\n"},
		{"hermes", "a: 1\nhooks: {} # none\nb: 2", "a: 1\nhooks: # none\nb: 2\n"},
		{"hermes", "hooks:\n  pre_tool_call: [{command: other}]\n", "hooks:\n  pre_tool_call:\n    - command: other\n"},
		{"hermes", "hooks:\n  pre_tool_call:\n  - {command: \"/old/gate hook hermes\", timeout: 25}\na: 1\n", "a: 1\n"},
	} {
		r, p := target(t, c.runtime, c.settings), policy("| shell | never | runs rm, git push |")
		applied(t)(r.Install(Command{Binary: "/moved/renamed", Wait: time.Minute}, p, true))
		applied(t)(r.Install(plainHook, p, true))
		installed := read(t, r.Settings())
		if again := applied(t)(r.Install(plainHook, p, true)); again != nil {
			t.Errorf("a second install changes %q", again)
		}
		if n := strings.Count(installed, "/bin/gate hook "+c.runtime); n != len(r.events()) || strings.Contains(installed, "/old/") || strings.Contains(installed, "/moved/") {
			t.Errorf("not one hook for each event:\n%s", installed)
		}
		for _, f := range r.Review() {
			if f.Level == Failure && !strings.Contains(f.Text, "untrusted") {
				t.Errorf("%s\n%s", f.Text, installed)
			}
		}
		applied(t)(r.Remove())
		if c.after == "" {
			c.after = c.settings
		}
		if diff := cmp.Diff(c.after, read(t, r.Settings())); diff != "" || r.Installed() {
			t.Errorf("after remove:\n%s\nfrom:\n%s", diff, installed)
		}
	}
}

func TestSettingsThatCannotBeReadAreLeft(t *testing.T) {
	for _, c := range [][2]string{
		{"claude", `{"a":`}, {"claude", `[]`}, {"claude", "{} // c"}, {"claude", `{"a":1,"a":2}`}, {"claude", `{"hooks":[]}`},
		{"claude", `{"hooks":{"SessionStart":{}}}`}, {"claude", `{"permissions":{"deny":"x"}}`}, {"codex", "\xff\xfe{\x00}\x00"}, {"gemini", `{"a":1,}`},
		{"hermes", "a: [1"}, {"hermes", "- a"}, {"hermes", "hooks: off"}, {"hermes", "hooks:\n- a"}, {"hermes", "{a: 1}"},
		{"hermes", "hooks:\n  pre_tool_call:\n    command: a"}, {"hermes", "a: 1\n---\nb: 2"}, {"hermes", "hooks: &h\n  a: []\nb: *h"},
	} {
		r := target(t, c[0], c[1])
		if _, err := r.Install(plainHook, policy("| shell | never |"), true); err == nil || !strings.Contains(err.Error(), r.Settings()) {
			t.Errorf("%q: %v", c[1], err)
		}
	}
}

func TestLinkAndModeAreKept(t *testing.T) {
	r := target(t, "codex", "")
	real := filepath.Join(os.Getenv("HOME"), "dotfiles", "hooks.json")
	write(t, real, "\uFEFF{}")
	write(t, r.skillPath(), "the owner's own")
	must(t, os.Chmod(real, 0o640))
	must(t, os.Symlink("../dotfiles/hooks.json", r.Settings()))
	applied(t)(r.Install(plainHook, policy(""), false))
	info, err := os.Stat(real)
	must(t, err)
	if text := read(t, real); info.Mode() != 0o640 || !strings.HasPrefix(text, "{\n") || read(t, r.skillPath()) != "the owner's own" {
		t.Errorf("mode %s:\n%s", info.Mode(), text)
	}
}

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	r := target(t, "claude", "{}")
	change, err := r.Install(plainHook, policy(""), false)
	must(t, err)
	write(t, r.Settings(), `{"a":1}`)
	if err := change.Apply(func(_, _ string) {}); err == nil || read(t, r.Settings()) != `{"a":1}` {
		t.Error("the edit is lost")
	}
}

func TestCommandReadsBack(t *testing.T) {
	want := Command{Binary: `/a b/$HOME/it's "x"`, Source: Source{Home: "/h;${x}", Policy: "/`p`*", Socket: "/é=~"}, Wait: 90 * time.Second}
	for _, name := range []string{"claude", "hermes"} {
		r := target(t, name, "")
		line := r.commandLine(want)
		if got, guarded, ours := r.readCommand(line); got != want || !guarded || !ours || strings.Contains(line, "$H") || strings.Contains(line, "${") {
			t.Errorf("%s\n%+v %t %t", line, got, guarded, ours)
		}
	}
	if (Command{Binary: "/a\nb"}).check() == nil {
		t.Error("a newline is taken")
	}
}

func TestTimeoutOutlastsTheWait(t *testing.T) {
	for name, want := range map[string]string{"claude": `"timeout": 660,`, "gemini": `"timeout": 660000`, "hermes": "timeout: 300\n"} {
		r := target(t, name, "")
		applied(t)(r.Install(Command{Binary: "/bin/gate", Wait: 10 * time.Minute}, policy(""), false))
		if text := read(t, r.Settings()); !strings.Contains(text, want) || strings.Contains(text, "--wait=10m") == (name == "hermes") {
			t.Error(text)
		}
	}
}
