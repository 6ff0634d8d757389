package setup

import (
	"fmt"
	"strings"

	"gate/gate"
)

type claudeRules struct{}

func (claudeRules) list() (outer, inner string) { return "permissions", "deny" }

func (claudeRules) rules(t *Target, row *gate.Row, when gate.Condition) (rules []string) {
	if when.Test == "" {
		return wholeTools(t, row, func(server, tool string) string { return "mcp__" + server + "__" + strings.ReplaceAll(tool, ".", "_") })
	}
	for _, words := range prefixes(row, when, "*") {
		line := strings.Join(words, " ")
		if !strings.HasSuffix(line, "*") {
			line += " *"
		}
		// A rule that ends in :* is the older way to write a prefix.
		if !strings.HasSuffix(line, ":*") {
			rules = append(rules, "Bash("+line+")")
		}
	}
	for _, v := range when.Values {
		if when.Test == "host =" && row.Covers(gate.KindFetch) && plain(strings.TrimPrefix(v, "*."), "") {
			rules = append(rules, "WebFetch(domain:"+v+")")
		}
		// Only an Edit rule stops the Write tool.
		for _, rule := range [...]struct{ kind, tool string }{{gate.KindRead, "Read"}, {gate.KindWrite, "Edit"}} {
			if pattern := claudePath(v, when.Test); pattern != "" && row.Covers(rule.kind) {
				rules = append(rules, rule.tool+"("+pattern+")")
			}
		}
	}
	return rules
}

// claudePath spells a path as Claude Code does, where one slash would mean the settings' own folder.
func claudePath(path, test string) string {
	if test != "path under" && test != "path =" || !plain(strings.TrimPrefix(path, "~/"), "* ") || strings.Contains(path, "..") {
		return ""
	}
	switch {
	case strings.HasPrefix(path, "*/"):
		path = "//*" + path
	case strings.HasPrefix(path, "*"):
		path = "//**/" + path
	case strings.HasPrefix(path, "/"):
		path = "/" + path
	case !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path+"/", "./"):
		path = "./" + path
	}
	if test == "path under" {
		return strings.TrimSuffix(path, "/") + "/**"
	}
	return path
}

// ownFile is a compiler whose rules have a file to themselves.
type ownFile struct{}

func (ownFile) list() (outer, inner string) { return "", "" }

const denied = `"gate: the owner's policy says never"`

type codexRules struct{ ownFile }

func (codexRules) rules(_ *Target, row *gate.Row, when gate.Condition) (rules []string) {
	for _, words := range prefixes(row, when, "") {
		rules = append(rules, `prefix_rule(pattern=["`+strings.Join(words, `", "`)+`"], decision="forbidden", justification=`+denied+`)`)
	}
	return rules
}

type geminiRules struct{ ownFile }

func (geminiRules) rules(t *Target, row *gate.Row, when gate.Condition) (rules []string) {
	// The highest priority wins there, not the strictest rule.
	add := func(match string) {
		rules = append(rules, "\n[[rule]]\n"+match+"\ndecision = \"deny\"\npriority = 999\ndenyMessage = "+denied)
	}
	for _, words := range prefixes(row, when, "") {
		add(fmt.Sprintf("toolName = \"run_shell_command\"\ncommandPrefix = %s", encode(strings.Join(words, " "))))
	}
	if when.Test == "" {
		for _, name := range wholeTools(t, row, func(server, tool string) string { return server + " " + tool }) {
			if server, tool, isMCP := strings.Cut(name, " "); isMCP {
				add(fmt.Sprintf("mcpName = %s\ntoolName = %s", encode(server), encode(tool)))
			} else {
				add(fmt.Sprintf("toolName = %s", encode(name)))
			}
		}
	}
	return rules
}
