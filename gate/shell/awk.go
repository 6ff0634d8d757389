package shell

import (
	"strings"
	"unicode"
)

// awkRisk says how an awk program may do more than read its input and print, or
// returns "".
func awkRisk(program string) string {
	code, rest := awkCode(program)
	for _, word := range [...]string{"system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension"} {
		if hasName(code, word) || strings.Contains(rest, word) {
			return "uses " + word
		}
	}
	if i := strings.IndexAny(code+rest, `@\`); i >= 0 {
		return "uses " + (code + rest)[i:i+1]
	}
	const redirects = "redirects its output"
	if strings.Contains(code+rest, "print") && strings.ContainsAny(strings.ReplaceAll(rest, "||", ""), ">|") {
		return redirects
	}
	for _, statement := range strings.FieldsFunc(code, func(r rune) bool { return r == ';' || r == '}' }) {
		if _, printed, _ := strings.Cut(statement, "print"); hasRedirect(printed) {
			return redirects
		}
	}
	return ""
}

// hasName reports whether code holds name, other than as the end or the start of a longer one.
func hasName(code, name string) bool {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r > '~' || !inName(r) }) {
		if word == name || isDigits(word[:1]) && strings.HasSuffix(word, name) { // a number needs no blank after it
			return true
		}
	}
	return false
}

// hasRedirect reads what follows print. Between parentheses, > compares.
func hasRedirect(printed string) bool {
	depth := 0
	for i, c := range printed {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case strings.HasPrefix(printed[i:], "print") && !strings.HasSuffix(printed[:i], "s"): // the head of a for may hold one
			depth = min(depth, 0)
		case c == '>' && depth <= 0:
			return true
		}
	}
	return strings.Contains(strings.ReplaceAll(printed, "||", ""), "|")
}

// awkCode returns program without its strings, regexps and comments, as far as
// every awk agrees on where they are, and then the rest as it stands.
func awkCode(program string) (code, rest string) {
	var out strings.Builder
	last := byte(';')
	for i := 0; i < len(program); i++ {
		c := program[i]
		switch {
		case c == '"' || c == '/' && strings.IndexByte("(,~!{};&|", last) >= 0:
			size := awkLiteral(program[i+1:], c)
			if size < 0 {
				return out.String(), program[i:]
			}
			i, c = i+size+1, '"'
		case c == '#':
			comment, _, _ := strings.Cut(program[i:], "\n")
			if strings.ContainsAny(comment, "\r\\") {
				return out.String(), program[i:]
			}
			i, c = i+len(comment)-1, ' '
		case c == '/' && !divides(program[:i]) && strings.Contains(program[i+1:], "/"):
			return out.String(), program[i:]
		}
		out.WriteByte(c)
		if c != ' ' && c != '\t' && c != '\n' {
			last = c
		}
	}
	return out.String(), ""
}

// divides reports whether a slash after before is surely a division.
func divides(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before != "" && strings.ContainsAny(before[len(before)-1:], "0123456789]")
}

// awkLiteral returns the offset of the quote that ends text, or -1 if that is not certain.
func awkLiteral(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case quote:
			if quote == '/' && insideBrackets(text[:i]) {
				return -1
			}
			return i
		}
	}
	return -1
}

// insideBrackets reports whether a regexp may end between [ and ], where only
// some awks would take a slash for its end.
func insideBrackets(regexp string) bool {
	for _, escaped := range [...]string{`\\`, `\[`, `\]`} {
		regexp = strings.ReplaceAll(regexp, escaped, "x")
	}
	regexp = strings.ReplaceAll(strings.ReplaceAll(regexp, "[^", "["), "[]", "[")
	return strings.Count(regexp, "[") > strings.Count(regexp, "]") || strings.LastIndex(regexp, "[") > strings.LastIndex(regexp, "]")
}
