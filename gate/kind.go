package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The kinds that gate itself gives a meaning.
const (
	KindShell  = "shell"
	KindRead   = "file.read"
	KindWrite  = "file.write"
	KindDelete = "file.delete"
	KindFetch  = "web.fetch"
	KindSend   = "web.send"
	KindCanary = "gate.canary" // always never, to show that a hook works
	KindPolicy = "gate.policy" // a proposed policy
)

// maxName is the most bytes in a kind, domain, agent or session.
const maxName = 256

// CheckKind says what is wrong with a caller's kind, if anything is.
func CheckKind(kind string) error {
	switch name := Normal(kind); {
	case len(kind) > maxName:
		return fmt.Errorf("the kind is longer than %d bytes", maxName)
	case strings.Trim(name, "._") == "":
		return errors.New("the kind is empty")
	case strings.ContainsAny(name, "*,{") || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%s is not a kind: a kind is one name such as email.send, with no *, comma or brace", quoted(kind))
	}
	return nil
}

// Normal returns the one spelling of a kind, domain or agent: lower case, with
// _ for a dash or space, and nothing around a dot.
func Normal(name string) string {
	for i := range len(name) {
		if c := name[i]; (c < 'a' || c > 'z') && c != '_' && c != '*' && (c < '0' || c > '9') && (c != '.' || i == len(name)-1) {
			return strings.ToLower(spelled(name))
		}
	}
	return name
}

// spelled is Normal with its case kept.
func spelled(name string) string {
	name = strings.Join(strings.Fields(unmask(name)), " ")
	name = strings.ReplaceAll(strings.ReplaceAll(name, " .", "."), ". ", ".")
	return strings.Map(func(r rune) rune {
		if r == ' ' || straight(r) == '-' {
			return '_'
		}
		return r
	}, strings.TrimRight(name, "."))
}

func alwaysGuarded(word string) bool {
	switch word {
	case "send", "reply", "forward", "share", "publish", "invite", "pay", "refund", "cancel",
		"delete", "remove", "destroy", "purge", "overwrite", "shell":
		return true
	}
	return false
}

// guardedUnlessRead holds the words that also name things, which may be looked at freely.
func guardedUnlessRead(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "post", "comment", "payment", "invoice", "charge", "transfer", "transaction", "purchase",
		"merge", "push", "pushe", "release", "archive", "trash", "trashe":
		return true
	}
	return false
}

func onlyReads(word string) bool {
	switch word {
	case "get", "list", "read", "search", "view", "draft":
		return true
	}
	return false
}

// word is a word of a name, and where it starts in the name's lower case.
type word struct {
	text  string
	start int
}

// words splits a name at all but letters. A run of letters counts both whole
// and split at camelCase, since case alone must not hide a word.
func words(name string, visit func(word)) {
	lower := strings.ToLower(name)
	run, hump, at := 0, 0, 0
	var last rune
	for i, r := range name + "." {
		next, _ := utf8.DecodeRuneInString(name[min(i+utf8.RuneLen(r), len(name)):])
		size := utf8.RuneLen(unicode.ToLower(r))
		switch {
		case !unicode.IsLetter(r):
			visit(word{lower[run:at], run})
			if hump > run {
				visit(word{lower[hump:at], hump})
			}
			run, hump = at+size, at+size
		case unicode.IsUpper(r) && at > hump && (unicode.IsLower(last) || unicode.IsLower(next)):
			visit(word{lower[hump:at], hump})
			hump = at
		}
		last, at = r, at+size
	}
}

// guardedWords returns the words of a kind that no * in an auto row stands for.
func guardedWords(kind string) (guarded []word) {
	reads := false
	words(spelled(kind), func(w word) {
		reads = reads || onlyReads(w.text)
		if alwaysGuarded(w.text) || guardedUnlessRead(w.text) {
			guarded = append(guarded, w)
		}
	})
	return slices.DeleteFunc(guarded, func(w word) bool { return reads && !alwaysGuarded(w.text) })
}

// Guarded reports whether a kind holds a guarded word.
func Guarded(kind string) bool { return len(guardedWords(kind)) > 0 }

// spellsOut reports whether pattern fits kind with no * over a guarded word.
func spellsOut(pattern, kind string, guarded []word) bool {
	starred := func(at int) bool {
		return !slices.ContainsFunc(guarded, func(w word) bool { return w.start <= at && at < w.start+len(w.text) })
	}
	// reach[n] says whether the pattern so far can stand for kind[:n].
	reach := make([]bool, len(kind)+1)
	reach[0] = true
	for i := range len(pattern) {
		if pattern[i] == '*' {
			for n := range len(kind) {
				reach[n+1] = reach[n+1] || reach[n] && starred(n)
			}
			continue
		}
		for n := len(kind); n > 0; n-- {
			reach[n] = reach[n-1] && kind[n-1] == pattern[i]
		}
		reach[0] = false
	}
	return reach[len(kind)]
}
