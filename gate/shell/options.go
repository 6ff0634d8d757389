package shell

import "strings"

// use is one option as it was given.
type use struct {
	*option
	value Word // the last, if it takes two
	late  bool // it follows an operand, where BSD programs take it for another
}

// arguments is a command line as its program would read it.
type arguments struct {
	uses     []use
	operands []Word
	strange  []Word   // options that the entry does not list in full
	negated  []Word   // options that start with --no-
	roles    roles    // of the program and all its options together
	sub      *program // the subcommand that rest is for
	rest     []Word   // what follows the program's own words
	restRole roles
}

func isOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// scan sorts words into options and operands, as getopt_long does.
func (p *program) scan(words []Word) *arguments {
	a := &arguments{roles: p.traits}
	if p.traits.has(keyLetters) && len(words) > 0 && !isOption(words[0].Text) { // as in tar czf
		words = a.bundle(p, words[0].with("-"+words[0].Text), words[1:], true)
	}
	for ended := false; len(words) > 0; {
		w := words[0]
		switch o, exact := p.option(w.Text); {
		case !ended && w.Text == "--" && p.traits.has(dashes):
			a.rest, a.restRole = words[1:], command
			return a
		case !ended && w.Text == "--":
			ended, words = true, words[1:]
		case !ended && exact:
			words = a.take(o, words[1:], o.values)
		case !ended && isOption(w.Text) && (w.Text[1] == '-' || p.traits.has(unbundled)), p.traits.has(keyed):
			words = a.long(p, w, words[1:])
		case !ended && isOption(w.Text):
			words = a.bundle(p, w, words[1:], p.traits.has(apart))
		case !ended && p.traits.has(isShell) && strings.HasPrefix(w.Text, "+"): // the same options, turned off
			words = a.bundle(p, w, words[1:], true)
		case a.operand(p, words):
			ended, words = ended || p.traits.has(leading|inShell), words[1:]
		default:
			return a
		}
		if last := len(a.uses) - 1; last >= 0 && a.uses[last].roles.has(command) && a.uses[last].value.Text != "" {
			a.rest, a.restRole = append([]Word{a.uses[last].value}, words...), command // as in python -m pip install
			return a
		}
	}
	return a
}

// operand takes the first of words, unless the program's own words end there.
func (a *arguments) operand(p *program, words []Word) bool {
	w, n := words[0], len(a.operands)
	if p.traits.has(grouped) && n == 0 {
		if a.sub = lookupProgram(p.name + " " + w.Text); a.sub != nil {
			a.rest = words[1:]
			return false
		}
	}
	if name, _, ok := strings.Cut(w.Text, "="); ok && p.traits.has(assigns) {
		a.uses = append(a.uses, use{option: &option{roles: assigns}, value: w.with(name)})
		return true
	}
	if n < len(p.operands) && p.operands[n].has(tail) && n != p.repeated {
		a.rest, a.restRole = words, p.operands[n]
		return false
	}
	a.operands = append(a.operands, w)
	return true
}

// take records o with the next n words as its values.
func (a *arguments) take(o *option, words []Word, n int) []Word {
	n = min(n, len(words))
	if n == 0 {
		a.note(o, Word{})
	} else {
		a.note(o, words[n-1])
	}
	return words[n:]
}

func (a *arguments) note(o *option, value Word) {
	a.uses = append(a.uses, use{o, value, len(a.operands) > 0})
	a.roles |= o.roles
}

func (a *arguments) long(p *program, w Word, words []Word) []Word {
	name, value, joined := strings.Cut(w.Text, "=")
	o, exact := p.option(name)
	if o == nil && len(name) > 2 && name[0] == '-' && isDigits(w.Text[2:]) { // as in xxd -l64
		return a.bundle(p, w, words, false)
	}
	if o == nil && p.traits.has(negatable) && strings.HasPrefix(name, "--no-") {
		a.negated = append(a.negated, w)
		return words
	}
	if !exact {
		a.strange = append(a.strange, w)
	}
	switch {
	case o == nil:
		return words
	case !joined:
		return a.take(o, words, o.values)
	}
	a.note(o, w.with(value))
	return words
}

// bundle reads short options that share a dash. If their values stand apart,
// each takes the next word, and never the rest of this one.
func (a *arguments) bundle(p *program, w Word, words []Word, apart bool) []Word {
	_, numbered := p.option(anyNumber)
	strange := false
	for i := 1; i < len(w.Text); i++ {
		o, known := p.option("-" + w.Text[i:i+1])
		switch joined := w.Text[i+1:]; {
		case !known && numbered && isDigits(w.Text[i:i+1]):
		case !known:
			if !strange {
				a.strange, strange = append(a.strange, w), true
			}
		case joined != "" && !apart && (o.values > 0 || o.optional):
			a.note(o, w.with(joined))
			return words
		default:
			words = a.take(o, words, o.values)
		}
	}
	return words
}

// operandRoles says what operand i of n is. An option such as grep's -e stands
// in for the first operand, and one such as cp's -t for the last.
func (a *arguments) operandRoles(p *program, i int) roles {
	list, repeated := p.operands, p.repeated
	if a.roles.has(first) && repeated > 0 {
		list, repeated = list[1:], repeated-1
	}
	if a.roles.has(into) && repeated >= 0 {
		list = list[:repeated+1]
	}
	fromEnd := len(list) - (len(a.operands) - i)
	switch {
	case repeated < 0 && i >= len(list):
		return guessed
	case repeated < 0 || i < repeated:
		return list[i]
	}
	return list[max(repeated, fromEnd)]
}

// values returns what was given to the options that have one of some roles.
func (a *arguments) values(some roles) (values []Word) {
	for _, u := range a.uses {
		if u.roles.has(some) {
			values = append(values, u.value)
		}
	}
	return values
}
