package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script judges text as shell code in the current state.
func (s *splitter) script(text string) {
	if strings.ContainsAny(text, "\r\x00") {
		// The parser takes a carriage return for a space, and shells take it
		// for a letter, so the two disagree on where a comment starts.
		s.doubt("the command holds a carriage return or a NUL")
		text = strings.ReplaceAll(text, "\x00", "")
		if s.spend(len(text) * rerunCost) {
			s.isolated(func() { s.salvage(strings.ReplaceAll(text, "\r", "_")) })
		}
	}
	if strings.Contains(text, "\\\n") {
		text = s.mendContinuations(text)
	}
	s.salvage(text)
}

// mendContinuations makes up for two places where the parser and a shell
// disagree on a backslash that ends a line. After a comment, the parser joins
// the next line to the command before it, which would hide a command.
func (s *splitter) mendContinuations(text string) string {
	if strings.Contains(text, `\\\`+"\n") {
		s.doubt("a line ends in several backslashes")
	}
	defer func(src string) { s.src = src }(s.src)
	for strings.Contains(text, "#") {
		at := -1
		if file, err := s.parse(text, syntax.KeepComments(true)); err == nil {
			for node := range syntax.Preorder(file) {
				if c, ok := node.(*syntax.Comment); ok && strings.HasSuffix(c.Text, "\\\n") && (at < 0 || int(c.Hash.Offset()) < at) {
					at = int(c.Hash.Offset())
				}
			}
		}
		if at < 0 || !s.spend(len(text)*rerunCost) {
			break
		}
		s.doubt("a comment ends in a backslash")
		text = text[:at] + strings.Replace(text[at:], "\\\n", "\n", 1)
	}
	return text
}

// inner judges a word that a command runs as shell code.
func (s *splitter) inner(code Word) {
	if code.Unknown || code.is(globbed) {
		s.doubt("the script " + brief(code.Text) + " is known only at run time")
	}
	s.stdin.given = false
	if s.handOver(entryCost + len(code.Text)) {
		s.nested(func() { s.script(code.Text) })
	}
}

// salvage judges all that can be read of text, on both sides of each error.
func (s *splitter) salvage(text string) {
	outer := s.src
	defer func() { s.src = outer }()
	for first := true; text != ""; first = false {
		file, err := s.parse(text)
		if err == nil {
			s.list(file.Stmts)
			return
		}
		if errors.Is(err, ErrTooDeep) {
			s.err = err
			return
		}
		if first {
			s.doubt("the command does not parse: " + brief(err.Error()))
		}
		at, found := errorOffset(err, text)
		if !s.spend(wordCost+at*2) || s.readable(text) {
			return
		}
		for end := at; end > 0 && !s.readable(text[:end]) && s.spend(wordCost+end*2); {
			end = strings.LastIndexAny(text[:end], " \t\n;&|<>(")
		}
		if !found {
			return
		}
		text = text[at+1:]
	}
}

// readable judges text if all that it lacks is closing quotes and keywords.
func (s *splitter) readable(text string) bool {
	file, err := s.parse(text, syntax.RecoverErrors(2*MaxDepth))
	if err == nil {
		s.list(file.Stmts)
	}
	return err == nil
}

func errorOffset(err error, text string) (int, bool) {
	var pos syntax.Pos
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		pos = e.Pos
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		pos = e.Pos
	}
	return min(int(pos.Offset()), len(text)-1), pos.IsValid()
}

// parse reads text as bash, and makes it the script that positions refer to.
func (s *splitter) parse(text string, options ...syntax.ParserOption) (file *syntax.File, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			file, err = nil, fmt.Errorf("%v", fault)
		}
	}()
	s.src = text
	return syntax.NewParser(options...).Parse(&shallowReader{text: text}, "")
}

// shallowReader fails once its caller's stack is deeper than MaxDepth levels
// of nesting can make it. The parser recurses without a limit, and Go cannot
// recover from a stack overflow.
type shallowReader struct {
	text  string
	inner strings.Reader
	begun bool
}

func (r *shallowReader) Read(buf []byte) (int, error) {
	const maxFrames = MaxDepth * 64
	if !r.begun {
		r.begun = true
		r.inner.Reset(r.text)
	} else if r.inner.Len() > 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, ErrTooDeep
	}
	return r.inner.Read(buf)
}

// typed is the source text of node.
func (s *splitter) typed(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.src))
	return s.src[min(int(node.Pos().Offset()), end):end]
}
