package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// search is a find command: where it starts, and what is known to narrow it.
type search struct {
	roots   []Word
	steps   []step // the expression so far
	size    int    // of all the steps
	name    string // the glob of the first -name
	depth   int
	follows bool
	cleared bool // the budget is spent, and every root counts as deleted
}

// find judges find, whose expression is not made of options.
func (c *call) find() {
	c.needKnown(c.words)
	f, words := search{depth: maxDepth(c.words)}, c.words
	f.follows = slices.ContainsFunc(words, func(w Word) bool { return w.Text == "-follow" })
	for len(words) > 0 && c.program.listed("leading", words[0].Text) {
		f.follows = f.follows || words[0].Text == "-L"
		words = words[1:]
	}
	for len(words) > 0 && !isOption(words[0].Text) && !hasWord("( !", words[0].Text) {
		f.roots, words = append(f.roots, words[0]), words[1:]
	}
	if f.roots == nil {
		f.roots = []Word{{Text: "."}}
	}
	c.arguments = &arguments{}
	for len(words) > 0 {
		rest := c.primary(&f, words)
		f.take(words[:len(words)-len(rest)])
		words = rest
	}
	for _, root := range f.roots {
		if c.touch(Read, root, f.depth < 0 || f.depth > 1); f.follows {
			c.followLinks(root)
		}
	}
}

// primary judges the first test or action in words, and returns what follows it.
func (c *call) primary(f *search, words []Word) []Word {
	name := words[0].Text
	o, known := c.program.option(name)
	switch {
	case name == ",": // the data cannot spell it
		return words[1:]
	case !known && c.program.listed("valued", name):
		o = &option{values: 1}
	case !known:
		c.doubt("gate does not know the option " + brief(name) + " of find")
		return words[1:]
	case o.roles.has(command):
		return c.findExec(f, o, words[1:])
	}
	values := words[1:min(1+o.values, len(words))]
	if o.roles.has(doubtful) {
		c.doubt("find " + name + " can do more than gate can follow")
	}
	if o.roles.has(remove) {
		c.findDelete(f)
	}
	if len(values) > 0 {
		c.effectsOf(o.roles, values[0])
	}
	return words[1+len(values):]
}

func (f *search) take(primary []Word) {
	s := step{name: primary[0].Text}
	if len(primary) > 1 {
		s.value = primary[1].Text
	}
	if s.name == "-name" && f.name == "" {
		f.name = s.value
	}
	f.steps, f.size = append(f.steps, s), f.size+1+len(s.value)
}

// maxDepth reads -maxdepth, which holds for the whole search wherever it stands.
// It returns -1 unless that surely is the first thing after the roots.
func maxDepth(words []Word) int {
	i := slices.IndexFunc(words, func(w Word) bool { return isOption(w.Text) })
	if i < 0 || i+1 == len(words) || words[i].Text != "-maxdepth" || slices.ContainsFunc(words[i+1:], func(w Word) bool { return w.Text == "-maxdepth" }) {
		return -1
	}
	if n, err := strconv.Atoi(words[i+1].Text); err == nil {
		return n
	}
	return -1
}

// admits reports whether the expression so far may let a file below root through.
func (c *call) admits(f *search, root Word, name string, entry Entry) bool {
	if strings.HasSuffix(root.Text, "/") {
		name = ""
	}
	return c.spend(f.size) && reaches(f.steps, candidate{entry, name})
}

// found returns at least all that the tests so far let through.
func (c *call) found(f *search) (words []Word) {
	for _, root := range f.roots {
		if !c.spend(len(root.Text)) {
			break
		}
		for _, dir := range c.dirs {
			// It may be a link, or not be there yet.
			if c.admits(f, root, root.Text, Entry{Name: path.Base(root.Text), Dir: c.look(absolute(dir, root.Text)).Dir, Link: true}) {
				words = append(words, root)
			}
			c.walk(dir, root.Text, f.depth, func(name string, entry Entry) {
				if c.admits(f, root, name, entry) {
					words = append(words, root.with(name))
				}
			})
		}
	}
	if len(words) == 0 || c.left < 0 || f.follows || c.remote {
		// The command is judged even if it would run on nothing.
		words = append(words, Word{Text: c.sample(f), Unknown: f.follows || c.left < 0 || c.remote})
	}
	return words
}

// sample stands for the files that gate has not listed.
func (c *call) sample(f *search) string {
	root, name := f.roots[0].Text, f.name
	afforded := c.spend(f.size + len(root))
	switch {
	case !afforded && len(root)+len(name) > wordCost:
		return "{}"
	case name == "" || afforded && !reaches(f.steps, candidate{Entry: Entry{Name: name}}):
		name = "{}"
	}
	return strings.TrimSuffix(root, "/") + "/" + name
}

func (c *call) findDelete(f *search) {
	const anyName = "\x01"
	if f.cleared {
		return
	}
	f.cleared = c.left < 0
	for _, root := range f.roots {
		if c.admits(f, root, root.Text+"/"+anyName, Entry{Name: anyName, Link: true}) || c.left < 0 {
			c.touch(Delete, root, true)
		}
	}
	found := c.found(f)
	c.needKnown(found)
	for _, w := range found {
		c.touch(Delete, w, false)
	}
}

// findExec judges the command of -exec and its kin, with {} as the files found.
func (c *call) findExec(f *search, o *option, words []Word) []Word {
	end := 0
	for end < len(words) && words[end].Text != ";" && (words[end].Text != "+" || end == 0 || words[end-1].Text != "{}") {
		end++
	}
	template, rest := words[:end], words[min(end+1, len(words)):]
	if len(template) == 0 {
		return rest
	}
	found := []Word{{}}
	c.stdin.given = false
	if o.roles.has(chdir) { // it runs in each directory that it finds
		defer func(was bool) { c.lost = was }(c.lost)
		c.lost, found = true, []Word{unknownWord(c.sample(f))}
	} else if slices.ContainsFunc(template, func(w Word) bool { return strings.Contains(w.Text, "{}") }) {
		found = c.found(f)
	}
	if end < len(words) && words[end].Text == "+" {
		c.wrapped(append(slices.Clone(template[:end-1]), found...))
		return rest
	}
	for _, file := range found {
		filled := slices.Clone(template)
		for i, w := range filled {
			if strings.Contains(w.Text, "{}") && c.spend(len(w.Text)*len(file.Text)) {
				filled[i] = Word{Text: strings.ReplaceAll(w.Text, "{}", file.Text), Unknown: w.Unknown || file.Unknown, form: variable | (w.form|file.form)&wild}
			}
		}
		if c.wrapped(filled); !c.spend(len(filled) * wordCost) {
			break
		}
	}
	return rest
}
