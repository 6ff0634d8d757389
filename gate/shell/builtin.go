package shell

import (
	"slices"
	"strings"
)

// builtin judges a command that acts on the shell itself.
func (c *call) builtin() outcome {
	c.arguments = c.program.scan(c.words)
	c.parts[c.part].Free = c.roles.has(free)
	switch c.program.kind {
	case "cd", "pushd", "popd":
		return c.cd()
	case "command":
		if c.vet(); len(c.rest) > 0 && !c.roles.has(noRun) && c.handOver(len(c.rest)) {
			out := c.either()
			c.nested(func() { out = c.run(c.rest) })
			return out
		}
	case "eval":
		c.doubt("eval runs text that gate may not see whole")
		c.inner(join(slices.DeleteFunc(slices.Clone(c.words), func(w Word) bool { return w.Text == "--" })))
	case "source":
		c.source()
	case "alias":
		c.alias()
	case "trap":
		c.trap()
	case "exit":
		c.zshNumbers(c.words)
		c.exited = len(c.words) == 0 || len(c.words) == 1 && isNumber(c.words[0])
	case "break":
		c.zshNumbers(c.words)
		c.jumps = append(c.jumps, c.state)
	case "set":
		c.args = nil
		c.parts[c.part].Free = len(c.words) > 0 // alone, it prints the environment
		c.vet()
	case "shift":
		c.zshNumbers(c.words)
		c.args = nil
	case "declare":
		c.declareWords()
	default:
		c.vet()
		c.zshNumbers(c.subjects("-t"))
		c.effectsOfWords()
	}
	return c.either()
}

func (c *call) cd() outcome {
	c.vet()
	before := c.state
	switch name := c.program.kind; {
	case len(c.operands) == 0 && name == "cd":
		c.changeDir(c.lookup("HOME", "$HOME"), false)
	case len(c.operands) == 1 && c.operands[0].Text == "-" && c.previous != nil:
		c.dirs, c.lost = c.previous, false
	case len(c.operands) != 1 || c.operands[0].Text == "-" || strings.HasPrefix(c.operands[0].Text, "+"):
		// The stack holds places where the line has been, if the line filled it.
		c.dirs, c.lost = c.visited, c.lost || name != "popd" || len(c.visited) == 1 || len(c.visited) == maxDirs
	default:
		c.changeDir(c.operands[0], c.roles.has(exactly))
	}
	c.previous = before.dirs
	if before.lost {
		c.previous = nil
	}
	c.visited, _ = union(c.visited, c.dirs)
	return outcome{c.state, before}
}

// source is doubt on its own part, which a row may lift. So any other doubt has
// to go on another part.
func (c *call) source() {
	c.unmodelled(c.words)
	part := &c.parts[c.part]
	if part.Doubt == "" && len(c.words) > 0 && !c.words[0].is(piped) && !strings.HasPrefix(c.words[0].Text, "/dev/") {
		part.Script = true
	} else if c.stdin.text.Text != "" {
		c.scriptFromInput()
	}
	c.doubt("source runs a file that gate has not read")
	c.forgetAll()
}

func (c *call) alias() {
	c.needKnown(c.words)
	for _, w := range c.words {
		if _, code, ok := strings.Cut(w.Text, "="); ok {
			c.doubt("an alias changes what later commands run")
			c.child(w.with(code), nil)
		}
	}
}

func (c *call) trap() {
	c.vet()
	if len(c.operands) < 2 || c.operands[0].Text == "-" {
		return
	}
	code := c.operands[0].Text
	if !c.spend(len(c.later)) || !slices.ContainsFunc(c.later, func(f *function) bool { return f.body == nil && f.src == code }) {
		c.later = append(c.later, &function{src: code})
	}
	for _, signal := range c.operands[1:] {
		if !hasWord("EXIT 0 INT TERM HUP QUIT", strings.TrimPrefix(strings.ToUpper(signal.Text), "SIG")) {
			c.doubt("a trap on " + brief(signal.Text) + " runs between other commands")
		}
	}
}

// test opens no file, so an unknown operand is harmless unless it could be, or
// follow, the operator -v.
func (c *call) test() {
	for i, w := range c.words {
		if w.is(many) {
			c.doubt("the argument " + brief(w.Text) + " could be any test")
		}
		if i+1 == len(c.words) {
			break
		}
		if w.is(dashed) {
			w.Text = "-v"
		}
		c.unaryTest(w.Text, c.words[i+1])
	}
}

// printf sets a variable with -v, and with the conversion %n.
func (c *call) printf() {
	if len(c.words) == 0 {
		return
	}
	format, args := c.words[0], c.words[1:]
	if format.Text == "--" && len(args) > 0 {
		format, args = args[0], args[1:]
	}
	if format.is(many) || len(args) > 0 && (format.is(wild) || setsVariable(format.Text)) {
		c.doubt("printf can set a variable with the format " + brief(format.Text))
	}
	c.zshNumbers(numericArguments(format.Text, args))
	if name, ok := strings.CutPrefix(c.words[0].Text, "-v"); ok && len(args) > 0 {
		if name != "" {
			args = append([]Word{format.with(name)}, args...)
		}
		c.bindWord(args[0])
		c.words = args[1:]
		c.nested(c.printf)
	}
}

const printfFlags = "#'-+ .*$0123456789hjlLtz"

// conversions returns what follows each % in a format.
func conversions(format string) []string {
	return strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:]
}

func setsVariable(format string) bool {
	return slices.ContainsFunc(conversions(format), func(conversion string) bool {
		return strings.HasPrefix(strings.TrimLeft(conversion, printfFlags), "n")
	})
}
