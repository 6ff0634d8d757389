package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// someNumber is a value that is unknown but holds only digits, so that
// arithmetic on it runs nothing.
func someNumber(typed string) Word { return Word{Text: typed, Unknown: true} }

func isNumber(w Word) bool {
	if w.Unknown {
		return !w.is(wild)
	}
	return isDigits(strings.TrimPrefix(w.Text, "-"))
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// arithmetic judges expressions. Bash evaluates the text of every operand as
// one more expression, and runs what it finds in a subscript: with x set to
// 'a[$(rm y)]', $((x)) removes y. So each operand has to be a number.
func (s *splitter) arithmetic(exprs ...syntax.ArithmExpr) {
	for _, expr := range exprs {
		before := s.state
		for todo := []syntax.ArithmExpr{expr}; len(todo) > 0; {
			next := todo[len(todo)-1]
			todo = s.step(next, todo[:len(todo)-1])
		}
		if top, ok := expr.(*syntax.BinaryArithm); ok && top.Op == syntax.Assgn {
			if name, ok := top.X.(*syntax.Word); ok { // this one assignment is sure to happen
				before.set(name.Lit(), someNumber("$"+name.Lit()))
			}
		}
		s.state = s.merge(before)
	}
}

// step judges one node, and adds the nodes below it to todo.
func (s *splitter) step(expr syntax.ArithmExpr, todo []syntax.ArithmExpr) []syntax.ArithmExpr {
	switch expr := expr.(type) {
	case nil:
	case *syntax.Word:
		s.number(s.operand(expr))
	case *syntax.ParenArithm:
		return append(todo, expr.X)
	case *syntax.UnaryArithm:
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			s.count(expr.X, true)
			return todo
		}
		return append(todo, expr.X)
	case *syntax.BinaryArithm:
		if op := expr.Op.String(); !strings.HasSuffix(op, "=") || hasWord("== != <= >=", op) {
			return append(todo, expr.Y, expr.X)
		}
		s.nested(func() { s.arithmetic(expr.Y) })
		s.count(expr.X, expr.Op != syntax.Assgn)
	default:
		s.doubt("gate does not know this arithmetic")
	}
	return todo
}

// count judges an assignment inside arithmetic.
func (s *splitter) count(target syntax.ArithmExpr, reads bool) {
	word, ok := target.(*syntax.Word)
	if !ok || !syntax.ValidName(word.Lit()) {
		s.doubt("arithmetic assigns to something other than a plain variable")
		s.nested(func() { s.arithmetic(target) })
		return
	}
	if reads {
		s.number(Word{Text: word.Lit()})
	}
	s.bind(word.Lit(), someNumber("$"+word.Lit()))
}

func (s *splitter) number(w Word) {
	if !w.Unknown && syntax.ValidName(w.Text) {
		w = s.lookup(w.Text, "$"+w.Text)
	}
	// A number glued to letters could name a variable.
	glued := w.Unknown && !strings.HasPrefix(w.Text, "$")
	constant := !w.Unknown && (w.Text == "" || isDigits(w.Text[:1]) && strings.Trim(w.Text, "0123456789abcdefABCDEFxX#") == "")
	if glued || !constant && !isNumber(w) {
		s.doubt("arithmetic on " + brief(w.Text) + ", which may not be a number, can run code")
	}
}

// condition judges what stands between [[ and ]].
func (s *splitter) condition(expr syntax.TestExpr) {
	for todo := []syntax.TestExpr{expr}; len(todo) > 0; {
		expr, todo = todo[len(todo)-1], todo[:len(todo)-1]
		switch expr := expr.(type) {
		case *syntax.Word:
			s.tested(expr)
		case *syntax.ParenTest:
			todo = append(todo, expr.X)
		case *syntax.UnaryTest:
			if word, ok := expr.X.(*syntax.Word); ok {
				s.unaryTest(expr.Op.String(), s.tested(word))
			} else {
				todo = append(todo, expr.X)
			}
		case *syntax.BinaryTest:
			if !hasWord("-eq -ne -lt -le -gt -ge", expr.Op.String()) {
				todo = append(todo, expr.Y, expr.X)
				continue
			}
			for _, side := range [...]syntax.TestExpr{expr.X, expr.Y} {
				if word, ok := side.(*syntax.Word); ok {
					s.number(s.tested(word))
				} else {
					todo = append(todo, side)
				}
			}
		}
	}
}

// tested expands a word that && or || may skip.
func (s *splitter) tested(word *syntax.Word) Word {
	before := s.state
	value := s.value(word)
	s.state = s.merge(before)
	return value
}

// unaryTest judges one operator of test or [[ with its operand.
func (s *splitter) unaryTest(op string, operand Word) {
	switch {
	case op == "-v" || op == "-R":
		if operand.Unknown || strings.Contains(operand.Text, "[") {
			s.doubt("a test for the variable " + brief(operand.Text) + " can run code in its subscript")
		}
	case op == "-t": // zsh evaluates it
		s.number(operand)
	case hasWord("-b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S", op):
		s.touch(Read, operand, false)
	}
}
