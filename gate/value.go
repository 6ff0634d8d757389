package gate

import (
	"slices"
	"strings"
	"unicode"
)

// A value that is taken to the letter, though its author meant something else,
// fits nothing and so drops its row. This file reads such values as they were
// meant, or reports them.

// ordinary reports whether a bare value has none of the marks that call for a second look.
func ordinary(value string) bool {
	spaced, pathLike := false, false
	for i := range len(value) {
		switch c := value[i]; {
		case c == ' ':
			spaced = true
		case c == '/' || c == '*':
			pathLike = true
		case c > 'z' || c == '!' || c == '(' || c == '[' || c == '\\' || ';' <= c && c <= '>':
			return false
		}
	}
	return (!spaced || !pathLike) && !strings.HasPrefix(value, "**")
}

// bareValue adds a value that was typed without quotes.
func (s *scanner) bareValue(c *clause, values []string, value string) ([]string, *slip) {
	if c.op == opHas {
		value = unstarred(value)
	}
	if ordinary(value) && !readsAsClause(value, c, values) {
		return append(values, value), nil
	}
	if inside, bold := unbold(value); bold {
		if s.broad(c) && c.op == opEquals {
			values = append(values, value) // it may be a glob after all
		}
		value = inside
	}
	value = unlinked(value)
	if fault := s.misread(c, value, values); fault != nil {
		return nil, fault
	}
	if c.onPaths() {
		value = strings.ReplaceAll(value, `\ `, " ")
	}
	if before, _, found := strings.Cut(value, " ("); found && strings.HasSuffix(value, ")") && s.broad(c) {
		values = append(values, before) // the brackets may hold a remark
	}
	return append(values, value), nil
}

// broad reports whether more values make c's row stricter. Where a value could
// mean two things, such a clause takes both.
func (s *scanner) broad(c *clause) bool { return s.strict != c.not }

func (c *clause) onPaths() bool { return c.field == "path" && !c.op.compares() || c.op == opUnder }

// unstarred returns a phrase without the stars of emphasis, or of a glob, at its ends.
func unstarred(phrase string) string {
	if rest := strings.TrimLeft(phrase, "*"); strings.IndexFunc(strings.TrimLeft(rest, ".@"), alphanumeric) == 0 {
		phrase = rest
	}
	if rest := strings.TrimRight(phrase, "*"); strings.TrimRightFunc(strings.TrimRight(rest, "-_"), alphanumeric) != strings.TrimRight(rest, "-_") {
		phrase = rest
	}
	return phrase
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// unbold tells **USD** from the glob **/tmp/**.
func unbold(value string) (inside string, bold bool) {
	inside = strings.TrimSuffix(strings.TrimPrefix(value, "**"), "**")
	return inside, len(inside) == len(value)-len("****") && strings.ContainsFunc(inside, alphanumeric) && !strings.HasSuffix(inside, "/")
}

// unlinked returns the text of an address that an editor has made a link of.
func unlinked(value string) string {
	if text, _, ok := strings.Cut(value, "]("); ok && len(text) > 1 && value[0] == '[' && strings.HasSuffix(value, ")") {
		return text[1:]
	}
	if strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") && (strings.Contains(value, "@") || strings.Contains(value, "://")) {
		return value[1 : len(value)-1]
	}
	return value
}

// misread reports a bare value that is not one value.
func (s *scanner) misread(c *clause, value string, earlier []string) *slip {
	holds := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(value, mark) })
	}
	switch {
	case readsAsClause(value, c, earlier) || len(earlier) > 0 && c.op != opRuns && holds("<", ">", "≤", "≥") && isComparison(value):
		return moreThanValue(value)
	case holds("，", "、", "；") || strings.Index(value, "; ") > 0 && !holds("; charset=") || c.op != opRuns && holds(" / ") && !holds(" / -", " (") ||
		c.onPaths() && (holds(" ~/", " /", " ./", ";") || twoGlobs(value)) ||
		c.op == opEquals && c.field != "command" && holds("|") || c.op == opRuns && slashedCommands(value):
		return &slip{quoted(value) + " reads like a list", "put commas between values, or quotes around one"}
	case c.op == opEquals && (value[0] == '=' || value[0] == '!' || isComparison("n "+value) && holds("<", ">")):
		return &slip{quoted(value) + " starts like an operator", "write one of =, !=, <, <=, > and >=, or put the value in quotes"}
	case c.onPaths() && holds("/. "):
		return &slip{quoted(value) + " has a space after a dot", "take the space out, or put the path in quotes"}
	}
	for _, pair := range [...]string{"()", "[]", "{}"} {
		if strings.Count(value, pair[:1]) > strings.Count(value, pair[1:]) && !strings.HasSuffix(value, pair[:1]) && strings.Contains(s.text[:min(len(s.text), maxName)], pair[1:]) {
			return &slip{"the bracket in " + quoted(value) + " does not make a list", "write each value in full, with commas between, or put quotes around one"}
		}
	}
	return nil
}

// twoGlobs tells "*.pem *.key" from "Screen Shot *.png".
func twoGlobs(value string) bool {
	before, _, found := strings.Cut(value, " *.")
	last := before[strings.LastIndexByte(before, ' ')+1:]
	return found && (!capitalised(last) || strings.ContainsAny(last, ".*"))
}

// slashedCommands tells "rm / dd" from "rm -rf / --force" and "ln -s / root".
func slashedCommands(value string) bool {
	before, after, found := strings.Cut(value, " / ")
	return found && !strings.Contains(before, " -") && strings.IndexFunc(after, unicode.IsLetter) == 0
}

