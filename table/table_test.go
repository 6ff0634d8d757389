package table

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

// summary gives each row as number:cells, with ^ for a header, _ for a gap
// before it and $ for a missing newline; prose as its number; a problem as number!.
func summary(src string) string {
	var all []string
	problems := Read([]byte(src), func(l Line) {
		text := fmt.Sprint(l.Number)
		if l.Cells != nil {
			text += ":" + strings.Join(l.Cells, ",")
		}
		for i, set := range []bool{l.Head, l.Gap, l.Last} {
			if set {
				text += "^_$"[i : i+1]
			}
		}
		all = append(all, text)
	})
	for _, p := range problems {
		all = append(all, fmt.Sprintf("%d!", p.Line))
	}
	return strings.Join(all, " ")
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"plain", "| a | b |\n|---|:-:|\n| 1 | 2 |\n", "1:a,b^ 3:1,2"},
		{"no outer pipes or last newline", "a | b\n--|--\n1 | 2", "1:a,b^ 3:1,2$"},
		{"CR", "a|b\r-|-\r1|2\r\n3|4\r", "1:a,b^ 3:1,2 4:3,4"},
		{"smart dashes, wrong width", "a|b\n|—|–|‐|―|−|－|\n", "1:a,b^"},
		{"plus signs", "a|b\n|--+--|\n", "1:a,b^"},
		{"an empty row is no delimiter", "a|b\n| | |\n1|2\n", "1:a,b 3:1,2"},
		{"blank lines", "a|b\n\n-|-\n\n1|2\n3|4\n", "1:a,b^ 5:1,2_ 6:3,4"},
		{"a delimiter under prose", "text\n|-|\n", "1"},
		{"surplus and empty cells", "|1||3|4|\n", "1:1,,3,4"},
		{"odd spaces", "\uFEFF\u00A0|\u2003a\u200B\u00AD |b\uFE0F|\n", "1:a,b"},
		{"markup stays", "| *.env* | __a__ | <b> |\n", "1:*.env*,__a__,<b>"},
		{"pipes that are text", "| a\\|b | `c|d` | ``e`|`` | `f | g\n", "1:a|b,`c|d`,``e`|``,`f,g"},
		{"an escaped backtick opens nothing", "| \\`a | b` |\n", "1:\\`a,b`"},
		{"an escaped pipe alone", "\\|a | b\n", "1:|a,b"},
		{"wiki links", "| [[a|b]] | [[c]] | [[d |e]] | [[f|g|h]] | [[i|j\n", "1:[[a|b]],[[c]],[[d,e]],[[f,g,h]],[[i,j"},
		{"a comment in a wiki link", "|[[a|<!-- b -->]]|\n", "1:[[a|]]"},
		{"a span that the line cuts off", "|`a\n", "1:`a"},
		{"an empty header", "x\n| | |\n|-|-|\n|a|b|\n|c|d|\n", "1 4:a,b^_ 5:c,d"},
		{"an empty row above a ruler", "|a|b|\n| | |\n|-|-|\n|c|d|\n", "1:a,b^ 4:c,d"},
		{"nothing", "\n", ""},
		{"a byte that is not ASCII", "|\x80|\n", "1:\uFFFD"},
		{"front matter with a block", "---\nx: >-\n  a | b\n---\n", "1 2 3 4"},
		{"a ruler above a remark and a row", "---\nx: y\n  a | b\n---\n", "1 2 3:a,b 4"},
		{"a ruler that nothing closes", "---\nx", "1 2$"},
		{"the longest span", "````````a|b```````` | `````````c|d`````````\n", "1:````````a|b````````,`````````c,d`````````"},
		{"quoted and indented", "> > |a|\n      |b|\n", "1:a 2:b"},
		{"front matter", "---\nx: a | b\n---\n|c|\n", "1 2 3 4:c"},
		{"front matter ending in dots", "---\nx: |\n...\n", "1 2 3"},
		{"rulers are not front matter", "---\n|a|\n---\n", "1 2:a 3"},
		{"dashes later on", "---x\ny: a|b\n---\n", "1 2:y: a,b 3"},
		{"fences", "|a|\n```md\n|b|\n```\n~~~~\n```\n|c|\n~~~~~\n|d|\n", "1:a 2 3 4 5 6 7 8 9:d"},
		{"a fence in a quote or list", "> ```\n> |a|\n> ```\n- x\n  ```\n  |b|\n  ```\n", "1 2 3 4 5 6 7"},
		{"a fence that ends the file", "```\n|a|\n```", "1 2 3$"},
		{"an open fence", "x\n```\n|a|", "1 2 3:a$ 2!"},
		{"an open fence before a closed one", "```\n|a|\n```sh\nls\n```\n", "1 2:a 3 4 5 1!"},
		{"a fence that its quote ends", "> ```\n|a|\n", "1 2:a 1!"},
		{"a mark outside its fence's quote", "> ```\n```\n|a|\n", "1 2 3:a 1! 2!"},
		{"a mark outside its fence's list", "- ```\n```\n|a|\n```\n", "1 2 3 4 1!"},
		{"two fences in a row", "```\n```\n```\n|a|\n```\n", "1 2 3 4 5"},
		{"a fence in a comment", "<!--\n```\n-->\n|a|\n", "4:a"},
		{"a comment in a fence or span", "```\n<!--\n```\n|`<!--`|\n", "1 2 3 4:`<!--`"},
		{"comments make no gap", "|a|\n<!-- |b| -->\n<!--\n\n|c|\n-->\n|d|\n", "1:a 7:d"},
		{"comments in a row", "|a <!-- x | y -->| b<!---->|\n", "1:a,b"},
		{"a row after a comment", "<!-- a\nb --> |c| <!-- d -->\n", "2:c"},
		{"a comment in a paragraph", "x <!-- a\n|b|\n--> y\n", "1 3"},
		{"a comment cannot leave its paragraph", "x <!--\n\n|b|\n-->\n", "1 3:b_ 4 1!"},
		{"a comment cannot leave its row", "|a <!--|\n|b|\n|c -->|\n", "1:a <!-- 2:b 3:c --> 1!"},
		{"an open comment", "\n<!--\n|a|\n", "2_ 3:a 2!"},
		{"an open comment before a closed one", "<!-- a\n|b|\n<!-- c -->\n", "1 2:b 1!"},
		{"two openings on a line", "<!-- a <!-- b -->\n|c|\n", "1 2:c 1!"},
		{"deep nesting", "```\n```\n" + strings.Repeat(">", 65) + "x\n", "1 2 3 3!"},
		{"the deepest nesting", "```\n```\n" + strings.Repeat(">", 64) + "x\n" + strings.Repeat("-", 80) + "\n", "1 2 3 4"},
	} {
		if diff := cmp.Diff(c.want, summary(c.src)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestUTF16(t *testing.T) {
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF|é|😀|\r\n")) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for _, src := range [][]byte{little, big} {
		if got := summary(string(src)); got != "1:é,😀" {
			t.Errorf("% x reads as %q", src, got)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("| a | `b|` |\n|---|---|\n<!-- x -->\n```\n|c|\n```\n> - ~~~\n")
	f.Add(">```\n```")
	f.Add("---\na: b\n---\r|x\\|y|")
	f.Fuzz(func(t *testing.T, src string) {
		last := 0
		Read([]byte(src), func(l Line) {
			if l.Number <= last || l.Text == "" {
				t.Fatalf("line %d (%q) comes after line %d", l.Number, l.Text, last)
			}
			last = l.Number
		})
	})
}
