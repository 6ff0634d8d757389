package shell

import (
	"slices"
	"strings"
)

// runRest judges what a wrapper, a shell or gate itself goes on to run.
func (c *call) runRest() {
	if c.roles.has(elsewhere) {
		defer func(remote, boxed bool) { c.remote, c.boxed = remote, boxed }(c.remote, c.boxed)
		c.remote, c.boxed, c.dirs = true, c.boxed || c.roles.has(container), []string{absolute("/", c.env.Home)}
	}
	switch {
	case c.roles.has(noRun):
		c.parts[c.part].Free = c.parts[c.part].Free && c.roles.has(inert)
	case c.roles.has(isShell):
		c.shell()
	case c.program.kind == "xargs":
		c.xargs()
	case c.restRole.has(ownerCommand):
		c.needKnown(c.rest[:1])
		c.parts[c.part].Owner, c.parts[c.part].Free = !c.rest[0].Unknown, false
	case c.restRole.has(other):
		c.unmodelled(c.rest)
	case c.restRole.has(line):
		c.child(join(c.rest), nil)
	case len(c.rest) > 0 && c.roles.has(line): // as in env -S git push
		c.child(join(append(c.values(line), c.rest...)), nil)
	case len(c.rest) > 0:
		from := len(c.parts)
		if c.wrapped(c.rest); c.roles.has(quiet) {
			excuse(c.parts[from:min(from+1, len(c.parts))])
		}
		c.skipStrangeValue()
	case c.roles.has(interactive) && !c.roles.has(line):
		c.scriptFromInput()
	case c.roles.has(assigns): // env alone prints the environment
		c.parts[c.part].Free = false
	}
}

func (c *call) wrapped(words []Word) {
	if c.handOver(len(words)) {
		c.nested(func() { c.isolated(func() { c.run(words) }) })
	}
}

// skipStrangeValue judges a wrapper again without its last unlisted option and
// the word after it. That may be the option's value, so that the command starts later.
func (c *call) skipStrangeValue() {
	if len(c.strange) == 0 {
		return
	}
	odd := c.strange[len(c.strange)-1]
	i := slices.Index(c.words, odd)
	if i < 0 || i+2 >= len(c.words) || strings.Contains(odd.Text, "=") || isOption(c.words[i+1].Text) || !c.spend(len(c.words)*wordCost) {
		return
	}
	again := *c
	again.words = slices.Concat(c.words[:i], c.words[i+2:])
	again.arguments = c.program.scan(again.words)
	if len(again.rest) > 0 {
		c.nested(again.runRest)
	}
}

// child judges code that a new shell runs, with args as $0, $1 and so on.
func (c *call) child(code Word, args []Word) {
	seen := c.seen
	c.isolated(func() {
		c.forgetAll()
		c.args = args
		c.inner(code)
	})
	c.seen = seen
}

// shell judges sh and its kin. Its operands start with the script, so they are
// all in rest.
func (c *call) shell() {
	switch {
	case c.roles.has(first) && len(c.rest) > 0:
		c.dialect(c.rest[0])
		c.child(c.rest[0], positional(c.rest[1:]))
	case len(c.rest) == 0 || c.roles.has(stdio):
		c.dialect(c.stdin.text)
		c.scriptFromInput()
	default:
		c.parts[c.part].Free = false
		c.unmodelled(c.rest)
		if script := c.rest[0]; script.is(piped) || strings.Contains(script.Text, "/dev/") || strings.Contains(script.Text, "/proc/") {
			c.doubt(c.program.name + " reads its script from a pipe or terminal")
			c.scriptFromInput()
		}
	}
}

// dialect doubts the syntax that dash reads in another way than bash, without
// an error: to dash, "a &>b c" runs c, and "[[ a > b ]]" writes b.
func (c *call) dialect(code Word) {
	text := strings.ReplaceAll(strings.ReplaceAll(code.Text, "$((", ""), "[[:", "")
	for _, syntax := range [...]string{"$'", "&>", "[[", "((", "$["} {
		if c.roles.has(posix) && strings.Contains(text, syntax) {
			c.doubt("what " + syntax + " means depends on which shell sh is")
		}
	}
}

func (c *call) scriptFromInput() {
	in := c.stdin
	if !in.given {
		c.doubt(c.program.name + " reads its script from a pipe or terminal")
	}
	fed := c.fed
	c.stdin, c.fed = input{}, true
	c.child(in.text, nil)
	c.stdin, c.fed = in, fed
}

// checkFeed doubts a command that may take a few bytes from the script that its
// shell is reading: "read -n1" turns a comment on the next line into a command.
func (c *call) checkFeed() {
	if !c.fed || c.stdin.piped || c.stdin.given {
		return
	}
	takes := c.roles.has(keyed) || slices.ContainsFunc(c.program.operands, func(r roles) bool { return r.has(read | varName) })
	named := c.roles.has(here) || len(c.values(read)) > 0
	if takes && !named || slices.ContainsFunc(c.values(read), func(w Word) bool { return w.Text == "-" || strings.HasPrefix(w.Text, "/dev/") }) {
		c.doubt(c.program.name + " may read from the script that it is part of")
	}
}

// xargs runs its command with words that come from its input.
func (c *call) xargs() {
	words := append(make([]Word, 0, len(c.rest)+1), c.rest...)
	if len(words) == 0 {
		words = []Word{{Text: "echo"}}
	}
	marks := c.values(placeholder)
	for _, mark := range marks {
		if mark.Text == "" {
			mark.Text = "{}"
		}
		for i, w := range words {
			if strings.Contains(w.Text, mark.Text) {
				words[i] = unknownWord(w.Text)
			}
		}
		if !c.spend(len(words) * entryCost) {
			break
		}
	}
	// A later -n or -L cancels -I, and BSD's -J appends where it finds no mark.
	if len(marks) == 0 || !c.uses[len(c.uses)-1].roles.has(placeholder) || slices.Equal(words, c.rest) {
		words = append(words, Word{Text: "$INPUT", Unknown: true, form: wild | many | dashed})
	}
	stdin := c.stdin
	c.stdin = input{}
	c.wrapped(words)
	c.stdin = stdin
}

// positional returns the words after a shell's script as its $0, $1 and so on.
func positional(words []Word) []Word {
	if len(words) == 0 {
		return []Word{unknownWord("$0")}
	}
	return words
}
