package gate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gate/table"
)

// reader sorts a policy's lines into rules, examples and prose. Each line that
// a person would read as a rule becomes a row or a problem.
type reader struct {
	policy    *Policy
	header    *header // of the table that the line is in, if any
	lastRules *header
	// Rows take their lists from these, so that a row costs no allocation.
	texts   []string
	clauses []clause
}

func newReader(p *Policy, src []byte) *reader {
	p.Rows = make([]Row, 0, min(bytes.Count(src, []byte("\n"))+1, len(src)/16))
	return &reader{policy: p}
}

// maxProblems bounds the report on a file that is no policy at all.
const maxProblems = 1000

func (r *reader) report(line int, cause, hint string) {
	if len(r.policy.Problems) < maxProblems {
		r.policy.Problems = append(r.policy.Problems, Problem{Line: line, Cause: cause, Hint: hint})
	}
}

func (r *reader) line(l table.Line) {
	switch {
	case l.Cells == nil:
		if pipelessRule(l.Text, r.inRules() && !l.Gap) {
			r.report(l.Number, "this line reads like a rule but is not a table row", "put | between its cells, under a header")
		}
		r.header = nil
	case r.startsTable(l):
		r.readHeader(l)
	case r.header == nil:
		r.stray(l)
	case r.header.rules():
		if l.Gap && !strings.HasPrefix(l.Text, "|") && sentence(l.Cells) {
			r.header = nil
			return
		}
		r.rule(l, r.header)
	case r.header.examples():
		r.example(l)
	case r.ruleInProse(l.Cells):
		r.report(l.Number, "this row reads like a rule, but its table has no Kind and Tier columns", "check the spelling of the header")
	}
}

func (r *reader) inRules() bool { return r.header != nil && r.header.rules() }

// startsTable tells a header from a row that has a line of dashes under it.
func (r *reader) startsTable(l table.Line) bool {
	if !l.Head || slices.ContainsFunc(l.Cells, isTier) && slices.ContainsFunc(l.Cells, dottedKind) {
		return false
	}
	if h := readHeader(l.Cells); h.mistyped() || r.header == nil || !r.header.rules() && !r.header.examples() {
		return true
	}
	return l.Gap && !slices.ContainsFunc(l.Cells, isTier) && !slices.ContainsFunc(l.Cells, dottedKind)
}

func (r *reader) readHeader(l table.Line) {
	h := readHeader(l.Cells)
	if r.header = h; h.rules() {
		r.lastRules = h
	}
	if !h.mistyped() {
		return
	}
	for i, col := range h.columns {
		name := columnName(l.Cells[i])
		switch {
		case col == colUnknown && slipOf(name) != colUnknown:
			r.report(l.Number, "unknown column "+quoted(l.Cells[i]), "did you mean "+title(slipOf(name))+"?")
		case name == "" || !h.rules() && !h.examples():
			// A column with no name is reported in the rows that use it.
		case !h.takes(col):
			r.report(l.Number, "unknown column "+quoted(l.Cells[i]),
				"rules have Kind, Tier, When, Domain, Agent, Limit, Earn, Taints and Note; examples have Kind, Expect, Payload, Domain and Agent")
		case col != colNote && slices.Index(h.columns, col) < i:
			r.report(l.Number, "two columns stand for "+title(col), "keep one, or name the other Note")
		}
	}
}

func title(col column) string { return strings.ToUpper(spellings[col][0][:1]) + spellings[col][0][1:] }

// stray handles a line with pipes that is in no table.
func (r *reader) stray(l table.Line) {
	if h := readHeader(l.Cells); h.rules() || h.examples() {
		r.report(l.Number, "this header has no line of dashes under it", "add one such as |---|---|")
		r.readHeader(l)
		return
	}
	tiers := 0
	for _, cell := range l.Cells {
		if isTier(cell) {
			tiers++
		}
	}
	piped := strings.HasPrefix(l.Text, "|")
	kinds := slices.ContainsFunc(l.Cells, dottedKind)
	if piped && (tiers > 0 || kinds) || tiers > 0 && kinds || tiers == 1 && len(l.Cells) > 1 && !sentence(l.Cells) {
		r.report(l.Number, "this row is outside any table", "move it into a table, or put a header and a line of dashes above it")
		if r.lastRules != nil {
			// Its hold or never may still be readable. One report of the line is enough.
			reported := len(r.policy.Problems)
			r.rule(l, r.lastRules)
			r.policy.Problems = r.policy.Problems[:reported]
		}
	}
}

