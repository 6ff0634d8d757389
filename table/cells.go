package table

import "strings"

// split appends the cells of a line. A pipe that is escaped, or inside a code
// span or a wiki link, belongs to its cell.
func split(cells []string, line string) []string {
	line = strings.TrimPrefix(line, "|")
	marked := strings.IndexByte(line, '`') >= 0 || strings.IndexByte(line, '\\') >= 0 || strings.Contains(line, "[[")
	for line != "" {
		end := strings.IndexByte(line, '|')
		if marked {
			end = indexOutsideCode(line, "|")
		}
		if end < 0 {
			return append(cells, cell(line, marked))
		}
		cells = append(cells, cell(line[:end], marked))
		line = line[end+1:]
	}
	return cells
}

func cell(text string, marked bool) string {
	if marked {
		text = strings.ReplaceAll(text, `\|`, "|")
	}
	return strings.TrimSpace(text)
}

// indexOutsideCode finds the first mark that is neither escaped nor in a code span.
func indexOutsideCode(line, mark string) int {
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '`':
			_, size := CodeSpan(line[i:])
			i += max(size, ticks(line[i:])) - 1
		case line[i] == '[' && mark == "|":
			i += wikiLink(line[i:])
		case line[i] == mark[0] && strings.HasPrefix(line[i:], mark):
			return i
		}
	}
	return -1
}

// wikiLink returns where the link that text starts with ends, if it is like [[page|label]], or else 0.
func wikiLink(text string) int {
	rest, opened := strings.CutPrefix(text, "[[")
	end := strings.IndexAny(rest, "[]")
	if !opened || end < 0 || !strings.HasPrefix(rest[end:], "]]") || strings.Count(rest[:end], "|") != 1 || strings.Contains(rest[:end], " |") {
		return 0
	}
	return len("[[") + end
}

// maxTicks bounds the backticks that open a span, and with that the times
// that a line is searched for a closing run that it does not have.
const maxTicks = 8

// CodeSpan returns what is inside the code span that text starts with, and the
// span's whole size. The size is 0 if text starts with no closed span.
func CodeSpan(text string) (inside string, size int) {
	open := ticks(text)
	for i := open; open > 0 && open <= maxTicks && i < len(text); i++ {
		run := ticks(text[i:])
		if run == open {
			return strings.TrimSpace(text[open:i]), i + run
		}
		i += run
	}
	return "", 0
}

func ticks(text string) int {
	n := 0
	for n < len(text) && text[n] == '`' {
		n++
	}
	return n
}

// onlyDashes reports whether the cells hold nothing but what a delimiter row
// may, and whether there is a dash among it.
func onlyDashes(cells []string) (dashes, only bool) {
	for _, cell := range cells {
		for _, r := range cell {
			if !Dash(r) && r != ':' && r != ' ' && r != '+' {
				return false, false
			}
			dashes = dashes || Dash(r)
		}
	}
	return dashes, true
}

// Dash reports whether r is a hyphen, or what a keyboard makes of one or two.
func Dash(r rune) bool {
	return r == '-' || '‐' <= r && r <= '―' || r == '−' || r == '－'
}
