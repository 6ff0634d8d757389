package table

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// hidden stands in for a line of a comment, which does not part two rows as a
// blank line does.
const hidden = "\x00"

// Prose stands in for a fence or front matter, which ends a table as any text does.
const Prose = "…"

// hide replaces front matter, fences and comments, and keeps line numbers. What
// is left open hides nothing.
func hide(text string) (string, []Problem) {
	fenced := strings.Contains(text, "```") || strings.Contains(text, "~~~")
	if !fenced && !strings.Contains(text, "<!--") && !strings.HasPrefix(text, "---") {
		return text, nil
	}
	lines := strings.Split(text, "\n")
	hideFrontMatter(lines)
	var problems []Problem
	if fenced {
		problems = hideFences(lines)
	}
	problems = append(problems, hideComments(lines)...)
	return strings.Join(lines, "\n"), problems
}

func hideFrontMatter(lines []string) {
	if strings.TrimSpace(lines[0]) != "---" {
		return
	}
	nested := false // the last line at the margin was a key whose value is on the lines below
	for i := 1; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "---" || line == "..." {
			fill(lines[:i+1], Prose)
			return
		}
		if !strings.HasPrefix(lines[i], " ") {
			key, value, found := strings.Cut(line, ":")
			nested = found && !strings.Contains(key, " ") && strings.Trim(value, " |>+-") == ""
		} else if nested && !strings.HasPrefix(line, "|") {
			continue
		}
		// A pipe outside a YAML value: the dashes above were only a ruler.
		if before, _, piped := strings.Cut(line, "|"); piped && !strings.Contains(before, ":") {
			return
		}
	}
}

func fill(lines []string, with string) {
	for i := range lines {
		lines[i] = with
	}
}

// maxIndent bounds the nesting of quotes and lists, which goldmark reads in
// quadratic time.
const maxIndent = 64

func hideFences(lines []string) (problems []Problem) {
	for i, line := range lines {
		if len(line)-len(strings.TrimLeft(line, ">-+*.)0123456789 \t")) > maxIndent && strings.Trim(line, "-* \t") != "" {
			return []Problem{{i + 1, "quotes or lists are nested too deep", "take out some of the marks that start the line"}}
		}
	}
	all := fences([]byte(strings.Join(lines, "\n")))
	for i, f := range all {
		mark := fenceMark(lines[f.open])
		end := f.open + f.size + 1
		// Outside the quote or list that a fence is in, its mark opens another.
		closed := end < len(lines) && strings.HasPrefix(unquote(lines[end]), mark) && (i+1 == len(all) || all[i+1].open > end)
		// A line such as ```sh opens a fence, so the one before it was never closed.
		for _, line := range lines[f.open+1 : min(end, len(lines))] {
			closed = closed && !strings.HasPrefix(line, mark)
		}
		if closed {
			fill(lines[f.open:end+1], Prose)
		} else {
			problems = append(problems, Problem{f.open + 1, "this code fence is never closed", "end it with a line of " + mark})
		}
	}
	return problems
}

func fenceMark(line string) string {
	line = line[strings.IndexAny(line, "`~"):]
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

// fence is the index of a fence's first line, and the number of lines inside it.
type fence struct{ open, size int }

func fences(src []byte) (found []fence) {
	blocks := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 4),
		util.Prioritized(parser.NewBlockquoteParser(), 5),
		util.Prioritized(parser.NewHTMLBlockParser(), 6),
		util.Prioritized(parser.NewParagraphParser(), 7),
	))
	line, offset := 0, 0
	// The walk returns only the errors of its function, which has none.
	_ = ast.Walk(blocks.Parse(src), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.CodeBlock); ok && entering {
			line += strings.Count(string(src[offset:block.Pos()]), "\n")
			offset = block.Pos()
			found = append(found, fence{line, len(block.Value.Segments())})
		}
		return ast.WalkContinue, nil
	})
	return found
}

func hideComments(lines []string) (problems []Problem) {
	for i := 0; i < len(lines); i++ {
		if !strings.Contains(lines[i], "<!--") {
			continue
		}
		kept, open := withoutComments(lines[i])
		if !open {
			lines[i] = kept + hidden
			continue
		}
		last := commentEnd(lines, i, unquote(kept))
		if last < 0 {
			problems = append(problems, Problem{i + 1, "this comment is never closed", "end it with -->"})
			continue
		}
		_, after, _ := strings.Cut(lines[last], "-->")
		fill(lines[i:last], hidden)
		lines[i], lines[last] = kept+hidden, hidden+after
		i = last - 1
	}
	return problems
}

// withoutComments returns a line up to a comment that it leaves open, if any,
// and without those that it closes.
func withoutComments(line string) (kept string, open bool) {
	var out strings.Builder
	for {
		start := indexOutsideCode(line, "<!--")
		if start < 0 {
			return out.String() + line, false
		}
		out.WriteString(line[:start])
		inside, after, closed := strings.Cut(line[start+2:], "-->")
		if !closed || strings.Contains(inside, "<!--") {
			return out.String(), true
		}
		line = after
	}
}

// commentEnd finds the line that closes the comment left open on line first,
// after the text before. As in markdown, one that opens in a cell cannot leave
// its row, and one that opens in a paragraph cannot leave that.
func commentEnd(lines []string, first int, before string) int {
	for i := first + 1; i < len(lines) && !strings.Contains(before, "|"); i++ {
		inside, _, closed := strings.Cut(lines[i], "-->")
		if strings.Contains(inside, "<!--") || before != "" && unquote(lines[i]) == "" {
			break
		}
		if closed {
			return i
		}
	}
	return -1
}
