package gate

import (
	"slices"
	"strings"
	"unicode"

	"gate/table"
)

// stray handles a line with pipes that is in no table.
func (r *reader) stray(l table.Line) {
	if h := readHeader(l.Cells); h.rules() || h.examples() || strings.HasPrefix(l.Text, "|") && (h.has(colKind) || h.has(colTier)) {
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
	r.torn = r.torn && !l.Gap
	kinds := slices.ContainsFunc(l.Cells, dottedKind)
	if piped && (tiers > 0 || kinds || r.torn) || tiers > 0 && kinds || (tiers == 1 || r.torn) && !r.sentence(l.Cells) {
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
	if r.header.mistyped() {
		return false
	} else if tier < 0 {
		return slices.ContainsFunc(cells, dottedKind) && slices.ContainsFunc(cells, foreignTier)
	}
	// A legend has its tiers in its Tier column.
	if own := slices.Index(r.header.columns, colTier); own == 0 && tier == 1 && !blank(cells[0]) && !strings.HasPrefix(cells[0], "(") {
		return true
	}
	for i, cell := range cells {
		col := colUnknown
		if i < len(r.header.columns) {
			col = r.header.columns[i]
		}
		if i != tier && col != colNote && (col == colKind || r.header.forRules && !blank(cell) || dottedKind(cell) || i < tier && oneName(cell)) {
			return true
		}
	}
	return false
}

func oneName(cell string) bool {
	return !strings.Contains(cell, " ") && kindChars(unstyled(cell)) && strings.ContainsFunc(cell, unicode.IsLetter)
}

func isTier(cell string) bool {
	_, ok := tierOf(strings.Trim(cell, "~"))
	return ok
}

// foreignTier reports whether a cell is what other tools call a tier.
func foreignTier(cell string) bool {
	return slices.Contains([]string{"allow", "deny", "block", "forbid"}, fold(bare(cell)))
}

// dottedKind reports whether a cell starts with what can only be a kind.
func dottedKind(cell string) bool {
	first, _, _ := strings.Cut(cell, ",")
	first = strings.ReplaceAll(strings.Trim(first, "`~ ."), ". ", ".")
	before, after, dotted := strings.Cut(first, ".")
	return dotted && len(before)+len(after) > 3 && !allDigits(before) && !strings.Contains(first, " ") && !strings.Contains(first, "/") && kindChars(first)
}

// sentence reports whether cells are only prose that mentions a pipe.
func (r *reader) sentence(cells []string) bool {
	// A kind or a clause may have as many spaces, but then the tier is in its own column.
	if h := r.lastRules; h != nil && len(cells) <= len(h.columns) && !strings.Contains(cells[0], ": ") {
		if at := slices.Index(h.columns, colTier); at < len(cells) && isTier(cells[at]) && !slices.ContainsFunc(cells[at+1:], isTier) && !endsInTier(cells[0]) {
			return false
		}
	}
	return len(cells) > 0 && !dottedKind(cells[0]) && !isTier(cells[0]) &&
		(strings.Count(cells[0], " ") > 1 && !strings.Contains(cells[0], ",") || strings.Contains(cells[0], ": "))
}

func endsInTier(text string) bool { return isTier(text[strings.LastIndexByte(text, ' ')+1:]) }

// pipelessRule reports whether a line such as "- db.drop: never" is meant as a
// rule. Right under a table, less is needed to make it one.
func pipelessRule(text string, underRules bool) bool {
	if len(text) > 1000 {
		return false
	}
	if cells := strings.FieldsFunc(text, oneOf("\t｜│¦∣")); len(cells) > 1 && slices.ContainsFunc(cells, isTier) &&
		(underRules || slices.ContainsFunc(cells, dottedKind) || !isTier(cells[0]) && isTier(cells[1])) {
		return true
	}
	if strings.Contains(text, "<td") && slices.ContainsFunc(strings.FieldsFunc(text, oneOf("<>")), isTier) {
		return true
	}
	words := slices.DeleteFunc(strings.FieldsFunc(text, oneOf(" :,;=")), func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsLetter)
	})
	if len(words) == 0 || strings.HasPrefix(text, "#") && (len(words) == 1 || !underRules || !isTier(words[1])) {
		return false
	}
	if underRules && slices.ContainsFunc(words, isTier) && (len(words) <= 3 || isTier(words[1]) || dottedKind(words[0])) {
		return true
	}
	return listedRule(words)
}

// listedRule reports whether words are kinds and a tier, with no more after them than a condition or a remark.
func listedRule(words []string) bool {
	tier := slices.IndexFunc(words, isTier)
	if tier < 0 || len(words) == 1 {
		return false
	}
	kinds, rest := words[:tier], words[tier+1:]
	if tier == 0 {
		kinds, rest = rest, nil
	}
	// "Never delete" is English, but "payment: never" is a rule.
	if slices.ContainsFunc(kinds, func(kind string) bool { return !dottedKind(kind) && (tier != 1 || !Guarded(kind)) }) {
		return false
	}
	if len(rest) == 0 || rest[0][0] == '(' {
		return true
	}
	next := strings.ToLower(bare(rest[0]))
	_, isClause := standalone(next)
	return dottedKind(kinds[0]) && (next == "if" || next == "when" || isClause && next != "runs" || next == "amount" || next == "path")
}
