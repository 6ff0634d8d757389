package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gate/gate/shell"
	"gate/table"
)

// slip is a fault in one cell.
type slip struct{ cause, hint string }

const tierHint = "write auto, ask, hold or never"

func (r *reader) rule(l table.Line, h *header) {
	by, ok := r.cells(l, h)
	if !ok || by == ([columns]string{colNote: by[colNote]}) && !isTier(by[colNote]) {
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

func (r *reader) kinds(cell string, tier Tier) ([]string, *slip) {
	kinds := slab(&r.texts, strings.Count(cell, ",")+1)
	if strings.Contains(cell, "<br") {
		cell = strings.NewReplacer("<br>", ",", "<br/>", ",", "<br />", ",").Replace(cell)
	}
	for item := range strings.SplitSeq(unstyled(cell), ",") {
		typed := unstyled(item)
		kind := Normal(typed)
		switch {
		case kind == "":
			continue
		case !kindChars(kind) || len(kind) > maxName || strayMarks(typed):
			return nil, &slip{quoted(typed) + " is not a kind", "write kinds such as email.send or crm.*, with commas between; conditions go under When"}
		case kind != typed && runTogether(typed) || slashedVerbs(kind):
			return nil, &slip{quoted(typed) + " reads as more than one kind", "put a comma between kinds, or _ for a space inside one; conditions go under When"}
		case tier != Ask && meansAll(kind):
			return nil, &slip{quoted(typed) + " would be only the kind of that name", "write * for all kinds; an action that no row fits asks"}
		}
		kinds = append(kinds, kind)
		if strings.HasPrefix(kind, "mcp__") {
			kinds = append(kinds, strings.Replace(kind, "__", ".", 2)) // as a hook names the runtime's mcp__SERVER__TOOL
		}
	}
	if len(kinds) == 0 {
		return nil, &slip{"this row has no kind", "name one such as email.send, or * for all"}
	}
	return kinds, nil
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

// unstyled returns a name without the code span, bold or escapes that an editor puts on it.
func unstyled(name string) string {
	name = strings.TrimSpace(name)
	if name == "" || name[0] != '*' && name[0] != '_' && strings.IndexByte(name, '`') < 0 && strings.IndexByte(name, '\\') < 0 {
		return name
	}
	if strings.HasSuffix(name, "**.") {
		name = strings.TrimSuffix(name, ".")
	}
	for _, mark := range []string{"***", "**", "__", "_"} {
		inside := strings.TrimSuffix(strings.TrimPrefix(name, mark), mark)
		if len(inside) == len(name)-2*len(mark) && strings.ContainsFunc(inside, unicode.IsLetter) && (mark == "_" || !strings.Contains(inside, mark)) {
			name = inside
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(name, "`", ""), `\`, ""))
}

func kindChars(kind string) bool {
	for _, r := range kind {
		if (r < 'a' || r > 'z') && r != '.' && r != '_' && !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("*-:/@+", r) {
			return false
		}
	}
	return true
}

// runTogether reports whether a kind with spaces is really two, or has a clause stuck to it.
func runTogether(typed string) bool {
	typed = strings.NewReplacer(" .", ".", ". ", ".").Replace(strings.TrimRight(typed, "."))
	words, dotted := strings.Fields(strings.ToLower(typed)), 0
	for i, word := range words {
		if strings.Contains(word, ".") || word == KindShell {
			dotted++
		}
		if i == 0 || i == len(words)-1 {
			continue
		}
		switch word {
		case "and", "or", "/", "+", "if", "when", "unless", "except":
			return true
		case "over", "under", "above", "below":
			if allDigits(words[i+1][:1]) {
				return true
			}
		}
	}
	return dotted > 1 || len(words) > 1 && slices.Contains(effectKinds[:], words[0])
}

// strayMarks reports whether a kind has a bullet, a colon, dots or half of a bold mark on it.
func strayMarks(typed string) bool {
	if first := typed[0]; first == '-' || first == '*' {
		rest := strings.TrimLeft(typed, "-* ")
		if mark := typed[:len(typed)-len(rest)]; rest != "" && rest[0] != '.' && (mark == "- " || mark == "**" || mark == "* " && strings.Contains(rest, ".")) {
			return true
		}
	}
	return strings.HasSuffix(typed, ":") || strings.HasSuffix(typed, "..") || strings.HasSuffix(typed, "…")
}

// slashedVerbs reports whether a kind is like file.read/write.
func slashedVerbs(kind string) bool {
	before, after, slashed := strings.Cut(kind, "/")
	isVerb := func(name string) bool {
		word := name[strings.LastIndexByte(name, '.')+1:]
		return word == "write" || onlyReads(word) || alwaysGuarded(word)
	}
	after, _, _ = strings.Cut(after, "/")
	return slashed && isVerb(before) && isVerb(after)
}

// meansAll reports whether a name, in its Normal spelling, is English for *.
func meansAll(name string) bool {
	switch name {
	case "all", "any", "everything", "anything", "everyone", "anyone", "everything_else", "anything_else", "all_others",
		"all_actions", "all_kinds", "all_agents", "all_domains", "any_action", "any_agent", "any_domain":
		return true
	}
	return false
}

func (e *Extra) read(by *[columns]string, tier Tier) (fault *slip) {
	var faults [5]*slip
	e.domain, faults[0] = readNames(by[colDomain])
	e.agent, faults[1] = readNames(by[colAgent])
	e.Limit, faults[2] = readLimit(by[colLimit])
	e.Earn, faults[3] = readEarn(by[colEarn], tier)
	e.Taints, faults[4] = readYes(by[colTaints])
	return cmp.Or(faults[:]...)
}

func readEarn(cell string, tier Tier) (int, *slip) {
	if cell == "" {
		return 0, nil
	}
	count, err := strconv.Atoi(strings.Trim(cell, "`*. "))
	switch {
	case err != nil || count < 1:
		return 0, &slip{"Earn " + quoted(cell) + " is not a number of approvals", "write a whole number such as 10, or leave it empty"}
	case tier != Ask:
		return 0, &slip{"only an ask row can be earned", "make the tier ask, or leave Earn empty"}
	}
	return count, nil
}

func readYes(cell string) (bool, *slip) {
	switch word := fold(bare(cell)); {
	case word == "yes" || word == "y" || word == "true" || word == "" && strings.ContainsAny(cell, "✓✔✅☑"):
		return true, nil
	case cell == "" || word == "no" || word == "n" || word == "false":
		return false, nil
	}
	return false, &slip{"Taints " + quoted(cell) + " is neither yes nor no", "write yes, or leave it empty"}
}

// names is a Domain or Agent cell.
type names struct{ only, except []string }

func readNames(cell string) (n names, fault *slip) {
	if all := Normal(unstyled(cell)); all == "" || all == "*" || meansAll(all) {
		return n, nil
	}
	list := &n.only
	for item := range strings.SplitSeq(strings.ReplaceAll(fold(unstyled(cell)), " or ", ","), ",") {
		item, not := strings.CutPrefix(unstyled(item), "not ")
		if not {
			list = &n.except
		}
		name := Normal(strings.Trim(unstyled(item), `"'`))
		if !kindChars(name) || meansAll(name) || slices.ContainsFunc(strings.Fields(item), joinsNames) {
			return n, &slip{quoted(cell) + " is not a list of names", "write names or globs with commas between, or not NAME"}
		}
		if name != "" {
			*list = append(*list, name)
		}
	}
	return n, nil
}

func joinsNames(word string) bool {
	return word == "and" || word == "not" || word == "but" || word == "except" || word == "only" || word == "/" || word == "+"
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
	r.policy.Examples = append(r.policy.Examples, Example{l.Number, action, expect})
}

func straightQuotes(text string) string {
	if table.ASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if table.Dash(r) {
			return r
		}
		return straight(r)
	}, text)
}
