package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// function is code that runs some time after it is read.
type function struct {
	body    *syntax.Stmt // nil for a trap
	src     string       // the script that body is in, or the trap's code
	running bool
	called  bool
}

// functionKey is the variable that stands for a function, so that a definition
// is as certain as an assignment in the same place.
func functionKey(name string) string { return name + "()" }

func (s *splitter) define(decl *syntax.FuncDecl) {
	if decl.Name == nil {
		s.doubt("zsh runs a function with no name at once")
		s.subshell([]*syntax.Stmt{decl.Body})
		return
	}
	name := decl.Name.Value
	if lookupProgram(name) != nil { // in a shell that lives on, it outlasts this line
		s.doubt("a function replaces " + name)
	}
	s.set(functionKey(name), Word{})
	if !s.spend(len(s.functions[name])) || !slices.ContainsFunc(s.functions[name], func(f *function) bool { return f.body == decl.Body }) {
		if s.functions == nil {
			s.functions = map[string][]*function{}
		}
		f := &function{body: decl.Body, src: s.src}
		s.functions[name] = append(s.functions[name], f)
		s.later = append(s.later, f)
	}
}

// invoke judges words as a call of every function that has had that name, and
// as a program too unless one of them is sure to be defined.
func (s *splitter) invoke(words []Word) outcome {
	name, before := words[0].Text, s.state
	after := state{exited: true, dirs: s.dirs}
	if _, certain := s.get(functionKey(name)); certain {
		s.parts = append(s.parts, Part{Words: words, Dir: s.dir(), Free: true, home: s.env.Home})
	} else {
		after = s.run(words).merged()
	}
	for _, f := range s.functions[name] {
		if f.running {
			s.doubt("the function " + brief(name) + " calls itself")
			continue
		}
		if !s.spend(wordCost + int(f.body.End().Offset()-f.body.Pos().Offset())*rerunCost) {
			break
		}
		s.state = before
		s.args = append([]Word{unknownWord("$0")}, words[1:]...)
		s.enter(f)
		s.args = before.args
		// Its variables may be local, so afterwards either value may hold.
		s.vars = common(s.vars, before)
		after = after.merge(s.state)
	}
	return after.either()
}

func (s *splitter) enter(f *function) {
	outer := s.src
	s.src, f.running, f.called = f.src, true, true
	s.calls++
	s.pass(func() { s.block(s.state, []*syntax.Stmt{f.body}) })
	s.calls--
	s.src, f.running = outer, false
}

// runLater judges traps, and functions that the line does not call, in every
// directory where the shell has been.
func (s *splitter) runLater() {
	for i := 0; i < len(s.later); i++ {
		f := s.later[i]
		if f.called {
			continue
		}
		s.forgetAll()
		s.dirs, s.lost, s.exited = s.visited, s.lost || len(s.visited) == maxDirs, false
		before := s.state
		if f.body != nil {
			s.enter(f)
			continue
		}
		s.inner(Word{Text: f.src})
		if !same(s.dirs, before.dirs) || s.lost != before.lost {
			s.doubt("a trap changes the directory")
		}
	}
}
