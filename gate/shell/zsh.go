package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A line is parsed as bash, but on macOS it is zsh that runs it. This file
// doubts the syntax that is plain text to bash and more than that to zsh.

// zshExpansions doubts $~v, which runs the code in a glob that v holds, and
// $v[i] and $v:h, which evaluate and edit.
func (s *splitter) zshExpansions(parts []syntax.WordPart) {
	for i := 1; i < len(parts); i++ {
		next, ok := parts[i].(*syntax.Lit)
		if !ok || next.Value == "" {
			continue
		}
		switch part := parts[i-1].(type) {
		case *syntax.Lit:
			if part.Value == "$" && len(next.Value) > 1 && strings.IndexAny(next.Value, "~=^+") == 0 && !strings.ContainsAny(next.Value[1:2], " \n") {
				s.doubt("zsh expands $" + brief(next.Value))
			}
		case *syntax.ParamExp:
			modifier := len(next.Value) > 1 && next.Value[0] == ':' && strings.ContainsAny(next.Value[1:2], "aAcefFghlPqQrsStuwW&")
			subscript := next.Value[0] == '[' || part.Param != nil && part.Param.Value == "#" && syntax.ValidName(next.Value[:1])
			if part.Short && (modifier || subscript) {
				s.doubt("zsh reads " + brief(s.typed(part)+next.Value) + " as one expansion")
			}
		}
	}
}

// zshNumbers doubts the words that a builtin of zsh evaluates as arithmetic.
func (c *call) zshNumbers(words []Word) {
	for _, w := range words {
		if !isNumber(w) && (w.Unknown || strings.Trim(w.Text, "0123456789.+- ") != "") {
			c.doubt("zsh evaluates " + brief(w.Text) + " as arithmetic, which can run code")
		}
	}
}

// numericArguments returns those that printf's format takes as numbers.
func numericArguments(format string, args []Word) (numbers []Word) {
	var numeric []bool
	for _, conversion := range conversions(format) {
		rest := strings.TrimLeft(conversion, printfFlags)
		if strings.ContainsAny(conversion[:len(conversion)-len(rest)], "*$") { // they change which argument is taken
			return args
		}
		numeric = append(numeric, strings.IndexAny(rest, "sbqc") != 0)
	}
	for i, arg := range args {
		if len(numeric) > 0 && numeric[i%len(numeric)] {
			numbers = append(numbers, arg)
		}
		if arg.is(many) && slices.Contains(numeric, true) {
			return args
		}
	}
	return numbers
}
