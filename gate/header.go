package gate

import (
	"slices"
	"strings"
	"unicode"
)

// column is what a header cell stands for.
type column int

const (
	colUnknown column = iota
	colKind
	colTier
	colWhen
	colDomain
	colAgent
	colLimit
	colEarn
	colTaints
	colExpect
	colPayload
	colNote
	columns
)

// spellings holds each column's headers, the usual one first.
var spellings = [columns][]string{
	colKind:    {"kind", "action", "action kind", "kinds", "actions"},
	colTier:    {"tier", "decision", "verdict", "policy"},
	colWhen:    {"when", "if", "condition", "conditions"},
	colDomain:  {"domain", "domains"},
	colAgent:   {"agent", "agents"},
	colLimit:   {"limit", "limits"},
	colEarn:    {"earn"},
	colTaints:  {"taints"},
	colExpect:  {"expect"},
	colPayload: {"payload"},
	colNote: {
		"note", "why", "reason", "description", "comment", "example",
		"whys", "reasons", "descriptions", "comments", "examples",
	},
}

// header is the first row of a table.
type header struct {
	columns []column
	count   [columns]int
	slipped [columns]bool // a cell is one slip away from this column
	// forRules says that it has a Tier, and another word for Kind.
	forRules bool
	legend   bool // it has a Meaning, or a row that explains a tier
	history  bool // it starts with a Date
	piped    bool // it has outer pipes
	ofTiers  bool // its columns are the tiers
}

func readHeader(cells []string) *header {
	h := &header{columns: make([]column, len(cells)), ofTiers: listsTiers(cells)}
	for i, cell := range cells {
		name := columnName(cell)
		h.columns[i] = columnOf(name)
		h.count[h.columns[i]]++
		h.legend, h.history = h.legend || name == "meaning", h.history || i == 0 && name == "date"
		if h.columns[i] == colUnknown {
			h.slipped[slipOf(name)] = true
		}
		// A stray pipe may have cut a name in two.
		if i > 0 && h.columns[i] == colUnknown && h.columns[i-1] == colUnknown {
			h.slipped[slipOf(columnName(cells[i-1])+name)] = true
		}
	}
	h.forRules = h.has(colTier) && !h.has(colKind) && slices.ContainsFunc(cells, func(cell string) bool {
		name := strings.TrimSuffix(columnName(cell), "s")
		return name == "tool" || name == "task" || name == "operation" || name == "command"
	})
	return h
}

func columnName(cell string) string {
	return strings.ReplaceAll(Normal(bare(strings.ReplaceAll(cell, "?", ""))), "_", " ")
}

func columnOf(name string) column {
	for col, names := range spellings {
		for _, known := range names {
			if name == known {
				return column(col)
			}
		}
	}
	if strings.HasPrefix(name, "note") {
		return colNote
	}
	return colUnknown
}

func slipOf(name string) column {
	for col, names := range spellings {
		if _, ok := Nearest(name, names...); ok && len(name) > 2 {
			return column(col)
		}
	}
	return colUnknown
}

func (h *header) has(col column) bool { return h.count[col] > 0 }

func (h *header) rules() bool { return h.has(colKind) && h.has(colTier) }

func (h *header) examples() bool { return h.has(colKind) && h.has(colExpect) && !h.has(colTier) }

// mistyped reports whether one slip keeps h from heading rules or examples.
func (h *header) mistyped() bool {
	return (h.has(colKind) || h.slipped[colKind]) &&
		(h.has(colTier) || h.slipped[colTier] || h.has(colExpect) || h.slipped[colExpect])
}

// takes reports whether col belongs in h's sort of table.
func (h *header) takes(col column) bool {
	if h.rules() {
		return col != colUnknown && col != colExpect && col != colPayload
	}
	return col == colKind || col == colDomain || col == colAgent || col >= colExpect
}

// bare returns a word without the bold, code, emoji or full stop around it.
func bare(cell string) string {
	// A question mark or a stroke changes what the word says, so it stays.
	return strings.TrimFunc(cell, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '?' && r != '~' || r == 'ℹ'
	})
}

// tierOf reads a cell that holds a tier and nothing else.
func tierOf(cell string) (Tier, bool) {
	if tier, ok := ParseTier(cell); ok {
		return tier, true
	}
	cell = strings.TrimSpace(cell)
	// Chat apps write an emoji as :name:.
	if rest, ok := strings.CutPrefix(cell, ":"); ok && strings.Contains(rest, ": ") {
		_, cell, _ = strings.Cut(rest, ": ")
	}
	if word, emoji, ok := strings.Cut(cell, " :"); ok && strings.HasSuffix(emoji, ":") && !strings.Contains(emoji, " ") {
		cell = word
	}
	for _, tag := range [...]string{"b>", "strong>", "code>"} {
		if strings.HasSuffix(cell, tag) {
			cell = strings.TrimSuffix(strings.TrimPrefix(cell, "<"+tag), "</"+tag)
		}
	}
	return ParseTier(fold(bare(cell)))
}
