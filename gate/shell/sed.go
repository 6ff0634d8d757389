package shell

import "strings"

// sed judges the commands in a sed script that read, write or run something.
func (c *call) sed(scripts []Word) {
	if len(scripts) == 0 {
		return
	}
	lines := make([]string, len(scripts))
	for i, w := range scripts {
		lines[i] = w.Text
	}
	script := sedReader{rest: strings.Join(lines, "\n")}
	if !script.commands() {
		c.doubt("gate cannot read the sed script")
	}
	for _, action := range script.actions {
		switch w := (Word{Text: action.argument}); action.letter {
		case 'r':
			c.touch(Read, w, false)
		case 'w':
			c.touch(Write, w, false)
		default:
			c.doubt("the sed script runs a command")
			c.child(w, nil)
		}
	}
}

// bsdSuffix allows for BSD's sed, whose -i takes the next word as a suffix: the
// usual empty one is dropped, and after any other comes the script.
func (c *call) bsdSuffix() {
	switch {
	case !c.roles.has(edits) || len(c.operands) == 0:
	case c.operands[0].Text == "":
		c.operands = c.operands[1:]
	case len(c.operands) > 2 && !c.roles.has(first) && !c.isFile(c.operands[1]):
		if script := (sedReader{rest: c.operands[1].Text}); script.commands() {
			c.sed(c.operands[1:2])
		}
	}
}

// backup writes the copy that an option such as -i.bak keeps of file.
func (c *call) backup(file Word) {
	if !c.spend(len(c.uses)) {
		return
	}
	for _, u := range c.uses {
		if !u.roles.has(edits) || !u.optional {
			continue
		}
		suffix := u.value
		if !c.spend(entryCost + len(suffix.Text)) {
			return
		}
		if strings.ContainsAny(suffix.Text, "*/") {
			c.doubt("the backup " + brief(suffix.Text) + " may land anywhere")
		}
		c.touch(Write, file.with(file.Text+suffix.Text), false)
	}
}

type sedAction struct {
	letter   byte // r, w or e
	argument string
}

type sedReader struct {
	rest    string
	actions []sedAction
	broken  bool
}

// commands reads the whole script, and reports whether it made sense.
func (r *sedReader) commands() bool {
	for !r.broken {
		if r.skip(" \t\n;"); r.rest == "" {
			return true
		}
		r.address()
		if r.skip(" \t"); strings.HasPrefix(r.rest, ",") {
			r.skip(", \t")
			r.address()
		}
		r.skip("! \t")
		r.command(r.next())
	}
	return false
}

func (r *sedReader) address() {
	switch {
	case strings.HasPrefix(r.rest, `\`):
		r.next()
		fallthrough
	case strings.HasPrefix(r.rest, "/"):
		r.delimited(r.next(), true)
		r.skip("IM \t")
	default:
		r.skip("0123456789$+~")
	}
}

func (r *sedReader) command(letter byte) {
	switch letter {
	case '{', '}', '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	case 'l', 'q', 'Q':
		r.skip("0123456789 \t")
	case '#':
		r.until("\n")
	case ':', 'b', 't', 'T':
		// Versions differ on whether a blank ends a label.
		r.broken = strings.ContainsAny(strings.Trim(r.until("\n;"), " \t}"), " \t\r\v\f")
	case 'a', 'i', 'c':
		for text := r.until("\n"); (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 && r.rest != ""; text = r.until("\n") {
			r.next()
		}
	case 'r', 'R', 'w', 'W', 'e':
		r.skip(" \t")
		r.actions = append(r.actions, sedAction{strings.ToLower(string(letter))[0], r.until("\n")})
	case 's', 'y':
		delimiter := r.next()
		r.delimited(delimiter, letter == 's')
		r.delimited(delimiter, false)
		if letter == 's' && strings.Contains(r.skip("gpiImMe0123456789 \t"), "e") {
			r.actions = append(r.actions, sedAction{letter: 'e'})
		}
	default:
		r.broken = true
	}
}

// delimited reads up to and past a delimiter that is not escaped, nor between
// the brackets of a regexp.
func (r *sedReader) delimited(delimiter byte, brackets bool) {
	r.broken = r.broken || delimiter == '\\' || delimiter == '\n' || delimiter > '~'
	for !r.broken {
		switch c := r.next(); {
		case c == delimiter:
			return
		case c == '\\':
			r.next()
		case c == '[' && brackets:
			r.bracket()
		}
	}
}

// bracket reads the rest of a bracket expression, where ] may come first and
// [:alpha:] and its kin nest.
func (r *sedReader) bracket() {
	r.rest = strings.TrimPrefix(strings.TrimPrefix(r.rest, "^"), "]")
	for !r.broken {
		switch c := r.next(); {
		case c == ']':
			return
		case c == '[' && strings.IndexAny(r.rest[:min(1, len(r.rest))], ":.=") == 0:
			_, r.rest, _ = strings.Cut(r.rest[1:], r.rest[:1]+"]")
		}
	}
}

func (r *sedReader) next() byte {
	if r.rest == "" {
		r.broken = true
		return 0
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	return c
}

func (r *sedReader) skip(set string) (skipped string) {
	rest := strings.TrimLeft(r.rest, set)
	skipped, r.rest = r.rest[:len(r.rest)-len(rest)], rest
	return skipped
}

func (r *sedReader) until(set string) (text string) {
	end := strings.IndexAny(r.rest, set)
	if end < 0 {
		end = len(r.rest)
	}
	text, r.rest = r.rest[:end], r.rest[end:]
	return text
}
