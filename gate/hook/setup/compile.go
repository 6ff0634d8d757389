package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gate/gate"
)

// compiler turns a never row into a runtime's own deny rules. It leaves out
// what the runtime cannot say, since a rule must not forbid more than its row.
type compiler interface {
	// rules is given a row with no condition, or its only one.
	rules(t *Target, row *gate.Row, when gate.Condition) []string
	// list names where in the settings the rules go, if not in a file of their own.
	list() (outer, inner string)
}

// denyRules returns a policy's rules, and the lines of the never rows that gave none.
func (t *Target) denyRules(p *gate.Policy) (rules, skipped []string) {
	seen := map[string]bool{}
	for i := range p.Rows {
		row := &p.Rows[i]
		if row.Tier != gate.Never {
			continue
		}
		var own []string
		if when := append(row.Conditions(), gate.Condition{}); len(when) <= 2 {
			own = t.compiler.rules(t, row, when[0])
		}
		if len(own) == 0 {
			skipped = append(skipped, p.At(row.Line))
		}
		for _, rule := range own {
			if !seen[rule] {
				rules, seen[rule] = append(rules, rule), true
			}
		}
	}
	return rules, skipped
}

func (t *Target) compile(c *Change, settings *file, p *gate.Policy) error {
	if p.Broken() {
		return errors.New("a broken policy cannot be compiled: " + p.Locate(p.Problems[0]))
	} else if t.compiler == nil {
		c.note("%s has no deny rules that gate can write, so the hook stands alone", t.Title)
		return nil
	}
	rules, skipped := t.denyRules(p)
	if len(skipped) > 0 {
		c.note("%s has no deny rule for these never rows, which the hook alone enforces: %s", t.Title, gate.Brief(strings.Join(skipped, ", "), 400))
	}
	return t.setRules(c, settings, append([]string{}, rules...))
}

// setRules replaces gate's deny rules, or with nil removes them.
func (t *Target) setRules(c *Change, settings *file, rules []string) error {
	if t.compiler == nil {
		return nil
	}
	record, err := readFile(t.rulesPath())
	if err != nil || rules == nil && !record.isOwn() {
		return err
	}
	if outer, inner := t.compiler.list(); outer != "" {
		// The list is the owner's too, so gate's file records which of its rules gate put there.
		var old []string
		if record.isOwn() {
			old = strings.Split(strings.TrimSpace(string(record.text)), "\n")
		}
		settings.text, err = editList(settings.text, outer, inner, func(list node) bool { return mergeRules(list, setOf(old), &rules) })
		if err != nil {
			return fmt.Errorf("%s: %w", settings.path, err)
		}
	}
	if rules == nil {
		return c.setOwn(t.rulesPath(), nil)
	}
	return c.setOwn(t.rulesPath(), []byte("# "+made+". gate install "+t.Name+" --compile replaces this file.\n"+strings.Join(append(rules, ""), "\n")))
}

// mergeRules takes gate's old rules out of a list and puts in the new, but
// drops from those what the owner has there already.
func mergeRules(list node, old map[string]bool, rules *[]string) (removed bool) {
	present, wanted := map[string]bool{}, setOf(*rules)
	removed = list.drop(func(n node) bool {
		rule := n.decoded().text()
		present[rule] = true
		return old[rule] && !wanted[rule]
	})
	*rules = slices.DeleteFunc(*rules, func(rule string) bool { return present[rule] && !old[rule] })
	for _, rule := range *rules {
		if !present[rule] {
			list.add("", encode(rule))
		}
	}
	return removed
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

// plain reports whether text means only itself in each runtime's rules, with more as further letters.
func plain(text, more string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@+%,"+more, r)
	})
}

// prefixes returns the plain commands that a row forbids. last may be further letters at the end of one.
func prefixes(row *gate.Row, when gate.Condition, last string) (commands [][]string) {
	for _, words := range when.Commands {
		line := strings.Join(words, "/")
		if when.Test == "runs" && row.Covers(gate.KindShell) && plain(strings.TrimSuffix(line, last), "") && !slices.Contains(words, "") {
			commands = append(commands, words)
		}
	}
	return commands
}

// named returns what follows prefix in a row's kinds, in the case and with the
// dashes that the owner typed, since a runtime's rules know the difference.
func named(row *gate.Row, prefix string) (names []string) {
	for typed := range strings.FieldsFuncSeq(row.Text, func(r rune) bool { return !plain(string(r), "*") || r == ',' }) {
		if slices.Contains(row.Kinds, gate.Normal(typed)) && strings.HasPrefix(strings.ToLower(typed), prefix) {
			names = append(names, typed[len(prefix):])
		}
	}
	return names
}

// wholeTools returns the tools that a row with no condition forbids. mcp spells a server's tool, which may be *.
func wholeTools(t *Target, row *gate.Row, mcp func(server, tool string) string) []string {
	tools := append(t.ToolsOf(row.Covers), slices.DeleteFunc(named(row, "tool."), func(name string) bool { return !plain(name, "") })...)
	for _, name := range named(row, "mcp.") {
		if server, tool, _ := strings.Cut(name, "."); plain(server, "") && (tool == "*" || plain(tool, "")) {
			tools = append(tools, mcp(server, tool))
		}
	}
	return tools
}
