// Package setup installs gate's hook, skill and deny rules in a runtime, and
// checks that they are still at work.
package setup

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"time"

	"gate/gate/hook"
)

// Target is what gate knows about a runtime's settings.
type Target struct {
	*hook.Runtime
	dir string // holds the user's settings

	name            string
	variable, below string // the variable that moves dir, and where dir is below what it names
	usual           string // dir, in the home; and the same in a project
	settings        string
	format          format
	extension       string // a folder that holds the hook a second time

	entry   entry         // what each of gate's entries has beside its command and timeout
	unit    time.Duration // of a timeout
	slack   time.Duration // the timeout, beyond any wait
	longest time.Duration // the most that a timeout can be, if there is a cap
	noShell bool          // the command is only split into words

	rules    string // the file of compiled rules
	compiler compiler

	schema   string   // the types that settings must have, or the runtime skips the file
	layers   []string // further settings: relative ones are in dir and in a project's, and may be globs
	switches []toggle
	consent  func(*exam) // checks that the owner has let the hook run
	caveat   string
}

// toggle is a setting, or after $ a variable, that can switch hooks off.
type toggle struct {
	path    string // * is any key or element
	off     string // the values that do it
	managed bool   // it counts only in a file outside the home and the project
}

const truthy = "1 true yes on"

func targets() []Target {
	return []Target{{
		name: "claude", variable: "CLAUDE_CONFIG_DIR", usual: ".claude", settings: "settings.json", format: jsonFormat{bom: true},
		entry: entry{Type: "command", OnFailure: "block"}, unit: time.Second, slack: time.Minute,
		rules: "gate-deny.txt", compiler: claudeRules{},
		schema: claudeSchema + hooksSchema,
		layers: []string{
			"settings.json", "settings.local.json",
			"/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/*.json",
			"/Library/Application Support/ClaudeCode/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.d/*.json",
		},
		switches: []toggle{
			{path: "disableAllHooks", off: "true"},
			{path: "allowManagedHooksOnly", off: "true", managed: true},
			{path: "strictPluginOnlyCustomization", off: "true hooks", managed: true},
			{path: "$CLAUDE_CODE_SIMPLE", off: truthy}, {path: "env.CLAUDE_CODE_SIMPLE", off: truthy},
			{path: "$CLAUDE_CODE_SAFE_MODE", off: truthy}, {path: "env.CLAUDE_CODE_SAFE_MODE", off: truthy},
		},
		caveat: "the flags --bare, --safe-mode, --restricted and --setting-sources start Claude Code without the hook",
	}, {
		name: "codex", variable: "CODEX_HOME", usual: ".codex", settings: "hooks.json", format: jsonFormat{},
		entry: entry{Type: "command", OnFailure: "block"}, unit: time.Second, slack: time.Minute,
		rules: "rules/gate.rules", compiler: codexRules{},
		schema: hooksSchema + codexSchema,
		layers: []string{"config.toml", "/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"},
		switches: []toggle{
			{path: "features.hooks", off: "false"}, {path: "features.codex_hooks", off: "false"},
			{path: "profiles.*.features.hooks", off: "false"},
			{path: "allow_managed_hooks_only", off: "true", managed: true},
		},
		consent: codexTrust,
		caveat:  "the flag --disable hooks starts Codex without the hook",
	}, {
		name: "gemini", variable: "GEMINI_CLI_HOME", below: ".gemini", usual: ".gemini", settings: "settings.json", format: jsonFormat{comments: true},
		extension: "extensions/gate",
		entry:     entry{Type: "command", Name: "gate"}, unit: time.Millisecond, slack: time.Minute,
		rules: "policies/gate.toml", compiler: geminiRules{},
		schema: hooksSchema,
		layers: []string{
			"settings.json", ".env", "../.env", os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
			"/etc/gemini-cli/*.json", "/Library/Application Support/GeminiCli/*.json",
		},
		switches: []toggle{{path: "hooksConfig.enabled", off: "false"}, {path: "hooksConfig.disabled", off: ownName}},
		consent:  geminiExtension,
	}, {
		name: "hermes", variable: "HERMES_HOME", usual: ".hermes", settings: "config.yaml", format: yamlFormat{},
		entry: entry{FailClosed: true}, unit: time.Second, slack: 25 * time.Second, longest: 300 * time.Second, noShell: true,
		switches: []toggle{{path: "$HERMES_SAFE_MODE", off: truthy}},
		consent:  hermesConsent,
	}}
}

// Find returns a runtime's settings for this user.
func Find(name string) (*Target, error) {
	runtime, err := hook.Find(name)
	if err != nil {
		return nil, err
	}
	var t Target
	for _, t = range targets() {
		if t.name == name {
			break
		}
	}
	t.Runtime, t.dir = runtime, filepath.Join(os.Getenv("HOME"), t.usual)
	if moved := os.Getenv(t.variable); moved != "" {
		t.dir, err = filepath.Abs(filepath.Join(moved, t.below))
	}
	if !filepath.IsAbs(t.dir) {
		err = cmp.Or(err, errors.New("neither HOME nor "+t.variable+" says where the settings of "+t.Title+" are"))
	}
	return &t, err
}

// Settings is the file that holds the hook.
func (t *Target) Settings() string { return filepath.Join(t.dir, t.settings) }

func (t *Target) skillPath() string { return filepath.Join(t.dir, "skills", "gate", "SKILL.md") }

func (t *Target) rulesPath() string { return filepath.Join(t.dir, t.rules) }

func (t *Target) events() []string { return append([]string{t.Before, t.Start}, t.Ran...) }

// entry is a hook as a runtime's settings hold it.
type entry struct {
	Type       string `json:"type,omitzero" yaml:"-"`
	Name       string `json:"name,omitzero" yaml:"-"`
	Command    string `json:"command" yaml:"command"`
	Timeout    int64  `json:"timeout" yaml:"timeout"`
	OnFailure  string `json:"onFailure,omitzero" yaml:"-"`
	FailClosed bool   `json:"-" yaml:"fail_closed,omitempty"`
}

func (t *Target) entryFor(event string, c Command) entry {
	e := t.entry
	e.Command, e.Timeout = t.commandLine(c), int64((c.Wait+t.slack+t.unit-1)/t.unit)
	// Only a tool call is there to be stopped.
	if event != t.Before {
		e.OnFailure, e.FailClosed = "", false
	}
	return e
}
