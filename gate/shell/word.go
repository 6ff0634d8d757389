package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields expands the words of a command: braces, tildes, variables and
// substitutions, splitting, and globs.
func (s *splitter) fields(words []*syntax.Word) []Word {
	fields := make([]Word, 0, len(words))
	for _, word := range words {
		if len(word.Parts) == 1 {
			if lit, ok := word.Parts[0].(*syntax.Lit); ok && !strings.ContainsAny(lit.Value, `\{~*?[=`) {
				fields = append(fields, Word{Text: lit.Value})
				continue
			}
			if sub, ok := word.Parts[0].(*syntax.ProcSubst); ok {
				s.substitute(sub.Stmts)
				fields = append(fields, Word{Text: "/dev/fd/63", form: piped})
				continue
			}
		}
		var b builder
		s.unquoted(&b, word.Parts)
		choices := s.braces(b.String())
		if len(choices) > 1 && bracesMakeNames(word.Parts) {
			s.doubt("braces build the name of a variable in " + brief(s.typed(word)))
		}
		for _, choice := range choices {
			if len(choices) > 1 && strings.Contains(choice, "=~") {
				choice = markQuote + choice // bash no longer takes it for an assignment
			}
			for field := range strings.SplitSeq(s.tildes(choice), markBreak) {
				if withoutNotes(field) != "" {
					fields = append(fields, s.glob(field)...)
				}
			}
		}
	}
	return fields
}

// value expands a word that stays one word, such as the value of a variable.
func (s *splitter) value(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	b := builder{whole: true}
	s.unquoted(&b, word.Parts)
	w := finish(strings.ReplaceAll(s.tildes(b.String()), markBreak, " "))
	w.form &^= many
	return w
}

func (s *splitter) unquoted(b *builder, parts []syntax.WordPart) {
	s.zshExpansions(parts)
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			if !part.Dollar {
				b.literal(part.Value)
			} else {
				b.expansion(unescapeANSI(part.Value), true)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				b.literal("")
			}
			s.quoted(b, part.Parts, "$`\\\"")
		default:
			s.expand(b, part, b.whole)
		}
	}
}

// quoted adds parts between double quotes, where a backslash acts only on the
// characters in escapable.
func (s *splitter) quoted(b *builder, parts []syntax.WordPart, escapable string) {
	s.zshExpansions(parts)
	for _, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			s.expand(b, part, true)
			continue
		}
		text := make([]byte, 0, len(lit.Value))
		for i := 0; i < len(lit.Value); i++ {
			if lit.Value[i] == '\\' && i+1 < len(lit.Value) && strings.IndexByte(escapable, lit.Value[i+1]) >= 0 {
				i++
			}
			text = append(text, lit.Value[i])
		}
		b.literal(string(text))
	}
}

func (s *splitter) expand(b *builder, part syntax.WordPart, quoted bool) {
	value := unknownWord(brief(s.typed(part)))
	switch part := part.(type) {
	case *syntax.ParamExp:
		s.parameter(b, part, quoted)
		return
	case *syntax.CmdSubst:
		if part.TempFile || part.ReplyVar {
			s.doubt(value.Text + " runs in the shell itself")
		}
		value = s.captured(part.Stmts, value)
	case *syntax.ArithmExp:
		s.nested(func() { s.arithmetic(part.X) })
		value = someNumber(value.Text)
	case *syntax.ProcSubst:
		s.substitute(part.Stmts)
	default: // in zsh, what bash calls an extended glob can run code
		s.doubt("gate does not know the syntax of " + value.Text)
	}
	b.expansion(value, quoted)
}

// substitute judges the commands inside a word.
func (s *splitter) substitute(stmts []*syntax.Stmt) {
	seen, stdin := s.seen, s.stdin
	s.stdin = input{}
	s.subshell(stmts)
	s.seen, s.stdin = seen, stdin
}

// captured judges a command substitution, and returns what is known of its output.
func (s *splitter) captured(stmts []*syntax.Stmt, unknown Word) Word {
	if len(stmts) != 1 {
		s.substitute(stmts)
		return unknown
	}
	if doc := s.catted(stmts[0]); doc != nil {
		// This is how agents quote a message. It opens no file, so it needs no row.
		s.parts = append(s.parts, Part{Words: []Word{{Text: "cat"}}, Dir: s.dir(), Free: true})
		s.isolated(func() { s.nested(func() { unknown = s.heredoc(doc) }) })
		return unknown.with(strings.TrimRight(unknown.Text, "\n"))
	}
	s.substitute(stmts)
	switch {
	case s.isBare(stmts[0], "pwd") && len(stmts[0].Redirs) == 0 && s.dir() != "":
		return Word{Text: s.dir()}
	case s.counts(stmts[0]):
		return someNumber(unknown.Text)
	}
	return unknown
}

// counts reports whether stmt ends in a wc that prints one number and no name.
func (s *splitter) counts(stmt *syntax.Stmt) bool {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe) {
		stmt = pipe.Y
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 || call.Args[0].Lit() != "wc" {
		return false
	}
	for _, r := range stmt.Redirs {
		if r.Op != syntax.RdrIn {
			return false
		}
	}
	return hasWord("-l -c -w -m", call.Args[1].Lit())
}

// tildes expands ~ at the start of a word, and after the = of NAME=value.
func (s *splitter) tildes(built string) string {
	head := ""
	if name, value, ok := strings.Cut(built, "="); ok && syntax.ValidName(name) {
		head, built = name+"=", value
		if strings.Contains(value, ":~") { // bash expands these too, and other shells do not
			return head + markUnknown + built
		}
	} else if ok && name == "" && syntax.ValidName(value) {
		return markUnknown + built // zsh turns =ls into the path of ls
	}
	if !strings.HasPrefix(built, "~") {
		return head + built
	}
	user, _, _ := strings.Cut(built[1:], "/")
	var b builder
	b.WriteString(head)
	switch {
	case user == "" && s.env.Home != "":
		b.expansion(s.lookup("HOME", s.env.Home), true)
	case user == "+" && s.dir() != "":
		b.literal(s.dir())
	case strings.Contains(user, markQuote) || strings.Contains(user, `\`):
		return head + built
	case user != "" && strings.HasSuffix(s.env.Home, "/"+user): // most likely, but only the user database knows
		b.expansion(unknownWord(s.env.Home), true)
	default:
		return head + markUnknown + built
	}
	return b.String() + built[1+len(user):]
}
