package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Cite is a row that had a say in a verdict.
type Cite struct {
	Line int    `json:"line"`
	Tier Tier   `json:"tier"`
	Note string `json:"note,omitzero"`
	Row  string `json:"row,omitzero"` // its ID; in a trace, its text
	Why  string `json:"why,omitzero"`
}

// maxCites bounds the rows and reasons in an answer. The strictest come first.
const maxCites = 50

// ranked returns the findings from the one that decides to the mildest.
func (d *Decision) ranked() []finding {
	// Within a tier, a row with a note says most, and what is merely missing least.
	weight := func(f finding) int {
		switch {
		case f.row != nil && f.why == "":
			return 2
		case f.why != noRow:
			return 1
		}
		return 0
	}
	ranked := slices.Clone(d.findings)
	slices.SortStableFunc(ranked, func(a, b finding) int { return cmp.Or(cmp.Compare(b.tier, a.tier), weight(b)-weight(a)) })
	return ranked
}

// Rows lists the rows that fit, the deciding one first.
func (d *Decision) Rows() []Cite {
	cites := []Cite{}
	for _, f := range d.ranked() {
		if f.row != nil && len(cites) < maxCites && !slices.ContainsFunc(cites, func(c Cite) bool { return c.Line == f.row.Line }) {
			cites = append(cites, Cite{Line: f.row.Line, Tier: f.row.Tier, Note: Brief(f.row.Note, 200), Row: f.row.ID(), Why: f.why})
		}
	}
	return cites
}

// Reason says in one safe line what decided.
func (d *Decision) Reason() string {
	ranked := d.ranked()
	if len(ranked) == 0 {
		return "nothing in it needs a row"
	}
	top := ranked[0]
	reason := d.word(top)
	overruled := slices.IndexFunc(ranked, func(f finding) bool {
		return f.tier == Auto && f.row != top.row && (f.part == top.part || top.part != nil && top.part == f.part.line)
	})
	if top.tier > Auto && overruled >= 0 {
		reason += "; this overrules auto at " + d.policy.At(ranked[overruled].row.Line)
	}
	return reason
}

// Reasons lists each thing that keeps the action from being auto.
func (d *Decision) Reasons() (reasons []string) {
	for _, f := range d.ranked() {
		if f.tier > Auto && len(reasons) < maxCites {
			reasons = add(reasons, d.word(f))
		}
	}
	return reasons
}

func (d *Decision) word(f finding) string {
	text := f.why
	if f.part != nil {
		text = strings.TrimSuffix(f.part.String()+": "+Visible(f.why), ": ")
	}
	if f.why == noRow && len(f.part.verbs) > 0 {
		text += " (its method, action or operation holds a guarded word, which an auto row must test)"
	}
	if f.row == nil {
		return text
	}
	text += ", by " + d.policy.At(f.row.Line)
	if f.tier == Auto && f.row.Tier == Ask {
		text += ", earned and granted"
	}
	if f.row.Note != "" {
		text += " (" + Brief(f.row.Note, 200) + ")"
	}
	return text
}

// Unmatched lists the kinds that ask only for want of a row. A command is
// given with its program.
func (d *Decision) Unmatched() (kinds []string) {
	for _, f := range d.findings {
		if f.why != noRow || len(kinds) == maxCites {
			continue
		}
		kind := f.part.kind
		if f.part.source != nil && len(f.part.source.Words) > 0 {
			kind += " " + Brief(f.part.source.Words[0].Text, 40)
		}
		kinds = add(kinds, kind)
	}
	return kinds
}

// Earning returns the IDs of the Earn rows that the action meets, and of those
// among them that it meets as a granted row would.
func (m *Match) Earning(facts Facts) (met, narrowly []string) {
	for _, f := range m.fits {
		if f = f.at(facts); f.row.Earn > 0 && f.wide > no {
			if met = add(met, f.row.ID()); f.narrow == yes {
				narrowly = add(narrowly, f.row.ID())
			}
		}
	}
	return met, narrowly
}

// Traced is the reasoning for one part of an action.
type Traced struct {
	Part    string   `json:"part"`
	Verdict Tier     `json:"verdict"`
	Rows    []Cite   `json:"rows"`           // each row for the part's kind
	Others  int      `json:"other_rows"`     // how many are for other kinds
	Notes   []string `json:"notes,omitzero"` // what gate's own code says
}

// Trace shows how each row reads each part.
func (m *Match) Trace(d Decision, facts Facts) []Traced {
	found := map[*part][]finding{}
	for _, f := range d.findings {
		found[f.part] = append(found[f.part], f)
	}
	var all []Traced
	for _, pt := range m.subject.parts {
		t := Traced{Part: pt.String(), Verdict: Auto, Rows: []Cite{}}
		if pt.kind == KindShell && pt.source == nil {
			t.Part = "the whole line"
		}
		for _, f := range found[pt] {
			if t.Verdict = max(t.Verdict, f.tier); f.row == nil {
				t.Notes = append(t.Notes, Visible(f.why))
			}
		}
		if pt.free && found[pt] == nil {
			t.Notes = []string{"needs no auto row, and no stricter row fits"}
		}
		for _, row := range m.policy.rowsFor(nil, pt.kind) {
			if row.Tier > Auto || !pt.free {
				t.Rows = append(t.Rows, Cite{Line: row.Line, Tier: row.Tier, Row: row.Label(), Why: m.reasoning(row, pt, found[pt], facts)})
			}
		}
		t.Others = len(m.policy.Rows) - len(t.Rows)
		all = append(all, t)
	}
	return all
}

func (m *Match) reasoning(row *Row, pt *part, found []finding, facts Facts) string {
	var notes []string
	for _, f := range found {
		if f.row == row {
			notes = add(notes, cmp.Or(f.why, fmt.Sprintf("fits: %s", f.tier)))
		}
	}
	if notes == nil {
		if f := m.try(row, pt, func(note string) { notes = add(notes, note) }); f.at(facts) != f {
			notes = append(notes, "no: the time, or the session's taint")
		}
	}
	return strings.Join(notes, "; ")
}
