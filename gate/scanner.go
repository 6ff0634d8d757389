package gate

import (
	"strings"
	"unicode"

	"gate/table"
)

// scanner takes the pieces of a When cell from its front.
type scanner struct {
	text   string
	strict bool // the row is stricter than auto
	*slabs
}

// unescaped undoes what an editor does to a cell outside its code spans.
func unescaped(cell string) string {
	if table.ASCII(cell) && !strings.ContainsAny(cell, `\&`) && !strings.Contains(cell, "<br") {
		return cell
	}
	undo := strings.NewReplacer(`\*`, "*", `\_`, "_", `\<`, "<", `\>`, ">", `\~`, "~", `\$`, "$", `\#`, "#",
		`\=`, "=", `\!`, "!", `\-`, "-", `\+`, "+", `\&`, "&", `\.`, ".", `\[`, "[", `\]`, "]", `\(`, "(", `\)`, ")",
		"&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`, "&nbsp;", " ", "&#124;", "|", "<br>", " ", "<br/>", " ", "<br />", " ")
	var out strings.Builder
	for cell != "" {
		prose, _, _ := strings.Cut(cell, "`")
		start := len(prose)
		_, size := table.CodeSpan(cell[start:])
		end := min(start+max(size, 1), len(cell))
		// An expression with no backticks keeps its backslashes.
		if _, after, _ := strings.Cut(strings.ToLower(prose), "matches "); strings.TrimSpace(after) == "" {
			prose = undo.Replace(prose)
		}
		out.WriteString(prose + cell[start:end])
		cell = cell[end:]
	}
	return straightQuotes(out.String())
}

func (s *scanner) skip() {
	for s.text != "" && (s.text[0] == ' ' || s.text[0] == '\t') {
		s.text = s.text[1:]
	}
}

// done reports whether nothing is left, but for a full stop.
func (s *scanner) done() bool {
	s.skip()
	return s.text == "" || s.text == "."
}

// unwrap opens up a code span around a clause, or around a part of one.
func (s *scanner) unwrap() {
	s.skip()
	if inside, size := table.CodeSpan(s.text); size > 0 {
		s.text = inside + s.text[size:]
	}
}

func (s *scanner) symbol(symbol string) (found bool) {
	s.skip()
	s.text, found = strings.CutPrefix(s.text, symbol)
	return found
}

func (s *scanner) keyword(word string) bool {
	s.skip()
	found := startsWord(s.text, word)
	if found {
		s.text = s.text[len(word):]
	}
	return found
}

// startsWord reports whether text starts with a whole word of lower-case letters, in any case.
func startsWord(text, word string) bool {
	if len(text) < len(word) || text[0]|' ' != word[0] || !strings.EqualFold(text[:len(word)], word) {
		return false
	}
	rest := text[len(word):]
	return rest == "" || rest == "." || strings.IndexByte(" \t`\"=", rest[0]) >= 0
}

// name takes a field or a keyword, in lower case.
func (s *scanner) name() string {
	end := strings.IndexAny(s.text, " \t=!<>`,")
	if end < 0 {
		end = len(s.text)
	}
	if !table.ASCII(s.text[:end]) {
		end = strings.IndexAny(s.text[:end]+"≠", "≠≤≥")
	}
	name := s.text[:end]
	s.text = s.text[end:]
	return strings.TrimSuffix(fold(name), ".")
}

func fieldName(name string) bool {
	for _, r := range name {
		if (r < 'a' || r > 'z') && !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("._-@$:", r) {
			return false
		}
	}
	return strings.ContainsFunc(name, unicode.IsLetter) && name[0] != '.' && !strings.Contains(name, "..")
}

// until returns the size of the text before the next "and". With list set, a
// comma or "or" ends it too, unless it is between quotes.
func (s *scanner) until(list bool) int {
	for i := 0; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == ',' && list:
			return i
		case c != ' ' && c != '\t':
		case startsWord(s.text[i+1:], "and") || list && startsWord(s.text[i+1:], "or"):
			return i
		case list && i+1 < len(s.text) && (s.text[i+1] == '"' || s.text[i+1] == '\''):
			i += strings.IndexByte(s.text[i+2:], s.text[i+1]) + 1
		}
	}
	return len(s.text)
}

