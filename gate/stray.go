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
	tiers := countTiers(l.Cells)
	piped := strings.HasPrefix(l.Text, "|")
	r.torn = r.torn && !l.Gap
	kinds := slices.ContainsFunc(l.Cells, dottedKind)
	if piped && (tiers > 0 || kinds || r.torn) || tiers > 0 && kinds || (tiers == 1 || r.torn) && !r.sentence(l.Cells) && !heading(l) {
		r.report(l.Number, "this row is outside any table", "move it into a table, or put a header and a line of dashes above it")
		if r.lastRules != nil {
			// Its hold or never may still be readable. One report of the line is enough.
			reported := len(r.policy.Problems)
			r.rule(l, r.lastRules)
			r.policy.Problems = r.policy.Problems[:reported]
		}
	}
}

func countTiers(cells []string) (n int) {
	for _, cell := range cells {
		if isTier(cell) {
			n++
		}
	}
	return n
}

// listsTiers reports whether cells are like "auto | ask | hold | never".
func listsTiers(cells []string) bool {
	return countTiers(cells) >= len(tierNames)-1 && !slices.ContainsFunc(cells, namesKind)
}

// legendRow reports whether cells are like "auto | just do it".
func legendRow(cells []string) bool {
	return len(cells) > 1 && isTier(cells[0]) && strings.Contains(cells[1], " ") && !slices.ContainsFunc(cells, namesKind)
}

// namesKind reports whether a cell has a kind with a dot, or a guarded word.
func namesKind(cell string) bool { return dottedKind(cell) || Guarded(cell) }

// heading reports whether a line is a heading, and not a row with a # before it.
func heading(l table.Line) bool {
	title := strings.TrimLeft(l.Text, "#")
	return title != l.Text && strings.HasPrefix(title, " ") && !slices.ContainsFunc(l.Cells[1:], isTier)
}

// aside reports whether a line with pipes, set apart from the rules above it, has nothing of a rule about it.
func (r *reader) aside(l table.Line) bool {
	if heading(l) || listsTiers(l.Cells) {
		return true
	}
	for piece := range strings.SplitSeq(l.Text, "|") {
		if _, near := Nearest(fold(bare(piece)), tierNames[:]...); (near || foreignTier(piece)) && !strings.HasSuffix(strings.TrimSpace(piece), "]]") {
			return false
		}
	}
	at := slices.Index(r.header.columns, colKind)
	return r.header.piped && (at >= len(l.Cells) || !oneName(l.Cells[at]) && !namesKind(l.Cells[at]))
}

// ruleInProse tells a rule under a wrong header from a row of a legend.
func (r *reader) ruleInProse(cells []string) bool {
	tier := slices.IndexFunc(cells, isTier)
	if r.header.mistyped() || r.header.history && countTiers(cells) > 1 {
		return false
	} else if tier < 0 {
		return slices.ContainsFunc(cells, dottedKind) && (r.header.ofTiers || slices.ContainsFunc(cells, foreignTier))
	}
	// A legend has its tiers in its Tier column.
	if own := slices.Index(r.header.columns, colTier); own == 0 && tier == 1 && !blank(cells[0]) && !strings.HasPrefix(cells[0], "(") {
		return true
	}
	// Kinds that come after a tier and its meaning are examples.
	r.header.legend = r.header.legend || tier == 0 && len(r.header.columns) > 1 && r.header.columns[1] == colUnknown && legendRow(cells[:min(len(cells), 2)])
	for i, cell := range cells {
		col := colUnknown
		if i < len(r.header.columns) {
			col = r.header.columns[i]
		}
		if i != tier && col != colNote && (col == colKind || r.header.forRules && !blank(cell) ||
			dottedKind(cell) && (!r.header.legend || i <= tier+1) || i < tier && oneName(cell) && (!r.header.legend || Guarded(cell))) {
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
	return dotted && len(before)+len(after) > 3 && !allDigits(before) && !strings.ContainsAny(first, " /") && !strings.Contains(before, "@") && kindChars(first)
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
	if cells := wordsOf(text, "\t｜│¦∣"); len(cells) > 1 && slices.ContainsFunc(cells, isTier) &&
		(underRules || slices.ContainsFunc(cells, dottedKind) || !isTier(cells[0]) && isTier(cells[1])) {
		return true
	}
	if strings.Contains(text, "<td") && slices.ContainsFunc(strings.FieldsFunc(text, oneOf("<>")), isTier) {
		return true
	}
	words := wordsOf(text, " :,;=")
	if len(words) == 0 || strings.HasPrefix(text, "#") && (len(words) == 1 || !underRules || !isTier(words[1]) || !namesKind(words[0])) {
		return false
	}
	if underRules && !opensSentence(words[0]) && slices.ContainsFunc(words, isTier) && (len(words) <= 3 || isTier(words[1]) || dottedKind(words[0])) {
		return true
	}
	return listedRule(words)
}

// wordsOf splits text at marks, and leaves out bullets, numbers and arrows.
func wordsOf(text, marks string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(text, oneOf(marks)), func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsLetter) && (word != "*" || strings.HasPrefix(text, "* "))
	})
}

func opensSentence(word string) bool {
	return slices.Contains([]string{"i", "we", "you", "please", "otherwise", "just"}, fold(bare(word)))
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
