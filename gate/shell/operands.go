package shell

import (
	"path"
	"slices"
	"strings"
)

// effectsOfWords turns the options and operands of a call into parts.
func (c *call) effectsOfWords() {
	if c.program.kind == "sed" {
		c.bsdSuffix()
	}
	if c.program.kind == "git clean" && len(c.operands) == 0 {
		c.operands = []Word{{Text: "."}}
	}
	c.optionsFirst()
	searches := c.roles.has(here) && !c.searchesInput()
	operands := make([]use, 0, len(c.operands)+2)
	for i, w := range c.operands {
		role := c.operandRole(i)
		searches = searches && !role.has(read|revision)
		if c.roles.has(edits) && role.has(read|guessed|source) {
			role = role&^source | write
			c.backup(w)
		}
		operands = append(operands, use{option: &option{roles: role}, value: w})
	}
	if searches {
		operands = append(operands, use{option: &option{roles: read | c.roles&(recursive|follows)}, value: Word{Text: "."}})
	}
	c.uses = append(c.uses, operands...)
	c.effectsOf(c.program.traits&(changes|clears), Word{})
	for _, u := range c.uses {
		c.effectsOf(u.roles, u.value)
	}
	c.checkFeed()
	c.copies()
	c.requests()
	c.sed(c.values(sedScript))
}

// optionsFirst judges the options that bear on how the operands are read.
func (c *call) optionsFirst() {
	for _, u := range c.uses {
		if u.late && c.roles.has(ordered) {
			if u.roles.has(first) {
				c.doubt("versions of " + c.program.name + " differ on " + u.name + " after an operand")
			}
			if u.values > 0 && c.isFile(u.value) {
				c.touch(Read, u.value, false)
			}
		}
		if before := c.state; u.roles.has(chdir) && (len(c.dirs[0]) <= wordCost || c.spend(len(c.dirs[0]))) {
			if c.changeDir(u.value, true); u.roles.has(also) {
				c.state = before.merge(c.state)
			}
		}
	}
}

// operandRole says what an operand is, given the options.
func (c *call) operandRole(i int) roles {
	role := c.operandRoles(c.program, i) | c.roles&(recursive|follows)
	if c.roles.has(noSave) {
		role &^= changes | remove
	}
	// Were git restore . to reach the hook settings, no owner could allow it. It is left to its row, as git reset is.
	if traits := c.program.traits; traits.has(quiet) && traits.has(recursive) && c.dir() == c.env.Dir && path.Clean(c.operands[i].Text) == "." {
		role &^= recursive
	}
	return role
}

// searchesInput reports whether a program such as rg reads a pipe, and so not
// the directory.
func (c *call) searchesInput() bool {
	return c.program.traits.has(stdio) && c.stdin.piped && len(c.values(here)) == 0
}

func (c *call) effectsOf(role roles, w Word) {
	deep := role.has(recursive | follows)
	if role.has(output) && c.roles.has(saves) && !c.roles.has(noSave) {
		role |= write
	}
	if role.has(read|write|remove) && w.Text != "-" {
		c.touch(Read, w, deep)
	}
	if role.has(read|source) && role.has(follows) {
		c.followLinks(w)
	}
	if role.has(write) && (w.Text != "-" || !role.has(stdio)) {
		c.touch(Write, w, deep)
	}
	if role.has(remove) {
		c.touch(Delete, w, deep)
		for dir := path.Dir(w.Text); c.roles.has(parents) && dir != "." && dir != "/" && c.spend(len(dir)); dir = path.Dir(dir) {
			c.touch(Delete, w.with(dir), false)
		}
	}
	if role.has(sedScript|awkScript) && w.is(globbed) {
		c.doubt("a glob picks the script " + brief(w.Text))
	}
	if role.has(guessed) {
		c.guess(w, deep)
	}
	if role.has(revision) {
		c.revision(w, deep)
	}
	if role.has(changes) && (!c.roles.has(away) || c.isAway()) {
		c.change()
	}
	if role.has(varName) {
		c.bindWord(w)
	}
	if role.has(assigns) {
		c.checkName(w.Text)
	}
	if role.has(clears) {
		c.forget("HOME")
	}
	if role.has(line) && w.Text != "" {
		c.child(w, nil)
	}
	if role.has(awkScript) {
		if reason := awkRisk(w.Text); reason != "" {
			c.doubt("the awk program " + reason)
		}
	}
}

// change writes the program's own records, and any file given in their place.
func (c *call) change() {
	if c.spend(len(c.uses)) {
		for _, named := range c.values(output) {
			c.touch(Write, named, false)
		}
	}
	c.touchAs(Part{Op: Write, Free: true}, Word{Text: c.program.lists["changes"][0]})
}

// isAway reports whether the command may run neither below nor above the
// directory where the line started.
func (c *call) isAway() bool {
	if c.dir() == c.env.Dir {
		return false
	}
	start := c.look(c.env.Dir).Real
	return slices.ContainsFunc(c.dirs, func(dir string) bool {
		real := c.look(dir).Real
		return real == "" || real != start && !isBelow(real, start) && !isBelow(start, real)
	})
}

// revision reads what git takes as a path, a pathspec or REV:path.
func (c *call) revision(w Word, deep bool) {
	name := w.Text
	if name == "-" || strings.HasPrefix(strings.TrimPrefix(name, ":"), "!") || strings.HasPrefix(name, ":^") || strings.HasPrefix(name, ":(exclude)") {
		return
	}
	if magic, rest, ok := strings.Cut(name, ")"); ok && strings.HasPrefix(magic, ":(") {
		name = rest
	}
	c.touch(Read, w.with(name), deep)
	if i := strings.LastIndex(name, ":"); i >= 0 {
		name = strings.TrimPrefix(name[i+1:], "/")
		c.touch(Read, w.with(name), deep)
	}
	if !w.Unknown && isGlob(name) { // git expands these itself
		for _, match := range c.glob(name) {
			c.touch(Read, match, deep)
		}
	}
}

// followLinks reads what the links below w lead to.
func (c *call) followLinks(w Word) {
	todo, seen := c.places(w.Text), map[string]bool{}
	for len(todo) > 0 {
		dir := c.look(todo[0])
		todo = todo[1:]
		if !dir.Dir || seen[dir.Real] {
			continue
		}
		seen[dir.Real] = true
		c.walk("/", dir.Real, -1, func(name string, entry Entry) {
			if entry.Link {
				c.touch(Read, Word{Text: name}, true)
				todo = append(todo, name)
			}
		})
	}
}

// changeDir moves to where w leads. A shell's cd drops ".." with the name before
// it, unless that leads nowhere; other programs leave it to the kernel.
func (s *splitter) changeDir(w Word, physical bool) {
	s.touch(Read, w, false)
	var dirs []string
	for _, place := range s.places(w.Text) {
		if len(place) > maxPath || len(place) > wordCost && !s.spend(len(place)) {
			s.lost = true
			return
		}
		clean := path.Clean(place)
		dirs = append(dirs, clean)
		if physical || strings.Contains(w.Text, "..") {
			if real := s.look(place).Real; physical && real != "" && len(s.origins(place, false)) == 0 {
				dirs[len(dirs)-1] = real
			} else if real != s.look(clean).Real || len(s.origins(place, false)) > 0 {
				dirs = append(dirs, place)
			}
		}
	}
	dirs, complete := union(nil, dirs)
	s.dirs, s.lost = dirs, w.Unknown || !complete || s.lost && !strings.HasPrefix(w.Text, "/")
}
