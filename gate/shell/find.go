package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// search is a find command: where it starts, and what is known to narrow it.
type search struct {
	roots    []Word
	names    []string // -name globs that all must match
	size     int      // of all the names
	depth    int
	files    bool // -type f
	branches bool // the expression is more than one chain of tests
	follows  bool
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
	for negated := false; len(words) > 0; {
		primary := words[0].Text
		words = c.primary(&f, words, negated)
		negated = primary == "!" || primary == "-not"
	}
	for _, root := range f.roots {
		if c.touch(Read, root, true); f.follows {
			c.followLinks(root)
		}
	}
}

// primary judges the first test or action in words, and returns what follows it.
func (c *call) primary(f *search, words []Word, negated bool) []Word {
	name := words[0].Text
	o, known := c.program.option(name)
	switch {
	case c.program.listed("branching", name):
		f.branches = true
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
		if !negated {
			f.narrow(name, values[0].Text)
		}
	}
	return words[1+len(values):]
}

func (f *search) narrow(test, value string) {
	switch test {
	case "-name":
		f.names, f.size = append(f.names, value), f.size+len(value)
	case "-type":
		f.files = f.files || value == "f"
	}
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

func (f *search) admits(entry Entry) bool {
	return f.branches || (!f.files || !entry.Dir) && !slices.ContainsFunc(f.names, func(glob string) bool {
		ok, err := path.Match(matchSyntax(glob), entry.Name)
		return !ok && err == nil
	})
}

// found returns at least all that the tests so far let through.
func (c *call) found(f *search) (words []Word) {
	for _, root := range f.roots {
		for _, dir := range c.dirs {
			if f.admits(Entry{Name: path.Base(root.Text), Dir: c.look(absolute(dir, root.Text)).Dir}) {
				words = append(words, root)
			}
			c.walk(dir, root.Text, f.depth, func(name string, entry Entry) {
				if c.spend(len(f.names)+f.size) && f.admits(entry) {
					words = append(words, root.with(name))
				}
			})
		}
	}
	if len(words) == 0 || c.left < 0 || f.follows || c.remote {
		// The command is judged even if it would run on nothing.
		words = append(words, Word{Text: f.sample(), Unknown: f.follows || c.left < 0 || c.remote})
	}
	return words
}

// sample stands for the files that gate has not listed.
func (f *search) sample() string {
	name := "{}"
	if len(f.names) > 0 {
		name = f.names[0]
	}
	return strings.TrimSuffix(f.roots[0].Text, "/") + "/" + name
}

func (c *call) findDelete(f *search) {
	if len(f.names) == 0 || f.branches {
		for _, root := range f.roots {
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
		c.lost, found = true, []Word{unknownWord(f.sample())}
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
