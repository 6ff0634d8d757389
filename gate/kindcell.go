package gate

import (
	"slices"
	"strings"
	"unicode"
)

func (r *reader) kinds(cell string, tier Tier) ([]string, *slip) {
	kinds := slab(&r.texts, strings.Count(cell, ",")+1)
	if strings.Contains(cell, "<br") {
		cell = strings.NewReplacer("<br>", ",", "<br/>", ",", "<br />", ",").Replace(cell)
	}
	for item := range strings.SplitSeq(unstyled(cell), ",") {
		typed := unlinked(unstyled(item))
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
	typed = strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(typed, "."), " .", "."), ". ", ".")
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
