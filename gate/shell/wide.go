package shell

import (
	"path"
	"slices"
	"strings"
)

// Wide reports whether part could be the command that p names: the program by
// its base name, the subcommand as first operand, and the other words anywhere.
// It is in doubt if that depends on a word that is known only at run time.
func (p Pattern) Wide(part Part) (fits, doubt bool) {
	if fits, doubt = p.wide(part); fits || part.synonym == nil {
		return fits, doubt
	}
	part.Words = part.synonym
	fits, otherDoubt := p.wide(part)
	return fits, !fits && (doubt || otherDoubt)
}

func (p Pattern) wide(part Part) (fits, doubt bool) {
	if part.Op != Run || len(part.Words) == 0 || len(p.words) == 0 || part.Words[0].is(assignment) {
		return false, false
	}
	name, words := strings.ToLower(path.Base(part.Words[0].Text)), part.Words[1:]
	if sub, ok := strings.CutPrefix(name, "git-"); ok && p.words[0] == "git" {
		name, words = "git", append([]Word{{Text: sub}}, words...)
	}
	if want := strings.ToLower(path.Base(p.words[0])); !Glob(want, name) && !versioned(name, want) && (want != "source" || name != ".") {
		return false, part.Words[0].Unknown && !part.Free
	}
	wanted, entry := p.words[1:], lookupProgram(name)
	if len(wanted) > 0 && !isOption(wanted[0]) && (entry == nil || entry.traits.has(grouped)) {
		if fits, doubt = hasSubcommand(entry, words, wanted[0], part.home); !fits {
			return false, doubt
		}
		wanted = wanted[1:]
	}
	if len(wanted) == 0 {
		return true, false
	}
	given := spellings(entry, words)
	for _, want := range wanted {
		if !given.has(want, part.home) {
			return false, slices.ContainsFunc(words, func(w Word) bool { return w.is(wild) })
		}
	}
	return true, false
}

// versioned reports whether name is a program's with a version, as are pip3, python3.12 and npm@latest.
func versioned(name, program string) bool {
	if !strings.HasPrefix(name, program) {
		return false
	}
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimRight(name, "0123456789.") == program
}

// hasSubcommand looks for want as the first operand. After an option that the
// entry does not list, the next word may be its value or the operand.
func hasSubcommand(entry *program, words []Word, want, home string) (fits, doubt bool) {
	for i, mayBeValue := 0, false; i < len(words); i++ {
		w := words[i]
		doubt = doubt || w.is(wild)
		if isOption(w.Text) || isSetting(w.Text) && !Glob(want, w.Text) {
			mayBeValue = isOption(w.Text) && !strings.Contains(w.Text, "=")
			if entry != nil {
				if o, exact := entry.option(w.Text); exact {
					doubt = doubt || o.values > 0 && i+1 < len(words) && words[i+1].is(many)
					i, mayBeValue = i+o.values, false
				}
			}
			continue
		}
		if wordFits(want, w.Text, home) {
			return true, false
		}
		if !mayBeValue && !w.is(many) {
			break
		}
		mayBeValue = false
	}
	return false, doubt
}

// isSetting reports whether a word is like those in cargo +nightly and make V=1.
func isSetting(text string) bool { return strings.HasPrefix(text, "+") || strings.Contains(text, "=") }

func wordFits(want, got, home string) bool {
	for _, prefix := range [...]string{"~", "$HOME"} {
		if rest, ok := strings.CutPrefix(want, prefix); ok && home != "" && (rest == "" || rest[0] == '/') {
			want = home + rest
		}
	}
	return Glob(want, got) || got != "" && strings.Contains(want+got, "/") && Glob(path.Clean(want), path.Clean(got))
}

// spelled holds a command's words for a wide reading.
type spelled struct {
	words   []Word
	options []string // every spelling of the options that the entry knows
	strange []Word   // the other options
	bundles bool
}

func spellings(entry *program, words []Word) spelled {
	given := spelled{words: slices.Clip(words), bundles: entry == nil || !entry.traits.has(unbundled)}
	for entry != nil && given.bundles {
		a := entry.scan(words)
		for _, u := range a.uses {
			given.options = append(given.options, strings.Split(u.group, ",")...)
			given.options = append(given.options, u.name+"="+u.value.Text)
			if u.value.Text != "" {
				given.words = append(given.words, u.value)
			}
		}
		given.addShortcuts(entry)
		given.strange = slices.Concat(given.strange, a.strange, a.negated)
		entry, words = a.sub, a.rest
	}
	given.strange = append(given.strange, words...)
	return given
}

// addShortcuts spells an option such as git branch -D as the options that it
// stands for, and the other way round.
func (g *spelled) addShortcuts(entry *program) {
	for short, long := range entry.lists {
		switch {
		case !isOption(short):
		case slices.Contains(g.options, short):
			g.options = append(g.options, long...)
		case !slices.ContainsFunc(long, func(name string) bool { return !slices.Contains(g.options, name) }):
			g.options = append(g.options, short)
		}
	}
}

func (g spelled) has(want, home string) bool {
	if !isOption(want) {
		return slices.ContainsFunc(g.words, func(w Word) bool {
			_, value, joined := strings.Cut(w.Text, "=")
			return wordFits(want, w.Text, home) || joined && isOption(w.Text) && wordFits(want, value, home)
		})
	}
	if g.hasOption(want) {
		return true
	}
	const longestBundle = len("-abcd") // a longer word is an option such as -delete
	if want[1] == '-' || !g.bundles || len(want) > longestBundle {
		return false
	}
	return !strings.ContainsFunc(want[1:], func(letter rune) bool { return !g.hasOption("-" + string(letter)) })
}

func (g spelled) hasOption(want string) bool {
	if slices.ContainsFunc(g.options, func(name string) bool { return Glob(want, name) }) {
		return true
	}
	return slices.ContainsFunc(g.strange, func(w Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		switch {
		case Glob(want, w.Text) || Glob(want, name):
			return true
		case strings.HasPrefix(name, "--"):
			return len(name) > len("--") && strings.HasPrefix(want, name)
		}
		return g.bundles && len(want) == len("-f") && isOption(name) && !strings.Contains(name, " ") && strings.Contains(name[1:], want[1:])
	})
}
