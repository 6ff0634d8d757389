package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter adds the value of $name or ${…}.
func (s *splitter) parameter(b *builder, p *syntax.ParamExp, quoted bool) {
	typed := brief(s.typed(p))
	if p.Param == nil || p.Excl || p.Flags != nil || p.NestedParam != nil ||
		p.Exp != nil && p.Exp.Op == syntax.OtherParamOps && p.Exp.Word.Lit() != "Q" {
		s.doubt(typed + " can run what a variable holds")
		b.expansion(unknownWord(typed), quoted)
		return
	}
	name := p.Param.Value
	value := s.lookup(name, typed)
	if !p.Short {
		s.nested(func() { value = s.operate(p, value, typed) })
	}
	plain := p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil && !p.Length
	switch {
	case name == "@" && plain && s.args != nil:
		for i, arg := range s.args[1:] {
			if !s.spend(wordCost + len(arg.Text)) {
				break
			}
			if i > 0 {
				b.WriteString(markBreak)
			}
			arg.form |= variable
			b.expansion(arg, quoted)
		}
		return
	case !p.Length && (name == "@" || p.Index != nil):
		value.form |= many
	case !s.spend(len(value.Text) * rerunCost / 4):
		value = unknownWord(typed)
	}
	b.expansion(value, quoted)
}

// lookup returns a variable's value, or an unknown word that reads as typed.
func (s *splitter) lookup(name, typed string) Word {
	value, ok := s.get(name)
	if n, err := strconv.Atoi(name); err == nil && n < len(s.args) {
		value, ok = s.args[n], true
		for _, earlier := range s.args[:n+1] {
			ok = ok && !earlier.is(many)
		}
	}
	switch {
	case name == "PWD" && s.dir() != "":
		return Word{Text: s.dir()}
	case hasWord("? # $ ! RANDOM SECONDS LINENO PPID UID EUID PIPESTATUS", name):
		return someNumber(typed)
	case !ok:
		return unknownWord(typed)
	case name != "HOME":
		value.form |= variable
	}
	return value
}

// operate judges what stands inside the braces, and applies it where it can.
func (s *splitter) operate(p *syntax.ParamExp, value Word, typed string) Word {
	if index, ok := p.Index.(*syntax.Word); !ok || index.Lit() != "@" && index.Lit() != "*" {
		s.arithmetic(p.Index)
	}
	switch {
	case p.Length:
		return someNumber(typed)
	case p.Slice != nil:
		s.arithmetic(p.Slice.Offset, p.Slice.Length)
	case p.Repl != nil:
		s.operand(p.Repl.Orig)
		s.operand(p.Repl.With)
	case p.Exp != nil && p.Index == nil:
		return s.modify(p, value, s.operand(p.Exp.Word), typed)
	case p.Exp != nil:
		s.modify(p, value, s.operand(p.Exp.Word), typed)
	case p.Index == nil || value.Unknown && !value.is(wild):
		return value
	}
	return unknownWord(typed)
}

// operand expands the word after an operator.
func (s *splitter) operand(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	for _, part := range word.Parts {
		// Between double quotes, single quotes here do not stop a substitution.
		// Outside them, bash reads <( here, which the parser leaves as text.
		text := s.typed(part)
		switch part.(type) {
		case *syntax.SglQuoted:
			if strings.ContainsAny(text[min(1, len(text)):], "$`\"}") {
				s.doubt("shells differ on the quotes in " + brief(text))
			}
		case *syntax.Lit:
			if strings.Contains(text, "<(") || strings.Contains(text, ">(") {
				s.doubt("shells differ on " + brief(text))
			}
		}
	}
	before := s.state
	value := s.value(word)
	s.state = s.merge(before) // it is expanded only if it is needed
	return value
}

func (s *splitter) modify(p *syntax.ParamExp, value, operand Word, typed string) Word {
	switch op := p.Exp.Op; op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			s.bind(p.Param.Value, unknownWord(typed))
		}
		if !value.Unknown && value.Text != "" {
			return value
		}
		if operand.Text != "" { // the one value that can be read should meet the rows
			return unknownWord(operand.Text)
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		const longest = 256
		if glob := p.Exp.Word; !value.Unknown && glob != nil && glob.Lit() != "" && len(value.Text) <= longest &&
			!strings.ContainsAny(glob.Lit(), `\?[~(`) && s.spend(len(value.Text)*(wordCost+len(glob.Lit()))/4) {
			return value.with(trim(value.Text, glob.Lit(), op))
		}
	}
	return unknownWord(typed)
}

// trim removes the prefix or suffix of text that matches glob.
func trim(text, glob string, op syntax.ParExpOperator) string {
	for n := range len(text) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(text) - n
		}
		cut, kept := text[:n], text[n:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			cut, kept = text[len(text)-n:], text[:len(text)-n]
		}
		if Glob(glob, cut) {
			return kept
		}
	}
	return text
}
