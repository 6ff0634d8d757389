package shell

import (
	"path"
	"strings"
)

// copies judges cp, mv, ln and their kin: each source is read, and lands on the
// target, or inside it if that is a directory.
func (c *call) copies() {
	sources, targets := c.values(source), c.values(target|into)
	if !c.roles.has(into) && len(sources) == 0 && c.roles.has(links) { // ln with one operand
		sources, targets = targets, []Word{{Text: "./"}}
	}
	for _, to := range targets {
		if !c.isRemote(to) {
			c.touch(Read, to, false)
		}
		if len(sources) == 0 {
			c.touch(Write, to, false)
		}
		for _, from := range sources {
			if !c.spend(wordCost + len(from.Text) + len(to.Text)) {
				c.touch(Write, to, true)
				return
			}
			c.copyOne(from, to, len(sources) > 1 || c.roles.has(into) || strings.HasSuffix(to.Text, "/"))
		}
	}
}

func (c *call) copyOne(from, to Word, inside bool) {
	deep := c.roles.has(recursive|follows|moves|links) && !c.isFile(from)
	if !c.isRemote(from) {
		c.touch(Read, from, deep)
	}
	if c.roles.has(moves) {
		// Renaming is editing, so it needs a row for writing, not for deleting.
		c.touch(Write, from, deep)
		c.touchAs(Part{Op: Delete, Recursive: deep, Free: true}, from)
	}
	if c.roles.has(links) && !c.roles.has(symbolic) { // no later check can tell where a hard link leads
		c.touch(Write, from, deep)
	}
	if c.isRemote(to) {
		host, _, _ := strings.Cut(to.Text, ":")
		c.add(Part{Op: Send, URL: "ssh://" + host})
		return
	}
	name := path.Base(from.Text)
	if c.roles.has(parents) {
		name = strings.TrimPrefix(from.Text, "/")
	}
	for _, place := range c.places(to.Text) {
		file, within := c.look(place), absolute(place, name)
		switch {
		case c.roles.has(exactly):
			c.land(from, place, Part{Recursive: deep})
			if file.Dir { // ln -n replaces a link, but enters a real directory
				c.land(from, within, Part{Recursive: deep, Free: true})
			}
		case inside || file.Dir:
			c.land(from, within, Part{Recursive: deep})
			if strings.HasSuffix(from.Text, "/") && !c.roles.has(moves|links) { // BSD cp and rsync copy the contents
				c.land(from, place, Part{Recursive: deep, Free: true})
			}
		default:
			if !file.Exists && c.exists(place) { // the line itself may have made it a directory
				c.land(from, within, Part{Recursive: deep, Free: true})
			}
			c.land(from, place, Part{Recursive: deep})
		}
	}
}

// land writes one copy, and remembers where it came from.
func (c *call) land(from Word, place string, part Part) {
	if c.roles.has(moves|links) && strings.HasPrefix(place, "/dev/") {
		c.doubt(c.program.name + " would replace " + brief(place))
	}
	part.Op = Write
	c.touchAs(part, Word{Text: place})
	origins := c.places(from.Text)
	if part.Recursive && !c.roles.has(moves|links) {
		for _, origin := range origins {
			c.writeThroughLinks(origin, place)
		}
	}
	if c.roles.has(symbolic) { // a symbolic link is read from where it lies
		origins = append(origins, absolute(path.Dir(place), from.Text))
		c.touch(Read, from.with(origins[len(origins)-1]), part.Recursive)
	}
	for _, origin := range origins {
		c.remember(made{path: place, origin: strings.TrimSuffix(origin, "/"), link: c.roles.has(links)})
	}
}

// writeThroughLinks writes the links below to that have a namesake below from,
// since a copy goes through a link that it finds in its place.
func (c *call) writeThroughLinks(from, to string) {
	found := map[string]Entry{}
	for _, entry := range c.entries(to) {
		if entry.Dir || entry.Link {
			found[entry.Name] = entry
		}
	}
	if len(found) == 0 {
		return
	}
	for _, entry := range c.entries(from) {
		old, name := found[entry.Name], absolute(to, entry.Name)
		if old.Link {
			c.touch(Write, Word{Text: name}, false)
		}
		if old.Name != "" && (entry.Dir || entry.Link) && c.spend(len(name)) {
			c.writeThroughLinks(absolute(from, entry.Name), name)
		}
	}
}

// isFile reports whether w is sure to be a plain file.
func (c *call) isFile(w Word) bool {
	for _, place := range c.places(w.Text) {
		if file := c.look(place); !file.Exists || file.Dir {
			return false
		}
	}
	return true
}

// isRemote reports whether w is the host:path of scp or rsync.
func (c *call) isRemote(w Word) bool {
	host, _, ok := strings.Cut(w.Text, ":")
	return ok && c.roles.has(elsewhere) && !strings.Contains(host, "/")
}