func moreThanValue(value string) *slip {
	return &slip{quoted(value) + " reads like more than a value", `join clauses with "and", use another row for "or", or put the value in quotes`}
}

// isComparison reports whether text is like "amount >5".
func isComparison(text string) bool {
	s := scanner{text: text}
	name := s.name()
	op, found := s.symbolOperator(new(clause))
	_, isNumber := parseNumber(s.text)
	return found && op.compares() && isNumber && fieldName(name)
}

// readsAsClause catches a clause that was joined to a value by anything but "and".
func readsAsClause(value string, c *clause, earlier []string) bool {
	later := len(earlier) > 0
	if !strings.Contains(value, " ") {
		at := strings.IndexAny(value, "=<>")
		return later && (c.op == opEquals && at > 0 && fieldName(value[:at]) && !strings.Contains(earlier[0], "=") || strings.EqualFold(value, "tainted"))
	}
	words, phrase := slices.AppendSeq(make([]string, 0, 8), strings.FieldsSeq(strings.ToLower(value))), c.op == opHas
	if !phrase && (words[0] == "not" || (later || c.op == opRuns) && (words[0] == "runs" || words[0] == "during")) {
		return true
	}
	for i, word := range words[1:] {
		last := i+2 == len(words)
		// In "title = Bob has left" there is no room for both a value and a field before the verb.
		english := i == 0 && !later && c.op == opEquals && !c.onPaths() && !strings.ContainsAny(words[0], "*@.")
		switch word {
		case "=", "==", "!=", "<", "<=", ">", ">=":
			return !last && (!phrase || i > 0 || !allDigits(words[0]))
		case "nad", "adn", "except", "unless": //nolint:misspell // slips for "and"
			return !last
		case "&", "&&", "||":
			if !last && (word != "&" || !inName(value)) && (c.field != "command" || words[i+2] == "runs" || words[i+2] == "during") {
				return true
			}
		case "under", "over":
			if !last && c.op != opRuns && !strings.ContainsAny(words[i+2], "0123456789/~.$") && !usualField(words[i]) {
				continue
			}
			fallthrough
		case "has", "matches", "during", "runs":
			if !last && (!english || word != "has") && (!phrase || later && i == 0 && (words[0] == c.field || usualField(words[0]))) {
				return true
			}
		case "missing", "tainted":
			if last && !phrase && (!english || word != "missing") {
				return true
			}
		case "not":
			if words[i] == "but" {
				return true
			}
		}
	}
	return false
}

// inName tells the & of "Terms & Conditions" and "R & D" from that of "USD & EUR" and "pin & key".
func inName(value string) bool {
	_, after, _ := strings.Cut(value, " & ")
	next, _, _ := strings.Cut(strings.ReplaceAll(after, "/", " "), " ")
	lower := strings.ToLower(next)
	_, opens := standalone(lower)
	return capitalised(next) && (len(next) == 1 || next != strings.ToUpper(next)) && !opens && !usualField(lower)
}

func usualField(name string) bool {
	switch name {
	case "text", "to", "path", "host", "url", "command", "subject", "title", "body", "content", "amount", "cc", "bcc", "from":
		return true
	}
	return false
}

// fitToField rewrites values that could never fit one of the fields that gate reads itself.
func (s *scanner) fitToField(c *clause) *slip {
	for i, value := range c.values {
		var also string
		var fault *slip
		switch {
		case c.onPaths() && c.op != opHas:
			also, fault = meantPath(value, s.broad(c) && c.op == opEquals)
		case c.field == "host" && c.op == opEquals:
			c.values[i], fault = meantHost(value)
		case c.field == "to" && c.op == opEquals:
			c.values[i], also, fault = meantAddress(value, s.broad(c))
		}
		if fault != nil {
			return fault
		} else if also != "" {
			c.values = append(c.values, also)
		}
	}
	return nil
}

func meantPath(value string, broad bool) (also string, fault *slip) {
	switch first, _, nested := strings.Cut(value, "/"); {
	case first == "~" || first == "$HOME" || first == "${HOME}":
	case nested && strings.HasPrefix(first, "~") || strings.HasPrefix(first, "$") && (nested || first == strings.ToUpper(first)):
		return "", &slip{"cannot tell where " + quoted(first) + " is", "start a path with ~ for your home, . for the project, or /"}
	}
	if broad && strings.HasSuffix(value, "/") {
		return value + "*", nil
	} else if strings.Contains(value, "/**/") {
		return strings.ReplaceAll(value, "/**/", "/"), nil
	}
	return "", nil
}

func meantHost(value string) (string, *slip) {
	host := value
	if _, rest, found := strings.Cut(host, "://"); found {
		host = rest
	}
	host = strings.TrimSuffix(strings.TrimSuffix(host, "/*"), "/")
	if strings.ContainsAny(host, "/ ;") || strings.Count(host, ":") == 1 {
		return "", &slip{quoted(value) + " is not a host", "write names such as docs.example, with commas between; for a port or a path, test url"}
	}
	return host, nil
}

func meantAddress(value string, broad bool) (address, also string, fault *slip) {
	address = value
	if name, rest, found := strings.Cut(value, "<"); found && !strings.Contains(name, "@") && strings.HasSuffix(rest, ">") {
		address = strings.TrimSuffix(rest, ">")
	}
	if strings.Contains(address, "@") && strings.ContainsAny(address, " ;") {
		return "", "", &slip{quoted(value) + " is not one address", "write addresses such as *@acme.example, with commas between"}
	}
	// @acme.example may be a handle, or all who are there.
	if domain := strings.TrimPrefix(address, "@"); broad && strings.Contains(domain, ".") && !strings.ContainsAny(domain, "@* ") {
		also = "*@" + domain
	}
	return address, also, nil
}
