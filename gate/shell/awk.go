package shell

import "strings"

// awkRisk says how an awk program may do more than read its input and print, or
// returns "".
func awkRisk(program string) string {
	code, rest := awkCode(program)
	for _, word := range [...]string{"system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension", "@", `\`} {
		if strings.Contains(code+rest, word) {
			return "uses " + word
		}
	}
	const redirects = "redirects its output"
	if strings.Contains(code+rest, "print") && strings.ContainsAny(strings.ReplaceAll(rest, "||", ""), ">|") {
		return redirects
	}
	for _, statement := range strings.FieldsFunc(code, func(r rune) bool { return r == ';' || r == '}' }) {
		if _, printed, _ := strings.Cut(statement, "print"); strings.ContainsAny(strings.ReplaceAll(printed, "||", ""), ">|") {
			return redirects
		}
	}
	return ""
}

// awkCode returns program without its strings and regexps, as far as every awk
// agrees on where they are, and then the rest as it stands.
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
		case c == '#' || c == '/' && strings.Contains(program[i+1:], "/"):
			return out.String(), program[i:]
		}
		out.WriteByte(c)
		if c != ' ' && c != '\t' && c != '\n' {
			last = c
		}
	}
	return out.String(), ""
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