func (s *scanner) take(size int) string {
	taken := s.text[:size]
	s.text = s.text[size:]
	return strings.TrimSpace(taken)
}

// atNumber tells "under 5" from "under DIR". What only starts like a number
// counts, so that it is reported and not taken for a directory.
func (s *scanner) atNumber() bool {
	text := strings.TrimLeftFunc(s.text[:s.until(false)], func(r rune) bool { return strings.ContainsRune(" `\"-+.", r) || unicode.Is(unicode.Sc, r) })
	return text != "" && allDigits(text[:1]) && !strings.Contains(text, "/")
}

func (s *scanner) number() string {
	s.unwrap()
	return strings.TrimRight(strings.Trim(s.take(s.until(false)), `"`), ",.")
}

// expression takes a regular expression: in backticks, in quotes, or bare.
func (s *scanner) expression() string {
	s.skip()
	if inside, size := table.CodeSpan(s.text); size > 0 {
		s.text = s.text[size:]
		return inside
	}
	if inside, ok := s.quotedValue(); ok {
		return inside
	}
	if strings.HasPrefix(s.text, "`") {
		return ""
	}
	return s.take(s.until(false))
}

// quotedValue takes a value that is in quotes as a whole.
func (s *scanner) quotedValue() (string, bool) {
	if s.text == "" || s.text[0] != '"' && s.text[0] != '\'' {
		return "", false
	}
	for end := 1; end < len(s.text); end++ {
		// An apostrophe inside a word closes nothing.
		if rest := s.text[end+1:]; s.text[end] == s.text[0] && (rest == "" || rest == "." || rest[0] == ' ' || rest[0] == ',') {
			value := s.text[1:end]
			s.text = rest
			return value, true
		}
	}
	return "", false
}

// values takes a list that is parted by commas or "or".
func (s *scanner) values(c *clause) ([]string, *slip) {
	if s.skip(); c.op == opEquals && strings.Contains(s.text, ",") {
		whole := strings.Trim(s.text[:s.until(false)], "` ")
		if n, ok := parseNumber(whole); ok && strings.Contains(whole, ",") {
			if n.unit == 0 {
				return nil, &slip{quoted(whole) + " could be one number or a list", "leave out the comma, or put a space after it"}
			}
			s.take(s.until(false))
			return []string{whole}, nil
		}
	}
	values := slab(&s.texts, strings.Count(s.text[:s.until(false)], ",")+1)
	for {
		var fault *slip
		if values, fault = s.value(c, values); fault != nil {
			return nil, fault
		}
		comma := s.symbol(",")
		if or := s.keyword("or"); !or && (!comma || s.done() || startsWord(s.text, "and")) {
			return values, nil
		}
	}
}

func (s *scanner) value(c *clause, values []string) ([]string, *slip) {
	s.skip()
	if inside, size := table.CodeSpan(s.text); size > 0 && inside != "" {
		// A span with a comma may be a list or one value. One value is taken only where that makes less auto.
		if !strings.ContainsAny(inside[:1], `"'`) && (!strings.Contains(inside, ",") || !s.strict && !c.not && c.op <= opHas) {
			s.text = s.text[size:]
			return append(values, inside), nil
		}
		s.unwrap()
	}
	if value, ok := s.quotedValue(); ok {
		return append(values, value), nil
	}
	value := s.take(s.until(true))
	if s.text == "" && len(value) > 1 && value[len(value)-1] == '.' && !strings.ContainsAny(value[len(value)-2:len(value)-1], "./ *") {
		value = value[:len(value)-1] // the full stop of a sentence
	}
	switch {
	case value == "":
		return nil, &slip{"a value is missing", `give one after the operator and after each comma; quote a value that holds a comma, "and" or "or"`}
	case value[0] == '"' || value[0] == '\'' || strings.Count(value, `"`)%2 == 1 || strings.Contains(value, "`"):
		return nil, &slip{"a quote or backtick in " + quoted(value) + " is not closed", "put quotes around the whole value"}
	case c.op != opRuns && strings.Contains(value, `"`):
		return nil, moreThanValue(value)
	}
	return s.bareValue(c, values, value)
}
