package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gate/gate/shell"
	"gate/table"
)

// fold returns text without the differences that a reader would not notice:
// case, width, invisible characters, the shape of quotes and dashes, and the
// kind and amount of space.
func fold(text string) string {
	if folded(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	writeFolded(&out, text)
	return out.String()
}

func writeFolded(out *strings.Builder, text string) {
	space := false
	for _, r := range unmask(text) {
		wasSpace := space
		switch space = unicode.IsSpace(r); {
		case '!' <= r && r <= '~':
			out.WriteByte(byte(unicode.ToLower(r)))
		case space && !wasSpace:
			out.WriteByte(' ')
		case space, unicode.IsControl(r):
			space = space || wasSpace
		case r == 'ß' || r == 'ẞ':
			out.WriteString("ss")
		case r == '—':
			out.WriteString("--")
		default:
			out.WriteRune(unicode.ToLower(unicode.ToUpper(straight(r))))
		}
	}
}

func folded(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || 'A' <= c && c <= 'Z' || c == ' ' && i > 0 && text[i-1] == ' ' {
			return false
		}
	}
	return true
}

// unmask drops invisible characters, and turns wide and styled letters into plain ones.
func unmask(text string) string {
	if table.ASCII(text) {
		return text
	}
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if table.Invisible(r) {
			return -1
		}
		return r
	}, text))
}

// straight returns the keyboard's own character for a typographic quote or dash.
func straight(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case strings.ContainsRune("“”„‟«»", r):
		return '"'
	case strings.ContainsRune("‘’‚‛", r):
		return '\''
	case table.Dash(r):
		return '-'
	}
	return r
}

// Glob reports whether text fits pattern, in which * is any run of characters.
func Glob(pattern, text string) bool { return shell.Glob(pattern, text) }

// Visible returns text as one line that shows all that it holds. A character
// that is unseen, or that could move or restyle its neighbours, is written as
// ⟨U+202E⟩, and so is the bracket that would imitate that.
func Visible(text string) string {
	var out strings.Builder
	marks := 0
	for i, r := range text {
		if marks++; r < utf8.RuneSelf || !unicode.IsMark(r) {
			marks = 0
		}
		switch {
		case ' ' <= r && r <= '~':
			out.WriteByte(byte(r))
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			fmt.Fprintf(&out, "⟨0x%02X⟩", text[i])
		case !unicode.IsPrint(r) || table.Invisible(r) || r == '⟨' || r == '\u2800' || marks > 3:
			fmt.Fprintf(&out, "⟨%U⟩", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Brief is Visible for the first few characters of text.
func Brief(text string, most int) string {
	for i := range text {
		if most--; most < 0 {
			return Visible(text[:i]) + "…"
		}
	}
	return Visible(text)
}

// Nearest returns the known word that typed is a slip of, if there is one.
func Nearest(typed string, known ...string) (string, bool) {
	i := slices.IndexFunc(known, func(word string) bool { return oneSlip(typed, word) })
	if i < 0 {
		return "", false
	}
	return known[i], true
}

// oneSlip reports whether a is b with a letter added, lost, changed or swapped.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || utf8.RuneCountInString(a) <= 1 && utf8.RuneCountInString(b) <= 1
}

// quoted shows a piece of someone's text in a message.
func quoted(text string) string {
	return `"` + strings.ReplaceAll(Brief(text, 60), `"`, `\"`) + `"`
}

func straightQuotes(text string) string {
	if table.ASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if table.Dash(r) {
			return r
		}
		return straight(r)
	}, text)
}

func oneOf(set string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(set, r) }
}
