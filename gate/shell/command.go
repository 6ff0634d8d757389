package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one program being judged.
type call struct {
	*splitter
	*arguments
	program *program
	words   []Word // after the program's name
	part    int    // its Run part
	foreign bool   // it only shares its name with the entry
}

func (s *splitter) simple(cmd *syntax.CallExpr) outcome {
	words := s.fields(cmd.Args)
	if len(cmd.Args) == 0 {
		s.parts = append(s.parts, Part{Words: s.assignAll(cmd.Assigns), Dir: s.dir(), Free: true})
		return s.either()
	}
	for _, assign := range cmd.Assigns {
		if assign.Name.Value == "IFS" && assign.Index == nil && len(words) > 0 && words[0].Text == "read" {
			s.value(assign.Value)
			continue
		}
		s.assign(assign)
		s.forget(assign.Name.Value)
	}
	switch {
	case len(words) == 0:
		return s.either()
	case s.functions[words[0].Text] != nil:
		return s.invoke(words)
	}
	return s.run(words)
}

// programName returns the last element of a program's path, and whether that
// surely is the well-known program of that name.
func programName(typed string) (name string, trusted bool) {
	dir, name := path.Split(typed)
	return name, dir == "" || hasWord("/bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /usr/local/sbin/ /opt/homebrew/bin/", dir)
}

// run judges a program and its arguments.
func (s *splitter) run(words []Word) outcome {
	c := call{splitter: s, words: words[1:], part: len(s.parts)}
	s.parts = append(s.parts, Part{Words: words, Dir: s.dir(), home: s.env.Home})
	if words[0].Unknown || words[0].is(variable|globbed|resplit) {
		c.doubt("the program " + brief(words[0].Text) + " is known only at run time")
	}
	name, trusted := programName(words[0].Text)
	if !trusted {
		s.touch(Read, words[0], false)
		c.unmask(words)
	}
	// macOS finds RM as rm. A builtin that is named by a path is another program.
	c.program = lookupProgram(strings.ToLower(name))
	c.foreign = !trusted || name != strings.ToLower(name) || name != words[0].Text && c.program != nil && c.program.traits.has(inShell)
	if c.program == nil || c.foreign {
		c.unmodelled(c.words)
	}
	if c.program == nil {
		return s.either()
	}
	if c.program.traits.has(inShell) && !c.foreign {
		return c.builtin()
	}
	switch {
	case c.program.kind == "test":
		c.test()
	case c.program.kind == "printf":
		c.printf()
	case c.program.kind == "find":
		c.find()
	case !c.program.traits.has(inShell):
		s.isolated(c.judge)
	}
	return s.either()
}

// unmask judges a program that is reached through a link under its real name too.
func (c *call) unmask(words []Word) {
	for _, place := range c.places(words[0].Text) {
		for _, name := range append(c.origins(place, true), c.look(place).Real) {
			if base := path.Base(name); name != "" && base != path.Base(place) && c.spend(len(words)*wordCost) {
				from := len(c.parts)
				c.nested(func() { c.isolated(func() { c.run(append([]Word{{Text: base}}, words[1:]...)) }) })
				excuse(c.parts[from:min(from+1, len(c.parts))])
			}
		}
	}
}

// excuse lets parts pass without rows of their own.
func excuse(parts []Part) {
	for i := range parts {
		parts[i].Free = true
	}
}

// doubt puts a reason on the command's own part, where there is room.
func (c *call) doubt(reason string) {
	if part := &c.parts[c.part]; part.Doubt == "" {
		part.Doubt = reason
	}
}

// unmodelled judges words about which nothing is known but that they may name files.
func (c *call) unmodelled(words []Word) {
	c.needKnown(words)
	deep := slices.ContainsFunc(words, func(w Word) bool { return hasWord("-r -R --recursive", w.Text) })
	for _, w := range words {
		c.guess(w, deep)
	}
}

func (c *call) needKnown(words []Word) {
	if i := slices.IndexFunc(words, func(w Word) bool { return w.Unknown || w.is(resplit) }); i >= 0 {
		c.doubt("the argument " + brief(words[i].Text) + " is known only at run time")
	}
	// A shell may match fewer names than gate does, and so read the words after them in another way.
	if i := slices.IndexFunc(words, func(w Word) bool { return w.is(globbed) && isOption(w.Text) }); i >= 0 {
		c.doubt("a glob matches " + brief(words[i].Text) + ", which reads as an option")
	}
}

// judge applies the program's entry to its words.
func (c *call) judge() {
	c.arguments = c.program.scan(c.words)
	from := len(c.parts)
	if c.roles.has(free) && !c.foreign {
		c.parts[c.part].Free = true
	}
	if names := c.program.lists["synonym"]; names != nil {
		c.rename(names)
	}
	c.vet()
	if c.effectsOfWords(); c.roles.has(quiet) {
		excuse(c.parts[from:])
	}
	if c.sub != nil {
		c.program, c.words = c.sub, c.rest
		c.judge()
	} else {
		c.runRest()
	}
}

// rename records the command's synonym. Options before the subcommand go last,
// where none can take a word for its value.
func (c *call) rename(names []string) {
	part := &c.parts[c.part]
	for _, name := range names {
		part.synonym = append(part.synonym, Word{Text: name})
	}
	part.synonym = append(part.synonym, c.words...)
	for _, w := range part.Words[:len(part.Words)-len(c.words)] {
		if isOption(w.Text) {
			part.synonym = append(part.synonym, w)
		}
	}
}

// vet doubts the words that the entry cannot vouch for.
func (c *call) vet() {
	name := c.program.name
	if !c.roles.has(inert) {
		c.needKnown(c.words[:len(c.words)-len(c.rest)])
	}
	for _, w := range c.strange {
		if !c.roles.has(loose) && !c.foreign && !hasWord("--help --version", w.Text) {
			c.doubt("gate does not know the option " + brief(w.Text) + " of " + name)
		}
		if !c.roles.has(inert) {
			c.guess(w, false)
		}
	}
	if c.program.traits.has(doubtful) {
		c.doubt(name + " can do more than gate can follow")
	}
	for _, u := range c.uses {
		if u.roles.has(doubtful) {
			c.doubt(name + " " + u.name + " can do more than gate can follow")
		}
	}
	for _, check := range c.program.checks {
		for _, w := range c.subjects(check.subject) {
			if matchesAny(check.globs, strings.ToLower(w.Text)) != check.unless {
				c.doubt(name + " can do more than gate can follow with " + brief(w.Text))
			}
		}
	}
}

// subjects returns the words that a check is about.
func (c *call) subjects(subject string) (words []Word) {
	switch subject {
	case "operand":
		return c.operands
	case "first":
		return c.operands[:min(1, len(c.operands))]
	}
	for _, u := range c.uses {
		if slices.Contains(strings.Split(u.group, ","), subject) {
			words = append(words, u.value)
		}
	}
	return words
}
