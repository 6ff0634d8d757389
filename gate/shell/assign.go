package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// checkName doubts a variable that changes what runs.
func (s *splitter) checkName(name string) {
	if !syntax.ValidName(name) {
		s.doubt("setting " + brief(name) + " can run code or change what runs")
	} else if variables := lookupProgram("(variables)"); variables.listed("risky", name) && !variables.listed("harmless", name) {
		s.doubt("the variable " + brief(name) + " changes what runs")
	}
}

// bind gives a variable a value.
func (s *splitter) bind(name string, value Word) {
	s.checkName(name)
	variables := lookupProgram("(variables)")
	if variables.listed("numeric", name) && !isNumber(value) {
		s.doubt("zsh evaluates what is assigned to " + name)
	}
	if variables.listed("volatile", name) {
		value = unknownWord("$" + name)
	}
	value.form &^= globbed | many | piped | resplit
	s.set(name, value)
}

// bindWord gives an unknown value to the variable that an argument names.
func (s *splitter) bindWord(name Word) {
	s.bind(name.Text, unknownWord("$"+name.Text))
	s.forget(functionKey(name.Text))
}

// assign judges NAME=value, and returns it as a word.
func (s *splitter) assign(a *syntax.Assign) Word {
	name, value := a.Name.Value, s.value(a.Value)
	shown := Word{Text: name + "=" + value.Text, Unknown: value.Unknown, form: assignment}
	s.arithmetic(a.Index)
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			s.arithmetic(element.Index)
			if element.Value != nil {
				s.fields([]*syntax.Word{element.Value})
			}
		}
	}
	// Bash also expands a tilde after each colon.
	if a.Append || a.Index != nil || a.Array != nil || strings.Contains(value.Text, ":~") {
		value = unknownWord("$" + name)
	}
	s.bind(name, value)
	return shown
}

func (s *splitter) assignAll(assigns []*syntax.Assign) []Word {
	words := make([]Word, len(assigns))
	for i, a := range assigns {
		words[i] = s.assign(a)
	}
	return words
}

// declare judges export, local and their kin.
func (s *splitter) declare(decl *syntax.DeclClause) {
	words := []Word{{Text: decl.Variant.Value}}
	var others []Word
	before, after := s.state, s.state
	for _, a := range decl.Args {
		s.state = before // every value is expanded before any is assigned
		switch {
		case a.Name == nil:
			fields := s.fields([]*syntax.Word{a.Value})
			words, others = append(words, fields...), append(others, fields...)
			continue
		case a.Naked && a.Index == nil:
			words = append(words, Word{Text: a.Name.Value})
			s.checkName(a.Name.Value)
			if decl.Variant.Value != "export" {
				after.forget(a.Name.Value)
			}
			continue
		}
		words = append(words, s.assign(a))
		value, known := s.get(a.Name.Value)
		if a.Array == nil && (!known || strings.HasPrefix(value.Text, "(")) && decl.Variant.Value != "export" && len(others) > 0 {
			s.doubt("the value of " + a.Name.Value + " may be read again as an array")
		}
		after = after.keeping(s.state, before)
		// Outside a function local fails, and leaves the old value.
		if after.forget(a.Name.Value); known && (decl.Variant.Value != "local" || s.calls > 0) {
			after.set(a.Name.Value, value)
		}
	}
	s.state = after
	c := call{splitter: s, program: lookupProgram(decl.Variant.Value), words: others, part: len(s.parts)}
	s.parts = append(s.parts, Part{Words: words, Dir: s.dir()})
	c.arguments = c.program.scan(others)
	c.declareWords()
	// With no name they print the environment.
	s.parts[c.part].Free = len(words)-1 > len(others)-len(c.operands)
}

// keeping forgets the variables that changed between two other states.
func (st state) keeping(now, before state) state {
	if !same(now.vars, before.vars) {
		for _, b := range before.vars {
			if value, _ := now.get(b.name); value != b.value {
				st.forget(b.name)
			}
		}
	}
	return st
}

// declareWords judges the arguments of a declaration that the parser did not
// read as assignments, such as options and quoted ones.
func (c *call) declareWords() {
	c.vet()
	for _, w := range c.operands {
		name, value, _ := strings.Cut(w.Text, "=")
		if strings.HasPrefix(value, "(") {
			c.doubt("the value of " + brief(name) + " may be read again as an array")
		}
		c.bindWord(w.with(name))
	}
}
