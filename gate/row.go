package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gate/gate/shell"
	"gate/table"
)

// slip is a fault in one cell.
type slip struct{ cause, hint string }

const tierHint = "write auto, ask, hold or never"

func (r *reader) rule(l table.Line, h *header) {
	by, ok := r.cells(l, h)
	if !ok || by == ([columns]string{colNote: by[colNote]}) && !isTier(by[colNote]) || by == ([columns]string{colKind: by[colKind]}) && subheading(by[colKind]) {
		return
	}
	row := Row{Line: l.Number, Text: l.Text, Note: by[colNote], Extra: &noExtra}
	fault := r.fill(&row, &by)
	if fault == nil && (row.Tier == Auto || row.Earn > 0) && cutOff(l, h) {
		fault = &slip{"the file ends in the middle of this row, so it may have been cut off", "fill in the row's cells, or end the file with a newline"}
	}
	if r.muted {
		r.report(l.Number, "this row is after a %%, which only some editors take for a comment", "delete it, or put it between <!-- and -->")
	}
	if fault != nil {
		r.report(l.Number, fault.cause, fault.hint)
		return
	}
	r.policy.Rows = append(r.policy.Rows, row)
	r.policy.domains = append(append(r.policy.domains, row.domain.only...), row.domain.except...)
}

// subheading reports whether the only cell of a row is a title such as **Email**.
func subheading(cell string) bool {
	title, bold := unbold(cell)
	return bold && capitalised(bare(title)) && !strings.ContainsAny(title, ".*") && !slices.ContainsFunc(strings.Fields(title), isTier)
}

// cutOff reports whether the file could have held more of the row's conditions.
func cutOff(l table.Line, h *header) bool {
	if !l.Last || len(l.Cells) != len(h.columns) {
		return l.Last && len(l.Cells) < len(h.columns)
	}
	last := h.columns[len(h.columns)-1]
	return last != colNote && last != colTier && strings.HasPrefix(l.Text, "|") && !strings.HasSuffix(l.Text, "|")
}

func (r *reader) fill(row *Row, by *[columns]string) (fault *slip) {
	if strings.Contains(row.Text, "~~") || strings.Contains(row.Text, "</") || !table.ASCII(row.Text) {
		if fault = legible(by); fault != nil {
			return fault
		}
	}
	if row.Tier, fault = readTier(by[colTier]); fault != nil {
		return fault
	}
	if row.Kinds, fault = r.kinds(by[colKind], row.Tier); fault != nil {
		return fault
	}
	if row.when, fault = r.when(by[colWhen], row.Tier); fault != nil {
		return fault
	}
	if row.when == nil && (row.Tier == Auto || by[colEarn] != "") && r.isCondition(row.Note) {
		return &slip{"the note " + quoted(row.Note) + " reads like a condition, but a note narrows nothing", "put it in a When column, or reword the note"}
	}
	row.starred = slices.ContainsFunc(row.Kinds, func(kind string) bool { return strings.Contains(kind, "*") })
	row.byCommand = slices.ContainsFunc(row.when, func(c clause) bool { return c.op == opRuns })
	if by[colDomain] != "" || by[colAgent] != "" || by[colLimit] != "" || by[colEarn] != "" || by[colTaints] != "" {
		row.Extra = new(Extra)
		return row.read(by, row.Tier)
	}
	return nil
}

// isCondition reports whether a note is a clause that is unlikely to be only English.
func (r *reader) isCondition(note string) bool {
	if !strings.ContainsAny(note, "<>=≤≥") && !strings.Contains(note, "ath under ") {
		return false
	}
	when, fault := r.when(note, Auto)
	return fault == nil && (when[0].op.compares() && strings.ContainsAny(note, "<>≤≥") || when[0].field == "to" || when[0].field == "host" || when[0].field == "path")
}

// legible refuses cells that do not say what they seem to.
func legible(by *[columns]string) *slip {
	for _, cell := range by[:colNote] {
		for _, mark := range []string{"~~", "<s>", "<del>", "<strike>"} {
			if strings.HasPrefix(strings.TrimLeft(cell, "*_`"), mark) || strings.Contains(cell, " "+mark) || strings.ContainsRune(cell, '\u0336') {
				return &slip{"this row is struck through", "delete it, or put it between <!-- and -->"}
			}
		}
		if strings.ContainsRune(cell, utf8.RuneError) {
			return &slip{quoted(cell) + " is not UTF-8 text", "save the file as UTF-8"}
		}
	}
	return nil
}

func readTier(cell string) (Tier, *slip) {
	tier, ok := tierOf(cell)
	if ok {
		return tier, nil
	}
	if cell == "" {
		return tier, &slip{"this row has no tier", tierHint}
	}
	hint := tierHint
	if near, ok := Nearest(fold(bare(cell)), tierNames[:]...); ok {
		hint = "did you mean " + near + "?"
	}
	return tier, &slip{"unknown tier " + quoted(cell), hint}
}

// slab cuts an empty list with room for size items from a larger block.
func slab[T string | clause | compiled | shell.Pattern](block *[]T, size int) []T {
	if cap(*block)-len(*block) < size {
		*block = make([]T, 0, max(size, min(2*cap(*block), 512), 16))
	}
	start := len(*block)
	*block = (*block)[:start+size]
	return (*block)[start : start : start+size]
}

func (r *reader) example(l table.Line) {
	by, ok := r.cells(l, r.header)
	if !ok || by == ([columns]string{colNote: by[colNote]}) {
		return
	}
	expect, fault := readTier(by[colExpect])
	action := Action{Kind: unstyled(by[colKind]), Domain: unstyled(by[colDomain]), Agent: unstyled(by[colAgent])}
	if err := CheckKind(action.Kind); err != nil {
		fault = &slip{err.Error(), "an example names one kind"}
	}
	if fault != nil && isTier(by[colPayload]) {
		fault = &slip{"this row reads like a rule, but is in a table of examples", "move it up, into a table with a Tier column"}
	}
	if fault != nil {
		r.report(l.Number, fault.cause, fault.hint)
		return
	}
	payload := by[colPayload]
	if inside, size := table.CodeSpan(payload); size == len(payload) {
		payload = inside
	}
	action.Payload = Bytes(straightQuotes(payload))
	r.policy.Examples = append(r.policy.Examples, &Example{l.Number, action, expect})
}
