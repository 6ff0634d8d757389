package gate

import (
	"path"
	"slices"
	"strings"
)

// hookSettings are the files that can switch a runtime's hook off, in the home
// or in any project.
var hookSettings = []string{
	".claude/settings.json", ".claude/settings.local.json",
	".codex/hooks.json", ".codex/config.toml",
	".gemini/settings.json", ".gemini/.env", ".gemini/extensions/extension-enablement.json",
	".gemini/extensions/gate/gemini-extension.json", ".gemini/extensions/gate/hooks/hooks.json",
	".hermes/config.yaml", ".hermes/.env", ".hermes/shell-hooks-allowlist.json",
}

// systemSettings do the same for all users.
var systemSettings = []string{
	"/etc/claude-code", "/etc/codex", "/etc/gemini-cli",
	"/Library/Application Support/ClaudeCode", "/Library/Application Support/GeminiCli",
}

// pathFields are where tools other than gate's own file kinds name a file.
var pathFields = []string{"path", "paths", "file_path", "filepath", "source", "destination"}

// guard holds the refusals that no policy can lift.
type guard struct {
	*Place
	home, policy, others []string // each as typed and resolved, worked out on first use
}

func (g *guard) judge(pt *part) {
	switch {
	case pt.kind == KindCanary:
		pt.protected = "the canary is always refused"
	case pt.kind == KindPolicy:
		pt.protected = "a policy is changed by its owner, or through gate propose"
	case pt.source != nil && pt.source.Owner:
		pt.protected = "only the owner may run this gate command"
	case pt.kind != KindShell:
		for _, name := range pathFields {
			if !pt.payload.made || name == "path" {
				g.judgePaths(pt, name)
			}
		}
	}
}

func (g *guard) judgePaths(pt *part, name string) {
	f := pt.field(name, true)
	if len(f.values) == 0 {
		return
	}
	reads := false
	words(pt.kind, func(w word) { reads = reads || onlyReads(w.text) && w.text != "draft" })
	reads = reads && len(pt.guarded) == 0
	for _, l := range g.locations(pt, f) {
		if why := g.refusal(l, reads, pt.recursive || !reads && name == "source"); why != "" {
			pt.protected = why
		}
	}
	// Other tools use the word for more than files, so they are in doubt only about writing one.
	if f.unreadable && pt.doubt == "" && (name == "path" && strings.HasPrefix(pt.kind, "file.") || pt.dir == "" && !reads && strings.HasPrefix(pt.kind, "mcp.")) {
		pt.doubt = "cannot work out where the path leads"
	}
}

func (g *guard) refusal(l location, reads, recursive bool) string {
	if g.home == nil {
		g.home, g.policy = g.forms(g.GateHome), g.forms(g.Policy)
	}
	touches := func(guarded []string) bool {
		return slices.ContainsFunc(l.all, func(name string) bool {
			// Some file systems ignore case.
			name = strings.ToLower(name)
			return slices.ContainsFunc(guarded, func(own string) bool { return within(name, own) || recursive && within(own, name) })
		})
	}
	isPolicy := len(l.real) == 1 && slices.Contains(g.policy, strings.ToLower(l.real[0]))
	switch {
	case reads && !isPolicy && touches(g.home):
		return "gate's home is closed to agents"
	case reads:
		return ""
	case touches(g.home) || touches(g.policy):
		return "agents may not change gate's home or policy; use gate propose"
	case touches(g.settings()) || slices.ContainsFunc(l.all, func(name string) bool { return isHookSetting(name, recursive) }):
		return "agents may not change gate's binary or a runtime's hook settings"
	}
	return ""
}

func (g *guard) forms(names ...string) []string {
	forms := []string{}
	for _, name := range names {
		if name != "" {
			forms = add(add(forms, strings.ToLower(path.Clean(name))), strings.ToLower(g.Files.Look(name).Real))
		}
	}
	return forms
}

// settings returns the binary and the hook settings that a link, or a
// recursive operation on a directory above them, could reach.
func (g *guard) settings() []string {
	if g.others == nil {
		g.others = g.forms(slices.Concat(g.Protected, systemSettings)...)
		for _, name := range hookSettings {
			g.others = append(g.others, g.forms(g.Home+"/"+name)...)
			if g.Files.Look(g.Root + "/" + name).Exists {
				g.others = append(g.others, g.forms(g.Root+"/"+name)...)
			}
		}
	}
	return g.others
}

func isHookSetting(name string, recursive bool) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(hookSettings, func(setting string) bool {
		return strings.HasSuffix(name, "/"+setting) || recursive && path.Base(name) == path.Dir(setting)
	})
}
