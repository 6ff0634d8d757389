// Package table reads the lines of a markdown file as a person would, and
// splits those with pipes into cells. It leaves out only what is plainly not
// content: front matter, closed code fences and closed comments.
//
// goldmark finds the fences. Cells come from the source, because a markdown
// table drops rows after a blank line, surplus cells, and the stars of a glob.
package table

import (
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Line is a line with something on it.
type Line struct {
	Number int
	Text   string
	Cells  []string // nil in a line with no pipe; reused once the visit returns
	Head   bool     // a delimiter row follows, or the table has an empty header and this is its first row
	Gap    bool     // a blank line comes before
	Last   bool     // it ends the file, with no newline
}

// Problem is markup that leaves the file's meaning open.
type Problem struct {
	Line        int
	Cause, Hint string
}

// Read calls visit for each line of src that has content, in order. Delimiter
// rows and rows with no text are not content.
func Read(src []byte, visit func(Line)) []Problem {
	text, problems := hide(plain(src))
	var held Line // kept back until the next line shows whether it is a header
	var cells, spare []string
	gap := false
	empty, first := -1, -1 // the lines of an empty header, and of the row that stands in for it
	for number := 1; text != ""; number++ {
		raw, rest, ended := strings.Cut(text, "\n")
		text = rest
		line := Line{Number: number, Text: unquote(raw), Gap: gap, Last: !ended}
		if line.Text == "" {
			gap = gap || raw != hidden
			continue
		}
		starts := gap || held.Cells == nil
		gap = false
		if strings.Contains(line.Text, "|") {
			cells = split(cells[:0], line.Text)
			if dashes, only := onlyDashes(cells); only {
				if starts && !dashes {
					empty = number
				} else if dashes && number == empty+1 {
					first = number + 1
				} else {
					held.Head = held.Head || dashes && held.Cells != nil
				}
				continue
			}
			if line.Cells = cells; number == first {
				line.Head, line.Gap = true, true
			}
			cells, spare = spare, cells
		}
		if held.Number > 0 {
			visit(held)
		}
		held = line
	}
	if held.Number > 0 {
		visit(held)
	}
	return problems
}

// Decode returns src as UTF-8, without a byte order mark.
func Decode(src []byte) []byte {
	// Neither Nop nor the decoders that a mark selects can fail.
	text, _, _ := transform.Bytes(xunicode.BOMOverride(transform.Nop), src)
	return text
}

// plain returns src with one kind of newline, one kind of space, and nothing
// of zero width.
func plain(src []byte) string {
	text := string(Decode(src))
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	if ASCII(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if !ASCII(line) {
			line = plainComments(strings.Map(plainRune, line))
		}
		out.WriteString(line)
	}
	return out.String()
}

// plainComments gives the marks of a comment back the hyphens that a keyboard has joined.
func plainComments(line string) string {
	for _, dash := range [...]string{"—", "–"} {
		line = strings.ReplaceAll(strings.ReplaceAll(line, "<!"+dash, "<!--"), dash+">", "-->")
	}
	return line
}

func plainRune(r rune) rune {
	switch {
	case r >= utf8.RuneSelf && unicode.IsSpace(r):
		return ' '
	case Invisible(r):
		return -1
	}
	return r
}

// ASCII reports whether text holds nothing else, and so needs no folding.
func ASCII(text string) bool {
	var all byte
	for ; len(text) >= 8; text = text[8:] {
		all |= text[0] | text[1] | text[2] | text[3] | text[4] | text[5] | text[6] | text[7]
	}
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}

// Invisible reports whether r takes up no room when it is shown.
func Invisible(r rune) bool {
	return r >= 0xAD && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// unquote trims a line, and the marks of a block quote around it.
func unquote(line string) string {
	line = strings.TrimSpace(line)
	for strings.HasPrefix(line, ">") {
		line = strings.TrimSpace(line[1:])
	}
	return strings.TrimSpace(strings.Trim(line, hidden))
}
