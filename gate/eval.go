package gate

import (
	"slices"
	"strings"

	"gate/gate/shell"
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
		return truthOf(c.inText(pt, wide != c.not) != c.not)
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
