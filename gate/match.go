package gate

import (
	"cmp"
	"slices"
	"strings"
)

// Match is how a policy's rows fit an action, as far as the action and the
// files say. Making one reads the file system; deciding by it does not.
type Match struct {
	policy  *Policy
	subject *Subject
	fits    []fit // in the order of the parts
}

// fit is how one row fits one part, before the clauses on time and taint.
type fit struct {
	row          *Row
	part         *part
	narrow, wide truth
	doubt        string // what left wide unsure
	script       bool   // the row names the file that the part sources
}

// Match tries every row on every part of s.
func (p *Policy) Match(s *Subject) *Match {
	m := &Match{policy: p, subject: s}
	var rows map[string][]*Row // by kind, of which a command line has few
	var few [8]*Row
	for _, pt := range s.parts {
		named, known := rows[pt.kind]
		switch {
		case len(s.parts) == 1:
			named = p.rowsFor(few[:0], pt.kind)
		case !known:
			if rows == nil {
				rows = map[string][]*Row{}
			}
			named = p.rowsFor(make([]*Row, 0, min(len(p.Rows), 64)), pt.kind)
			rows[pt.kind] = named
		}
		for _, row := range named {
			if row.byCommand && pt.source == nil {
				continue
			}
			if f := m.try(row, pt, nil); f.narrow == yes || f.wide > no {
				m.fits = append(m.fits, f)
			}
		}
	}
	return m
}

func (p *Policy) rowsFor(rows []*Row, kind string) []*Row {
	for i := range p.Rows {
		if row := &p.Rows[i]; row.Covers(kind) && (row.Tier >= Hold || !p.Broken()) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Covers reports whether one of the row's kinds fits, before any guard.
func (r *Row) Covers(kind string) bool {
	for _, pattern := range r.Kinds {
		if pattern == kind || r.starred && Glob(pattern, kind) {
			return true
		}
		// A runtime may pass an MCP tool's name with its dots turned into underscores.
		if r.Tier > Auto && strings.HasPrefix(kind, "mcp.") && (r.starred || len(pattern) == len(kind)) && Glob(undotted(pattern), undotted(kind)) {
			return true
		}
	}
	return false
}

func undotted(kind string) string { return strings.ReplaceAll(kind, ".", "_") }

// Names reports whether a row is for this kind by more than a * over a guarded
// word: a stricter row by any glob, an auto row by one that it could apply.
func (p *Policy) Names(kind string) bool {
	normal, guarded := Normal(kind), guardedWords(kind)
	return slices.ContainsFunc(p.Rows, func(r Row) bool { return r.Covers(normal) && (r.Tier > Auto || r.spellsOut(normal, guarded)) })
}

func (r *Row) spellsOut(kind string, guarded []word) bool {
	return slices.ContainsFunc(r.Kinds, func(pattern string) bool {
		return pattern == kind || Glob(pattern, kind) && (len(guarded) == 0 || spellsOut(pattern, kind, guarded))
	})
}

// try reads a row in each way that its columns call for. It tells note, if
// there is one, what kept a reading from fitting.
func (m *Match) try(row *Row, pt *part, note func(string)) fit {
	f := fit{row: row, part: pt}
	if row.Tier == Auto && !pt.free || row.Earn > 0 {
		f.narrow, _ = m.read(row, pt, false, note)
		f.script = pt.source != nil && pt.source.Script && m.namesScript(row, pt)
	}
	if row.Tier > Auto || row.Taints {
		f.wide, f.doubt = m.read(row, pt, true, note)
	}
	return f
}

// read joins a row's conditions. A false one beats a doubtful one.
func (m *Match) read(row *Row, pt *part, wide bool, note func(string)) (t truth, doubt string) {
	t = yes
	and := func(u truth, what func() string) {
		if u == unsure && wide {
			doubt = what()
		}
		if u < yes && note != nil {
			note([...]string{"no: ", "cannot tell: "}[u] + what())
		}
		t = min(t, u)
	}
	if !wide && (row.starred || pt.verbs != nil) {
		and(truthOf(row.spellsOut(pt.kind, pt.guarded)), func() string { return "a * does not stand for a guarded word" })
		field := row.untested(pt)
		and(truthOf(field == ""), func() string { return "the payload's " + field + " is guarded, and the row does not test it" })
	}
	if row.Extra != &noExtra {
		s := m.subject
		and(row.domain.fit(s.domain, m.policy.knows(s.domain)), func() string { return "the domain" })
		and(row.agent.fit(s.agent, s.agent != ""), func() string { return "the agent" })
	}
	for i := range row.when {
		if c := &row.when[i]; t > no && c.op != opTainted && c.op != opDuring {
			and(m.subject.test(c, pt, wide), c.String)
		}
	}
	return t, doubt
}

// untested names a field that holds a guarded word in a place where none of the row's clauses looks.
func (r *Row) untested(pt *part) string {
	if pt.verbs == nil {
		return ""
	}
	tested := map[int]bool{}
	for _, c := range r.when {
		cmp.Or(pt.line, pt).payload.find(0, c.field, func(at int) { tested[at] = true })
	}
	for _, v := range pt.verbs {
		if !tested[v.at] {
			return v.field
		}
	}
	return ""
}

func (m *Match) namesScript(row *Row, pt *part) bool {
	for _, c := range row.when {
		for i := 0; c.op == opRuns && !c.not && i < len(c.compiled.commands); i++ {
			if command := c.compiled.commands[i]; len(command.Words()) > 1 && command.Narrow(*pt.source, m.subject.env()) {
				return true
			}
		}
	}
	return false
}

// knows reports whether any row names a domain.
func (p *Policy) knows(domain string) bool {
	_, named := slices.BinarySearch(p.domains, domain)
	return named || domain != "" && anyGlob(p.domains, domain)
}

func anyGlob(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Glob(pattern, name) })
}

func (n names) fit(name string, known bool) truth {
	switch {
	case n.only == nil && n.except == nil:
		return yes
	case !known:
		return unsure
	}
	return truthOf((n.only == nil || anyGlob(n.only, name)) && !anyGlob(n.except, name))
}

// Meters returns the limited rows that fit, whose totals Decide will need.
func (m *Match) Meters() (rows []*Row) {
	for _, f := range m.fits {
		if f.row.Limit != nil && !slices.Contains(rows, f.row) {
			rows = append(rows, f.row)
		}
	}
	return rows
}