// ruleInProse tells a rule under a wrong header from a row of a legend.
func (r *reader) ruleInProse(cells []string) bool {
	tier := slices.IndexFunc(cells, isTier)
	if tier < 0 || r.header.mistyped() {
		return false
	}
	for i, cell := range cells {
		col := colUnknown
		if i < len(r.header.columns) {
			col = r.header.columns[i]
		}
		if i != tier && col != colNote && (col == colKind || dottedKind(cell) || i < tier && !strings.Contains(cell, " ") && Guarded(cell)) {
			return true
		}
	}
	return false
}

func isTier(cell string) bool {
	_, ok := tierOf(strings.Trim(cell, "~"))
	return ok
}

// dottedKind reports whether a cell starts with what can only be a kind.
func dottedKind(cell string) bool {
	first, _, _ := strings.Cut(cell, ",")
	first = strings.ReplaceAll(strings.Trim(first, "`~ ."), ". ", ".")
	before, after, dotted := strings.Cut(first, ".")
	return dotted && len(before)+len(after) > 3 && !allDigits(before) && !strings.Contains(first, " ") && !strings.Contains(first, "/") && kindChars(first)
}

// sentence reports whether cells are only prose that mentions a pipe.
func sentence(cells []string) bool {
	return len(cells) > 0 && !dottedKind(cells[0]) && !isTier(cells[0]) &&
		(strings.Count(cells[0], " ") > 2 && !strings.Contains(cells[0], ",") || strings.Contains(cells[0], ": ") || len(cells) == 1)
}

// pipelessRule reports whether a line such as "- db.drop: never" is meant as a
// rule. Right under a table, less is needed to make it one.
func pipelessRule(text string, underRules bool) bool {
	if len(text) > 1000 {
		return false
	}
	if cells := strings.FieldsFunc(text, oneOf("\t｜│¦∣")); len(cells) > 1 && slices.ContainsFunc(cells, isTier) &&
		(underRules || slices.ContainsFunc(cells, dottedKind)) {
		return true
	}
	words := slices.DeleteFunc(strings.FieldsFunc(text, oneOf(" :,;=")), func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsLetter)
	})
	if len(words) < 2 || strings.HasPrefix(text, "#") {
		return false
	}
	if underRules && (isTier(words[1]) || dottedKind(words[0]) && slices.ContainsFunc(words, isTier)) {
		return true
	}
	return len(words) == 2 && (dottedKind(words[0]) && isTier(words[1]) || isTier(words[0]) && dottedKind(words[1]))
}

// cells sorts a row's cells by column. It reports a row that does not fit its header.
func (r *reader) cells(l table.Line, h *header) (by [columns]string, ok bool) {
	ok = true
	for i, cell := range l.Cells {
		switch {
		case blank(cell):
			// An extra pipe may have pushed a clause into the note.
			if i < len(h.columns) || by[colNote] == "" {
				continue
			}
			fallthrough
		case i >= len(h.columns):
			r.report(l.Number, fmt.Sprintf("this row has %d cells but its header has %d", len(l.Cells), len(h.columns)),
				`add the missing column to the header, or write a pipe inside a cell as \|`)
			return by, false
		case h.columns[i] == colNote && by[colNote] != "":
			by[colNote] += "; " + cell
		case !h.takes(h.columns[i]) || by[h.columns[i]] != "":
			if ok = false; !r.policy.Broken() {
				r.report(l.Number, quoted(cell)+" is in a column with no name", "name the column in the header")
			}
		default:
			by[h.columns[i]] = cell
		}
	}
	return by, ok
}

// blank reports whether a cell is empty, or a lone dash.
func blank(cell string) bool {
	return len(cell) <= len("—") && strings.TrimFunc(cell, table.Dash) == ""
}
