package gate

import (
	"slices"
	"strings"

	"gate/gate/shell"
	"gate/table"
)

// truth is ordered so that min is "and" and max is "or".
type truth int8

const (
	no truth = iota
	unsure
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// memo keeps what was read from a part, since many rows may ask for the same.
type memo struct {
	fields []*field
	truths map[reading]truth // of a command line, which each of its parts asks about
}

type reading struct {
	clause *clause
	wide   bool
}

// field reads a name from the part's payload, with what gate knows about it.
func (pt *part) field(name string, wide bool) *field {
	for _, f := range pt.memo.fields {
		if f.name == name && f.wide == wide {
			return f
		}
	}
	var f field
	switch p := pt.payload; {
	case name == "text":
		f = p.allText(wide)
	case name == "to":
		f = p.recipients(wide)
	case name == "host":
		f = hosts(*pt.field("url", wide))
		if wide && len(f.values) == 0 && !f.unreadable {
			f = p.field(name, wide)
		}
	case wide && p.isScalar(0) && (name == "path" && strings.HasPrefix(pt.kind, "file.") || name == "url" && strings.HasPrefix(pt.kind, "web.")):
		// Plain text given to one of these kinds is most likely its subject.
		if f.gaps = strings.TrimSpace(p.scalar(0)) == ""; !f.gaps {
			f.values = []value{{text: strings.TrimSpace(p.scalar(0))}}
		}
	case wide && name == "path" && !p.made && strings.HasPrefix(pt.kind, "file."):
		f = p.paths()
	default:
		f = p.field(name, wide)
	}
	if len(f.values) == 0 && !f.unreadable {
		// A rule may name the payload itself, as an envelope does.
		if inner, found := strings.CutPrefix(name, "payload."); found && wide {
			return pt.field(inner, wide)
		} else if name == "payload" && wide {
			return pt.field("text", wide)
		}
		return &absent
	}
	kept := f
	kept.name, kept.wide = name, wide
	pt.memo.fields = append(pt.memo.fields, &kept)
	return &kept
}

// absent is every field that a payload does not have. It is never changed.
var absent = field{gaps: true, located: true}

// test says whether a clause holds for a part, in one of the two readings.
func (s *Subject) test(c *clause, pt *part, wide bool) truth {
	switch {
	case c.op == opRuns:
		return s.runs(c, pt, wide)
	case pt.line == nil:
		return s.testPayload(c, pt, wide)
	}
	ofCommand := c.field == "command" || c.field == "text"
	switch {
	case pt.kind == KindShell && !ofCommand, wide && c.field == "command" && pt.kind != KindShell:
		return s.testLine(c, pt.line, wide)
	case wide && ofCommand:
		return max(s.testPayload(c, pt, wide), s.testLine(c, pt.line, wide))
	}
	return s.testPayload(c, pt, wide)
}

func (s *Subject) testLine(c *clause, line *part, wide bool) truth {
	t, known := line.memo.truths[reading{c, wide}]
	if !known {
		if line.memo.truths == nil {
			line.memo.truths = map[reading]truth{}
		}
		t = s.testPayload(c, line, wide)
		line.memo.truths[reading{c, wide}] = t
	}
	return t
}

func (s *Subject) runs(c *clause, pt *part, wide bool) truth {
	if pt.source == nil || pt.source.Op != shell.Run || c.not && pt.free {
		return no
	}
	// What a row leaves out is read the other way, so that "not" never loosens it.
	t := no
	for _, command := range c.compiled.commands {
		if wide == c.not {
			t = max(t, truthOf(command.Narrow(*pt.source, s.env())))
		} else if fits, doubt := command.Wide(*pt.source); fits {
			t = yes
		} else if doubt {
			t = max(t, unsure)
		}
	}
	if c.not {
		return yes - t
	}
	return t
}

func (s *Subject) env() shell.Env {
	return shell.Env{Dir: s.place.Root, Home: s.place.Home, Files: s.place.Files}
}

func (s *Subject) testPayload(c *clause, pt *part, wide bool) truth {
	switch {
	case c.op == opOnly:
		return truthOf(pt.payload.only(c.values) != c.not)
	case c.op == opMissing:
		return missing(c, pt, wide)
	case c.field == "text" && (c.op == opHas || c.op == opMatches):
		// The text is one value, and its keys count wherever that is stricter.
		f := pt.field("text", wide != c.not)
		return truthOf(c.inText(f, wide != c.not) != c.not)
	}
	f := pt.field(c.field, wide)
	t := truthOf(!wide)
	count := func(u truth) {
		if c.not {
			u = yes - u
		}
		if wide {
			t = max(t, u)
		} else {
			t = min(t, u)
		}
	}
	if c.onPaths() {
		s.testPaths(c, pt, f, wide, count)
	} else {
		for i := range f.values {
			count(c.passes(&f.values[i], wide != c.not))
		}
	}
	if wide && !c.not && s.namesCaller(c) {
		count(yes)
	}
	switch needsValue := c.not || c.op.compares(); {
	case f.unreadable || f.gaps && needsValue:
		count(unsure)
	case f.gaps:
		count(no)
	}
	return t
}

// namesCaller reports whether a clause such as "agent = cron" fits, if it was meant for the Agent or Domain column.
func (s *Subject) namesCaller(c *clause) bool {
	name := s.agent
	if c.field == "domain" {
		name = s.domain
	} else if c.field != "agent" {
		return false
	}
	return c.op == opEquals && name != "" && slices.ContainsFunc(c.values, func(want string) bool { return Glob(Normal(want), name) })
}

func (s *Subject) testPaths(c *clause, pt *part, f *field, wide bool, count func(truth)) {
	locations := s.place.locations(pt, f)
	if len(locations) == 0 {
		return
	}
	targets, broad := s.targetsOf(c), wide != c.not
	for _, l := range locations {
		forms := l.real
		if wide || c.not {
			forms = l.all
		}
		for _, name := range forms {
			if targets == nil {
				count(c.passes(&value{text: name}, broad))
				continue
			}
			fits := func(name string) bool {
				return slices.ContainsFunc(targets, func(t target) bool {
					return t.holds(name, c.op == opUnder, wide || c.not) || broad && pt.recursive && t.below(name, c.op == opUnder, &s.place)
				})
			}
			count(truthOf(fits(name) || slices.ContainsFunc(respelled(name, broad), fits)))
		}
	}
}

func (s *Subject) targetsOf(c *clause) []target {
	targets, known := s.targets[c]
	if !known && (c.op == opUnder || c.op == opEquals) {
		for _, value := range c.values {
			targets = append(targets, s.place.target(value))
		}
		if s.targets == nil {
			s.targets = map[*clause][]target{}
		}
		s.targets[c] = targets
	}
	return targets
}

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

// inText searches all of a payload's text. A phrase cannot span two strings.
func (c *clause) inText(f *field, broad bool) bool {
	if c.op == opMatches && !broad {
		all := make([]string, len(f.values))
		for i, v := range f.values {
			all[i] = v.text
		}
		return c.compiled.regexp().MatchString(strings.Join(all, "\n"))
	}
	for i := range f.values {
		if c.passes(&f.values[i], broad) == yes {
			return true
		}
	}
	return false
}

func missing(c *clause, pt *part, wide bool) truth {
	f := pt.field(c.field, false)
	some, all := f.gaps, true
	for _, v := range f.values {
		empty := strings.TrimSpace(unmask(v.text)) == ""
		some, all = some || empty, all && empty
	}
	if f.unreadable {
		pt.payload.find(0, c.field, func(at int) { some = some || pt.payload.nodes[at].kind == '{' && !pt.payload.hasChildren(at) })
		all = false
	}
	switch {
	case wide == c.not && c.not:
		return truthOf(!all || len(pt.field(c.field, true).values) > len(f.values))
	case wide == c.not:
		return truthOf(all)
	}
	return truthOf(some != c.not)
}

func (p *payload) hasChildren(at int) bool { return int(p.nodes[at].end) > at+1 }

func (p *payload) only(fields []string) bool {
	for child := range p.children(0) {
		if !slices.Contains(fields, strings.ToLower(p.key(child))) {
			return false
		}
	}
	return p.nodes[0].kind == '{'
}
