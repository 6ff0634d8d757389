package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"gate/table"
)

// Policy is a parsed policy file. It is not changed by use.
type Policy struct {
	Name     string // how messages refer to the file
	Rows     []Row
	Examples []*Example
	Problems []Problem // with any, the policy is broken and only its hold and never rows apply
	domains  []string  // every domain that a row names
}

// Row is one rule.
type Row struct {
	Line  int
	Tier  Tier
	Text  string // the line as typed
	Note  string
	Kinds []string // globs, in their Normal spelling
	when  []clause
	*Extra
	starred   bool // one of Kinds holds a *
	byCommand bool // it has a runs clause, so only a part of a command line can fit
}

// Extra holds the columns that most rows leave empty.
type Extra struct {
	domain, agent names
	Limit         *Limit
	Earn          int
	Taints        bool
}

var noExtra Extra

// Example is a row of a table with an Expect column.
type Example struct {
	Line   int
	Action Action
	Expect Tier
}

// Problem is a fault in a policy. Line is 0 for one of the whole file.
type Problem = table.Problem

// Locate words a problem as file:line, cause and hint.
func (p *Policy) Locate(problem Problem) string {
	return fmt.Sprintf("%s: %s\n  hint: %s", p.At(problem.Line), problem.Cause, problem.Hint)
}

// At names a line of the policy.
func (p *Policy) At(line int) string {
	if line == 0 {
		return Visible(p.Name)
	}
	return fmt.Sprintf("%s:%d", Visible(p.Name), line)
}

// Broken reports whether the policy has a fault.
func (p *Policy) Broken() bool { return len(p.Problems) > 0 }

// Break adds a fault that was found outside the text, such as in the file's mode.
func (p *Policy) Break(cause, hint string) {
	p.Problems = append([]Problem{{Cause: cause, Hint: hint}}, p.Problems...)
}

// Parse reads a policy. It always returns one; what is wrong is in its Problems.
func Parse(name string, src []byte) *Policy {
	p := &Policy{Name: name}
	if len(src) > MaxPolicy {
		p.Break(fmt.Sprintf("the policy is larger than %d MiB", MaxPolicy>>20), "use wildcards and lists in place of many rows")
		return p
	}
	r := newReader(p, src)
	markup := table.Read(src, r.line)
	p.Problems = append(p.Problems, markup...)
	slices.SortStableFunc(p.Problems, func(a, b Problem) int { return a.Line - b.Line })
	if r.lastRules == nil && !p.Broken() {
		p.Break("the policy has no table of rules", "start one with the lines | Kind | Tier | and |---|---|")
	}
	slices.Sort(p.domains)
	p.domains = slices.Compact(p.domains)
	return p
}

// Digest names some bytes.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ID names a row by all that it means, and so not by its note, place or spelling.
func (r *Row) ID() string {
	limit := ""
	if r.Limit != nil {
		limit = fmt.Sprint(r.Limit.field, r.Limit.most, r.Limit.Window)
	}
	return Digest(fmt.Appendf(r.scope(), " %s %q %d %t", r.Tier, limit, r.Earn, r.Taints))[:12]
}

// scope spells out which actions the row is for.
func (r *Row) scope() []byte {
	when := make([]string, len(r.when))
	for i := range r.when {
		when[i] = r.when[i].meaning()
	}
	return fmt.Appendf(nil, "%q %q %q %q %q %q", set(r.Kinds), set(when),
		set(r.domain.only), set(r.domain.except), set(r.agent.only), set(r.agent.except))
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// Label is the row as typed, on one safe line.
func (r *Row) Label() string { return Brief(strings.Join(strings.Fields(r.Text), " "), 200) }
