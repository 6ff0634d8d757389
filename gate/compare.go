package gate

import (
	"slices"
	"strings"

	"gate/table"
)

// passes tests one value. A broad test also sees through disguises.
func (c *clause) passes(v *value, broad bool) truth {
	switch c.op {
	case opEquals:
		return truthOf(c.equals(v, broad))
	case opHas:
		return truthOf(slices.ContainsFunc(c.values, func(phrase string) bool { return strings.Contains(v.folded(), phrase) }))
	case opMatches:
		re := c.compiled.regexp()
		return truthOf(re.MatchString(v.text) || broad && !table.ASCII(v.text) && (re.MatchString(unmask(v.text)) || re.MatchString(straightQuotes(v.text))))
	}
	n, ok := parseNumber(v.text)
	bound, _ := parseNumber(c.values[0])
	order, comparable := n.compare(bound)
	if !ok || !comparable {
		return unsure
	}
	return truthOf(order < 0 && c.op <= opAtMost || order > 0 && c.op >= opMore || order == 0 && (c.op == opAtMost || c.op == opAtLeast))
}

func (v *value) folded() string {
	if v.fold == "" {
		v.fold = fold(v.text)
	}
	return v.fold
}

// equals reports whether a value fits one of c's globs. A field such as cc may hold several addresses, with names.
func (c *clause) equals(v *value, broad bool) bool {
	fits := func(v *value) bool {
		return slices.ContainsFunc(c.values, func(want string) bool { return v.equals(want, broad) })
	}
	if !holdsAddresses(c.field) || !strings.Contains(v.text, "@") || slices.Contains(c.values, v.text) ||
		!slices.ContainsFunc(c.values, func(want string) bool { return strings.Contains(want, "@") }) {
		return fits(v)
	}
	var f field
	if f.addAddresses(v.text); broad {
		return fits(v) || slices.ContainsFunc(f.values, func(address value) bool { return fits(&address) })
	}
	return !f.unreadable && len(f.values) > 0 && !slices.ContainsFunc(f.values, func(address value) bool { return !fits(&address) })
}

func (v *value) equals(want string, broad bool) bool {
	if v.number || broad {
		if n, ok := parseNumber(want); ok {
			if m, ok := parseNumber(v.text); ok {
				order, comparable := n.compare(m)
				return order == 0 && comparable
			}
		}
	}
	if broad {
		want, text := fold(want), strings.TrimSpace(v.folded())
		return Glob(want, text) || !allDigits(want) && boolean(want) != unsure && boolean(want) == boolean(text)
	}
	text := straightQuotes(v.text) // as the rule's own have been
	return strings.EqualFold(want, text) || strings.Contains(want, "*") && Glob(strings.ToLower(want), strings.ToLower(text))
}

// boolean reads the usual spellings of true and false.
func boolean(word string) truth {
	switch word {
	case "true", "yes", "1":
		return yes
	case "false", "no", "0":
		return no
	}
	return unsure
}

// inText searches all of a payload's text.
func (c *clause) inText(pt *part, broad bool) bool {
	switch {
	case c.op == opHas:
		all := pt.foldedText(broad)
		return slices.ContainsFunc(c.values, func(phrase string) bool { return strings.Contains(all, phrase) })
	case !broad:
		return c.compiled.regexp().MatchString(strings.Join(slices.Collect(pt.payload.texts(false)), "\n"))
	}
	for text := range pt.payload.texts(true) {
		if c.passes(&value{text: text}, true) == yes {
			return true
		}
	}
	return false
}
