package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// input is what a command finds on its standard input.
type input struct {
	text  Word // as much of it as can be read
	given bool // it is a here-document or here-string
	piped bool
}

func (s *splitter) redirects(stmt *syntax.Stmt) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 && len(stmt.Redirs) > 0 {
		for _, assign := range call.Assigns { // shells differ on which comes first
			s.forget(assign.Name.Value)
		}
	}
	for _, r := range stmt.Redirs {
		if r.Word != nil {
			s.redirect(r)
		}
	}
}

func (s *splitter) redirect(r *syntax.Redirect) {
	fd := ""
	if r.N != nil {
		fd = strings.TrimLeft(r.N.Value, "0")
	}
	if name, ok := strings.CutPrefix(fd, "{"); ok {
		s.bindWord(Word{Text: strings.TrimSuffix(name, "}")})
	}
	in := input{}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		in = input{text: s.heredoc(r), given: true}
	case syntax.WordHdoc:
		in = input{text: s.value(r.Word), given: true}
	case syntax.RdrIn:
		s.shuffled = s.shuffled || fd == "1" || fd == "2"
		s.open(r.Word, Read)
	case syntax.RdrInOut:
		s.open(r.Word, Read, Write)
	case syntax.DplIn:
		s.duplicate(r.Word, Read)
	case syntax.DplOut:
		s.duplicate(r.Word, Write)
		if r.N == nil {
			return
		}
	default:
		s.open(r.Word, Write)
		return
	}
	if fd == "" {
		s.stdin = in
	}
}

// duplicate judges >& and <&, which name a file if they name no descriptor.
func (s *splitter) duplicate(target *syntax.Word, op Op) {
	switch fd := target.Lit(); {
	case fd == "1" || fd == "2" || fd == "-":
	case isDigits(strings.TrimSuffix(fd, "-")):
		s.shuffled = true
	default:
		s.open(target, op)
	}
}

func (s *splitter) open(target *syntax.Word, ops ...Op) {
	for _, w := range s.fields([]*syntax.Word{target}) {
		if w.Unknown {
			s.doubt("the file " + brief(w.Text) + " is known only at run time")
		}
		if strings.HasPrefix(w.Text, "!") {
			s.doubt("zsh takes the ! for part of the redirect")
		}
		if url, ok := socketURL(w.Text); ok {
			s.add(Part{Op: Send, URL: url})
			continue
		}
		for _, op := range ops {
			s.touch(op, w, false)
		}
	}
}

// socketURL reads the names under which bash opens a connection. Whichever way
// the redirect points, the descriptor can be written to.
func socketURL(name string) (string, bool) {
	for _, scheme := range [...]string{"tcp", "udp"} {
		if address, ok := strings.CutPrefix(name, "/dev/"+scheme+"/"); ok {
			return scheme + "://" + strings.Replace(address, "/", ":", 1), true
		}
	}
	return "", false
}

func (s *splitter) heredoc(r *syntax.Redirect) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	var body Word
	if strings.ContainsAny(s.typed(r.Word), `'"\`) {
		body.Text = r.Hdoc.Lit()
	} else {
		var b builder
		s.quoted(&b, r.Hdoc.Parts, "$`\\")
		body = b.joined()
	}
	if r.Op == syntax.DashHdoc {
		lines := strings.Split(body.Text, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimLeft(line, "\t")
		}
		body.Text = strings.Join(lines, "\n")
	}
	return body
}

// output guesses what stmt, which gave parts, writes to a pipe. A shell that
// reads it is in doubt anyway, so the guess can only make the answer stricter.
func (s *splitter) output(stmt *syntax.Stmt, parts []Part) input {
	if doc := s.catted(stmt); doc != nil {
		return input{text: Word{Text: doc.Hdoc.Lit()}}
	}
	if len(parts) != 1 || len(parts[0].Words) == 0 {
		return input{}
	}
	words := parts[0].Words
	if words[0].Text != "echo" && words[0].Text != "printf" {
		return input{}
	}
	words = words[1:]
	for len(words) > 0 && (isOption(words[0].Text) || strings.HasPrefix(words[0].Text, "%s")) {
		words = words[1:]
	}
	return input{text: Word{Text: strings.ReplaceAll(join(words).Text, `\n`, "\n")}}
}

// catted returns the here-document of a statement that only prints it.
func (s *splitter) catted(stmt *syntax.Stmt) *syntax.Redirect {
	if !s.isBare(stmt, "cat") || len(stmt.Redirs) != 1 || stmt.Redirs[0].Hdoc == nil || stmt.Redirs[0].N != nil {
		return nil
	}
	return stmt.Redirs[0]
}

// isBare reports whether stmt runs the real program name, with no arguments.
func (s *splitter) isBare(stmt *syntax.Stmt, name string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Assigns) == 0 && len(call.Args) == 1 && call.Args[0].Lit() == name && !stmt.Background
}
