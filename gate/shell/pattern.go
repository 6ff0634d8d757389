package shell

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// Pattern is one value of a runs clause, such as "git push -f".
type Pattern struct{ words []string }

// ParsePattern checks the words of one value. It keeps the slice.
func ParsePattern(words []string) (Pattern, error) {
	if len(words) == 0 || words[0] == "" {
		return Pattern{}, errors.New("runs needs the name of a program")
	}
	if words[0][0] == '-' {
		return Pattern{}, errors.New("a value of runs starts with a program, not with the option " + words[0])
	}
	for _, word := range words {
		switch word {
		case "|", "||", "&&", "&", ">", ">>", "<":
			return Pattern{}, errors.New("runs names one command, so it can never fit " + word)
		}
	}
	return Pattern{words}, nil
}

// Words returns the words that the pattern was made of.
func (p Pattern) Words() []string { return p.words }

// Narrow reports whether part surely is the command that p names: it starts
// with p's words. A relative path in p is taken from env.Dir.
func (p Pattern) Narrow(part Part, env Env) bool {
	if part.Op != Run || len(part.Words) < len(p.words) || len(p.words) == 0 || !p.narrowProgram(part, env) {
		return false
	}
	name, _ := programName(part.Words[0].Text)
	words := part.Words[1:]
	for i, want := range p.words[1:] {
		if i == 0 {
			words = skipBetween(lookupProgram(name), words, want)
		}
		if len(words) == 0 || words[0].Unknown || !narrowWord(want, words[0].Text, part, env, part.Script && i == 0) {
			return false
		}
		words = words[1:]
	}
	return true
}

func (p Pattern) narrowProgram(part Part, env Env) bool {
	want, got := p.words[0], part.Words[0]
	switch {
	case part.Script:
		return want == "source" || want == "."
	case got.Unknown || got.Text == "" || got.Text[len(got.Text)-1] != want[len(want)-1]: // a quick no for most rows
		return false
	}
	name, trusted := programName(got.Text)
	if !strings.Contains(want, "/") {
		return trusted && name == want
	}
	// One binary may act on the name that it is called by.
	return strings.Contains(got.Text, "/") && name == path.Base(want) && sameFile(want, got.Text, part, env)
}

// narrowWord compares one argument. Where the row's word is a file, such as a
// script, the command has to mean that file and not a namesake elsewhere.
func narrowWord(want, got string, part Part, env Env, isFile bool) bool {
	if want == got && part.Dir == env.Dir && !isFile {
		return true
	}
	if !isFile && strings.ContainsAny(want, "/.") && !isOption(want) {
		file := env.Files.Look(rowPath(want, env))
		isFile = file.Exists && !file.Dir || strings.HasPrefix(want, "~/")
	}
	if isFile {
		return sameFile(want, got, part, env)
	}
	return want == got
}

func rowPath(name string, env Env) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return env.Home + "/" + rest
	}
	return absolute(env.Dir, name)
}

func sameFile(want, got string, part Part, env Env) bool {
	if part.Dir == "" && !strings.HasPrefix(got, "/") {
		return false
	}
	real := env.Files.Look(rowPath(want, env)).Real
	return real != "" && real == env.Files.Look(absolute(part.Dir, got)).Real
}

// skipBetween drops the leading options that only pick a directory or turn off
// a pager, up to the word that the row wants.
func skipBetween(p *program, words []Word, want string) []Word {
	for p != nil && len(words) > 0 && words[0].Text != want {
		name, _, joined := strings.Cut(words[0].Text, "=")
		o, exact := p.option(name)
		if !exact || !o.roles.has(between) {
			break
		}
		n := 1
		if !joined {
			n = min(1+o.values, len(words))
		}
		if slices.ContainsFunc(words[:n], func(w Word) bool { return w.is(many) }) {
			break
		}
		words = words[n:]
	}
	return words
}
