package gate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"gate/gate/shell"
	"gate/table"
)

// reader sorts a policy's lines into rules, examples and prose. Each line that
// a person would read as a rule becomes a row or a problem.
type reader struct {
	policy    *Policy
	header    *header // of the table that the line is in, if any
	lastRules *header
	torn      bool // text has cut into a table of rules, and no blank line has come since
	open      bool // the last rule stopped in the middle of its When cell
	muted     bool // a %% is open, which some editors show as a comment
	slabs
}

// slabs are where rows take their lists from, so that a row costs no allocation.
type slabs struct {
	texts    []string
	clauses  []clause
	compiled []compiled
	commands []shell.Pattern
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
	if strings.HasPrefix(l.Text, "%%") || strings.HasSuffix(l.Text, "%%") {
		r.muted = r.muted != (strings.Count(l.Text, "%%")%2 == 1)
	}
	switch {
	case strings.HasPrefix(l.Text, `\|`) && slices.ContainsFunc(strings.Split(l.Text, `\|`), isTier):
		r.report(l.Number, "this row's pipes are escaped", "take out the backslashes, and keep the row inside a table")
	case l.Cells == nil:
		if pipelessRule(l.Text, r.inRules() && !l.Gap) {
			r.report(l.Number, "this line reads like a rule but is not a table row", "put | between its cells, under a header")
		} else if r.open && !l.Gap && r.inRules() && l.Text[0] != '#' && l.Text != table.Prose {
			r.report(l.Number, "this line reads like the rest of the row above it", "keep a row on one line, and end it with |")
		}
		r.header, r.torn = nil, (r.torn || r.inRules()) && !l.Gap
	case r.startsTable(l):
		r.readHeader(l)
	case r.header == nil:
		r.stray(l)
	case r.header.rules():
		if l.Gap && !strings.HasPrefix(l.Text, "|") && (r.sentence(l.Cells) || r.aside(l)) {
			r.header = nil
			return
		}
		r.rule(l, r.header)
		r.open = cutInWhen(l, r.header)
	case r.header.examples():
		r.example(l)
	case readHeader(l.Cells).rules():
		r.stray(l)
	case r.ruleInProse(l.Cells):
		r.report(l.Number, "this row reads like a rule, but its table has no Kind and Tier columns", "check the spelling of the header")
	}
}

func (r *reader) inRules() bool { return r.header != nil && r.header.rules() }

// cutInWhen reports whether a row lacks the closing pipe of its When cell, though it has the opening one.
func cutInWhen(l table.Line, h *header) bool {
	return l.Text[0] == '|' && !strings.HasSuffix(l.Text, "|") && len(l.Cells) <= len(h.columns) && h.columns[len(l.Cells)-1] == colWhen
}

// startsTable tells a header from a row that has a line of dashes under it.
func (r *reader) startsTable(l table.Line) bool {
	if !l.Head {
		return false
	}
	tiers, kinds := countTiers(l.Cells), slices.ContainsFunc(l.Cells, dottedKind)
	if tiers > 0 && kinds || tiers == 1 && !legendRow(l.Cells) && !readHeader(l.Cells).has(colKind) {
		return false
	}
	if h := readHeader(l.Cells); h.mistyped() || r.header == nil || !r.header.rules() && !r.header.examples() {
		return true
	}
	return l.Gap && !kinds && (tiers == 0 || listsTiers(l.Cells) || legendRow(l.Cells) && r.header.columns[0] != colTier)
}

func (r *reader) readHeader(l table.Line) {
	h, reported := readHeader(l.Cells), len(r.policy.Problems)
	h.piped = l.Text[0] == '|'
	if r.header, r.torn, r.open = h, false, false; h.rules() {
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
	if !h.rules() && !h.examples() && len(r.policy.Problems) == reported {
		r.report(l.Number, "this header is nearly that of a table of rules", "check it for a stray pipe")
	}
}

func title(col column) string { return strings.ToUpper(spellings[col][0][:1]) + spellings[col][0][1:] }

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

// blank reports whether a cell is empty, a lone dash, or what an editor saves for either.
func blank(cell string) bool {
	switch cell {
	case "&nbsp;", "<br>", "<br/>", "<br />", `\-`:
		return true
	}
	return len(cell) <= len("—") && strings.TrimFunc(cell, table.Dash) == ""
}
