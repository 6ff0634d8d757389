package shell

import (
	"path"
	"strings"
)

// step is one operator, test or action in the expression of a find command.
type step struct{ name, value string }

// candidate is a file that find comes across.
type candidate struct {
	Entry
	path string // as find prints it; empty where versions differ
}

// branch is what may hold for a file at one point inside a pair of parentheses.
type branch struct {
	going     bool // every test since the last -o is true
	failed    bool // one of them is false
	succeeded bool // an earlier alternative is true
	negated   bool // the next test or group has a ! before it
}

func (b *branch) apply(mayHold, mayFail bool) {
	if b.negated {
		mayHold, mayFail = mayFail, mayHold
	}
	b.going, b.failed, b.negated = b.going && mayHold, b.failed || b.going && mayFail, false
}

// reaches reports whether find may get past steps, to what follows them, for file.
func reaches(steps []step, file candidate) bool {
	now, outer := branch{going: true}, []branch(nil)
	for _, s := range steps {
		switch s.name {
		case "-a", "-and":
		case "!", "-not":
			now.negated = !now.negated
		case "-o", "-or":
			now = branch{going: now.failed, succeeded: now.succeeded || now.going}
		case ",":
			now = branch{going: now.going || now.failed || now.succeeded}
		case "(":
			now, outer = branch{going: now.going}, append(outer, now)
		case ")":
			if len(outer) == 0 {
				return true
			}
			group := now
			now, outer = outer[len(outer)-1], outer[:len(outer)-1]
			now.apply(group.going || group.succeeded, group.failed)
		default:
			now.apply(s.test(file))
		}
	}
	return now.going
}

// test returns the answers that find may get. For most tests that is both.
func (s step) test(file candidate) (mayHold, mayFail bool) {
	switch s.name {
	case "-name":
		return mayMatch(s.value, file.Name)
	case "-iname":
		if !strings.ContainsFunc(s.value+file.Name, func(r rune) bool { return r > '~' || r == '[' }) {
			return mayMatch(strings.ToLower(s.value), strings.ToLower(file.Name))
		}
	case "-path", "-wholename":
		if file.path != "" && onlyStars(s.value) {
			fits := Glob(s.value, file.path)
			return fits, !fits
		}
	case "-type":
		return (s.value != "f" || !file.Dir) && (s.value != "d" || file.Dir || file.Link), true
	}
	return true, true
}

func mayMatch(glob, name string) (mayHold, mayFail bool) {
	fits, err := path.Match(matchSyntax(glob), name)
	return fits || err != nil, !fits || !onlyStars(glob)
}

// onlyStars reports whether every version and locale reads glob in the same way.
func onlyStars(glob string) bool { return !strings.ContainsAny(glob, `?[\`) }
