package gate

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"gate/gate/shell"
)

type operator uint8

const (
	opEquals operator = iota
	opHas
	opMatches
	opLess
	opAtMost
	opMore
	opAtLeast
	opUnder
	opMissing
	opOnly
	opRuns
	opTainted
	opDuring
)

func (op operator) compares() bool { return opLess <= op && op <= opAtLeast }

// clause is one condition of a row.
type clause struct {
	op       operator
	not      bool
	field    string // in lower case
	values   []string
	compiled *compiled
}

// compiled is the values of a clause that has its own small language.
type compiled struct {
	regexp   func() *regexp.Regexp // built on first use, since most rows are for other kinds
	commands []shell.Pattern
	times    []span
}

// meaning spells a clause the same way however it was typed.
func (c *clause) meaning() string {
	return fmt.Sprintf("%t %d %q %q", c.not, c.op, c.field, set(c.values))
}

func (c *clause) String() string {
	names := [...]string{"=", "has", "matches", "<", "<=", ">", ">=", "under", "missing", "only", "runs", "tainted", "during"}
	text := c.field + " "
	if c.not {
		text += "not "
	}
	return Brief(strings.TrimSpace(strings.Replace(text+names[c.op], "not =", "!=", 1)+" "+strings.Join(c.values, ", ")), 80)
}

const clauseHint = "a clause is FIELD with =, !=, has, matches, <, <=, >, >=, under, over or missing; or only, runs, tainted or during"

// when reads a cell of clauses joined by "and".
func (r *reader) when(cell string, tier Tier) ([]clause, *slip) {
	if cell == "" {
		return nil, nil
	}
	s := scanner{text: unescaped(cell), strict: tier > Auto, slabs: &r.slabs}
	clauses := slab(&r.clauses, strings.Count(cell, " and ")+1)
	for {
		c, fault := s.clause()
		if fault != nil {
			return nil, fault
		}
		clauses = append(clauses, c)
		if s.done() {
			return clauses, nil
		}
		if s.symbol(","); !s.keyword("and") {
			return nil, &slip{"cannot read " + quoted(s.text) + " after " + quoted(c.String()), `join clauses with "and"; for "or", use another row`}
		}
	}
}

func (s *scanner) clause() (c clause, fault *slip) {
	typed := s.text
	for s.unwrap(); s.keyword("not"); s.unwrap() {
		c.not = !c.not
	}
	name := s.name()
	s.unwrap()
	for s.keyword("not") {
		c.not = !c.not
	}
	before := s.text
	op, found := s.symbolOperator(&c)
	if !found {
		if op, found = standalone(name); found {
			name = ""
		} else if op, found = s.wordOperator(); !found {
			return c, unknownClause(typed, before)
		}
	}
	if c.op, c.field = op, name; op < opOnly && !fieldName(name) {
		return c, &slip{quoted(typed) + " does not start with the name of a field", "write a dotted path such as amount or item.price"}
	}
	if fault = s.operand(&c); fault == nil && c.field == "tainted" && c.op == opEquals && len(c.values) == 1 {
		// This asks about the session. A field of that name would be the agent's own word.
		if tainted, fault := readYes(c.values[0]); fault == nil {
			return clause{op: opTainted, not: c.not == tainted}, nil
		}
	}
	return c, fault
}

func unknownClause(typed, rest string) *slip {
	hint := clauseHint
	first, _, _ := strings.Cut(fold(strings.TrimSpace(typed)), " ")
	second, _, _ := strings.Cut(fold(strings.TrimSpace(rest)), " ")
	if near, ok := Nearest(second, "has", "matches", "under", "over", "missing"); ok {
		hint = "did you mean " + near + "?"
	} else if near, ok := Nearest(first, "only", "runs", "tainted", "during"); ok {
		hint = "did you mean " + near + "?"
	}
	return &slip{"unknown clause " + quoted(strings.TrimSpace(typed)), hint}
}

func standalone(word string) (operator, bool) {
	switch word {
	case "only":
		return opOnly, true
	case "runs":
		return opRuns, true
	case "tainted":
		return opTainted, true
	case "during":
		return opDuring, true
	}
	return 0, false
}

func (s *scanner) symbolOperator(c *clause) (operator, bool) {
	switch {
	case s.text == "" || 'a' <= s.text[0] && s.text[0] <= 'z':
	case s.symbol("!=") || s.symbol("≠") || s.symbol("<>"):
		c.not = !c.not
		return opEquals, true
	case s.symbol("<=") || s.symbol("≤") || s.symbol("=<"):
		return opAtMost, true
	case s.symbol(">=") || s.symbol("≥") || s.symbol("=>"):
		return opAtLeast, true
	case s.symbol("<"):
		return opLess, true
	case s.symbol(">"):
		return opMore, true
	case strings.HasPrefix(s.text, "=~"):
	case s.symbol("==") || s.symbol("="):
		return opEquals, true
	}
	return 0, false
}

func (s *scanner) wordOperator() (operator, bool) {
	switch {
	case s.keyword("has"):
		return opHas, true
	case s.keyword("matches"):
		return opMatches, true
	case s.keyword("under"):
		return opUnder, true
	case s.keyword("over"):
		return opMore, true
	case s.keyword("missing"):
		return opMissing, true
	}
	return 0, false
}

// operand reads and checks what follows a clause's operator.
func (s *scanner) operand(c *clause) (fault *slip) {
	if c.op == opUnder && c.field != "path" && s.atNumber() {
		c.op = opLess
	}
	switch {
	case c.op == opMissing || c.op == opTainted:
		return nil
	case c.op.compares():
		text := s.number()
		if _, ok := parseNumber(text); !ok {
			return &slip{quoted(text) + " is not a number", `write it like 20, 19.99 or $1,000.50, and join clauses with "and"`}
		}
		c.values = append(slab(&s.texts, 1), text)
		return nil
	case c.op == opMatches:
		return c.compileRegexp(s.expression())
	}
	typed := s.text
	if c.values, fault = s.values(c); fault != nil {
		return fault
	}
	switch c.op {
	case opHas, opOnly:
		for i, value := range c.values {
			if c.values[i] = fold(value); c.values[i] == "" || c.op == opOnly && !fieldName(strings.ReplaceAll(c.values[i], " ", "")) {
				return &slip{quoted(value) + " is not a phrase or a field", clauseHint}
			}
		}
	case opRuns:
		return s.compileCommands(c)
	case opDuring:
		// Read as "or", "mon-fri, 09:00-17:00" would hold all through each weekday.
		return c.compileTimes(s.broad(c) || strings.Contains(strings.ToLower(typed[:len(typed)-len(s.text)]), " or "))
	default:
		return s.fitToField(c)
	}
	return nil
}

func (c *clause) compileRegexp(source string) *slip {
	if source == "" {
		return &slip{"matches has no expression", "put one in backticks after it"}
	}
	if source[0] == '/' && (strings.HasSuffix(source, "/i") || strings.HasSuffix(source, "/gi")) {
		return &slip{"the slashes in " + quoted(source) + " would be taken to the letter", "leave them out, and start with (?i) to ignore case"}
	}
	if _, err := syntax.Parse(source, syntax.Perl); err != nil {
		return &slip{Brief(err.Error(), 200), "matches takes an RE2 expression in backticks"}
	}
	c.values = []string{source}
	c.compiled = &compiled{regexp: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })}
	return nil
}
