package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func ids(p *Policy) (all []string) {
	for i := range p.Rows {
		all = append(all, p.Rows[i].ID())
	}
	return all
}

func TestPoliciesAsTyped(t *testing.T) {
	const head, first, second = "| Kind | Tier | When |\n|---|---|---|\n", "| a.b_c, d.* | auto | |\n", "| e.f | never | n > 1 |\n"
	want := ids(Parse("", []byte(head+first+second)))
	for name, src := range map[string]string{
		"other headers":       "| **Action kind** | `VERDICT` | If: | Notes to self | Why |\n|-|-|\n" + first + second,
		"other order":         "When | Tier | Kind\n-|-|-\n- | auto | a.b_c, d.*\nn > 1 | never | e.f",
		"decorated tiers":     head + "| a.b_c, d.* | :ok: AUTO |\n| e.f | 🚫 _`Never`_. | n > 1 |\n",
		"decorated kinds":     head + "| `A . b-c`, d.\\*, | auto | — |\n| **e.f** | never | n > 1 |\n",
		"bold lists":          head + "| **a.b c**, __d.*__ | auto | – |\n| _E. F._ | never | n > 1 |\n",
		"one span":            head + "| `d.*, a.b–c` | ａｕｔｏ |\n" + second,
		"rows apart":          head + "\n" + first + "\n| | | |\n<!-- | x | auto | -->\n\n" + second,
		"a ruler in rows":     head + first + "|---|---|---|\n" + second + "| - | - | - |\n",
		"a spaced ruler":      head + "\n" + first + "|---|\n\n" + second + "|---|\n",
		"nested front matter": "---\naliases:\n  - Rules | Agent\nabout: |\n  x | never\n---\n" + head + first + second,
		"two tables":          head + first + head + second,
		"unused columns":      "| Kind | Tier | When | |\n|-|-|-|-|\n" + first + "| e.f | never | n > 1 | | |\n",
		"a row of notes":      "| Kind | Tier | When | Note |\n|-|-|-|-|\n| | | | ~~old~~ |\n| a.b_c, d.* | auto | | ~~x~~ |\n" + second,
		"prose around":        "Tiers: auto | ask | never\nUse a | b for pipes.\nnever: drop it\n" + head + first + second + "Never rows come first.\n\nSee e.g. ask\n# e.f never\n",
		"prose with a pipe":   head + first + second + "\nI run ls | head all day.\n\nthe usual way is ls | head\n",
		"legends": "| Tier | Meaning | Example |\n|-|-|-|\n| auto | do it | e.f |\n| never | refuse | |\n\n" + head + first + second +
			"\n| Exit | Verdict |\n|-|-|\n| 0 | auto |\n\n| Action | Meaning |\n|-|-|\n| ask | wait |\n| e.f | a kind |\n",
		"examples": head + first + second + "\n| Kind | Expect | Payload | Why |\n|-|-|-|-|\n| e.f | ask | `{“n”:1}` |\n| | | | aside |\n",
	} {
		p := Parse("", []byte(src))
		if diff := cmp.Diff(want, ids(p)); diff != "" || p.Broken() {
			t.Errorf("%s: %v\n%s", name, p.Problems, diff)
		}
	}
}

func TestPolicyErrors(t *testing.T) {
	const head, wide = "| Kind | Tier |\n|---|---|\n", "| Kind | Tier | Domain | Limit | Earn | Taints |\n|-|-|\n"
	for _, c := range []struct {
		src  string
		line int
		want string
	}{
		{"", 0, "no table"},
		{"| Tier | Meaning |\n|-|-|\n| auto | go |\n", 0, "no table"},
		{head + "| a | aks |\n", 3, "did you mean ask"},
		{head + "| a | allow |\n", 3, "auto, ask, hold or never"},
		{head + "| a | auto? |\n", 3, "unknown tier"},
		{head + "| a | not auto |\n", 3, "unknown tier"},
		{head + "| a |\n", 3, "no tier"},
		{head + "| | never |\n", 3, "no kind"},
		{head + "| , | never |\n", 3, "no kind"},
		{head + "| a.b; c.d | never |\n", 3, "not a kind"},
		{head + "| " + strings.Repeat("a", 257) + " | never |\n", 3, "not a kind"},
		{head + "| a.b c.d | never |\n", 3, "more than one kind"},
		{head + "| payment or a.b | never |\n", 3, "more than one kind"},
		{head + "| file.read in home | never |\n", 3, "more than one kind"},
		{head + "| shell runs rm | never |\n", 3, "more than one kind"},
		{head + "| a | auto | n < 1 |\n", 3, "3 cells but its header has 2"},
		{head + "| ~~a~~ | ~~never~~ |\n", 3, "struck through"},
		{head + "| a | <del>auto</del> |\n", 3, "struck through"},
		{head + "| a\u0336 | auto |\n", 3, "struck through"},
		{head + "~~| a | auto |~~\n", 3, "cells"},
		{head + "| a | auto |\n\n| b.cde | nevr |\n|---|\n", 5, "unknown tier"},
		{head + "| a | auto |\n| b | nevr |\n|---|\n", 4, "unknown tier"},
		{head + "| a | auto |\n\n| b | nevr |\n", 5, "unknown tier"},
		{head + "| a | auto |\n\nb | nevr\n", 5, "unknown tier"},
		{"| Kind | Tier | When | Note |\n|-|-|\n| a | auto | | n < 1 | |\n", 3, "5 cells"},
		{"| Kind | Tier | Note |\n|-|-|\n| | | never |\n", 3, "no tier"},
		{"| Kind | Tier | |\n|-|-|\n| a | auto | n < 1 |\n", 3, "column with no name"},
		{"| Kind | Tier | Wen |\n|-|-|\n", 1, "did you mean When"},
		{"| Kind | Tier | Colour |\n|-|-|\n", 1, "unknown column"},
		{"| Kind | Tier | Expect |\n|-|-|\n", 1, "unknown column"},
		{"| Kind | Expect | When |\n|-|-|\n", 1, "unknown column"},
		{"| Kind | Tier | Action |\n|-|-|\n", 1, "two columns"},
		{"| Knid | Teir |\n|-|-|\n", 1, "did you mean Kind"},
		{head + "\n| Kind | Expet |\n|-|-|\n", 4, "did you mean Expect"},
		{head + "\n| Kind | Level |\n|-|-|\n| a | never |\n", 6, "no Kind and Tier"},
		{head + "\n| Tool | Tier |\n|-|-|\n| shell | never |\n", 6, "no Kind and Tier"},
		{head + "\n| Tier | What |\n|-|-|\n| never | db.drop, x |\n", 6, "no Kind and Tier"},
		{head + "\n| A | B |\n|-|-|\n| x | y |\n| x | never | db.drop |\n", 7, "no Kind and Tier"},
		{"| Kind | Tier |\n| a | auto |\n", 1, "no line of dashes"},
		{head + "text\n| a | never |\n", 4, "outside any table"},
		{head + "text\n| db.drop | nevr |\n", 4, "outside any table"},
		{head + "text\npayment | never\n", 4, "outside any table"},
		{head + "text\ndb.drop | never | | ask\n", 4, "outside any table"},
		{"| db.drop | never |\n|-|-|\n" + head, 1, "outside any table"},
		{head + "payment never\n", 3, "not a table row"},
		{head + "db.drop is never\n", 3, "not a table row"},
		{head + "\n- `db.drop`: never\n", 4, "not a table row"},
		{head + "\nnever → db.drop\n", 4, "not a table row"},
		{head + "\ndb.drop\tnever\tn > 1\n", 4, "not a table row"},
		{head + "｜ big payment ｜ never ｜\n", 3, "not a table row"},
		{whenHeader + "| a | auto |", 3, "cut off"},
		{whenHeader + "| a | auto | n < 5", 3, "cut off"},
		{"| Kind | Tier | Earn | When |\n|-|-|\n| a | ask | 1 |", 3, "cut off"},
		{head + "```\n", 3, "never closed"},
		{wide + "| a | auto | x and y |\n", 3, "list of names"},
		{wide + "| a | auto | not |\n", 3, "list of names"},
		{wide + "| a | auto | all but not y |\n", 3, "list of names"},
		{wide + "| a | auto | !x |\n", 3, "list of names"},
		{wide + "| a | auto | | 5 |\n", 3, "limit"},
		{wide + "| a | auto | | 5/m |\n", 3, "limit"},
		{wide + "| a | auto | | 5/0h |\n", 3, "limit"},
		{wide + "| a | auto | | 5/99999h |\n", 3, "limit"},
		{wide + "| a | auto | | $5/day |\n", 3, "limit"},
		{wide + "| a | auto | | 1.5/day |\n", 3, "limit"},
		{wide + "| a | auto | | n -5/day |\n", 3, "limit"},
		{wide + "| a | auto | | | 3 |\n", 3, "only an ask row"},
		{wide + "| a | ask | | | 0 |\n", 3, "number of approvals"},
		{wide + "| a | ask | | | | yess |\n", 3, "neither yes nor no"},
		{head + "\n| Kind | Expect |\n|-|-|\n| a.* | auto |\n", 6, "not a kind"},
		{head + "\n| Kind | Expect |\n|-|-|\n| a | fine |\n", 6, "unknown tier"},
		{head + strings.Repeat("\n", MaxPolicy), 0, "8 MiB"},
	} {
		p := Parse("p.md", []byte(c.src))
		if src := Brief(c.src, 200); !p.Broken() {
			t.Errorf("%s: no error", src)
		} else if got := p.Locate(p.Problems[0]); p.Problems[0].Line != c.line || !strings.Contains(got, c.want) || p.Problems[0].Hint == "" {
			t.Errorf("%s: got %q, want %q at line %d", src, got, c.want, c.line)
		}
	}
}

func TestWhatMayEndAFile(t *testing.T) {
	for _, src := range []string{
		whenHeader + "| a | never |", whenHeader + "| a | auto | |", whenHeader + "a | auto | n < 5",
		"| Kind | Tier |\n|-|-|\n| a | auto", "| Kind | Tier | Note |\n|-|-|\n| a | auto | so",
		whenHeader + "| a | auto |" + strings.Repeat("\n", MaxPolicy-len(whenHeader)-12),
	} {
		if p := Parse("", []byte(src)); p.Broken() || len(p.Rows) != 1 {
			t.Errorf("%s: %v", Brief(src, 100), p.Problems)
		}
	}
}

func TestABrokenPolicyKeepsItsRefusals(t *testing.T) {
	p := Parse("p.md", []byte(whenHeader+"| a | auto |\n| b | hold |\n| c | never | n >> 1 |\n# More\n| d | never |\n| e | auto |\n<!--\n| f | never |\n"))
	verdicts(t, p, "ask a", "hold b", "ask c", "never d", "ask e", "never f", "never gate.canary", "ask shell cd .")
	var lines []int
	for _, problem := range p.Problems {
		lines = append(lines, problem.Line)
	}
	if diff := cmp.Diff([]int{5, 7, 8, 9, 10}, lines); diff != "" {
		t.Error(diff)
	}
	if d := decide(t, p, "a", ""); d.Reason() != "the policy is broken" {
		t.Error(d.Reason())
	}
	if n := len(Parse("", []byte(whenHeader+strings.Repeat("| a | b |\n", 2000))).Problems); n != maxProblems {
		t.Errorf("%d problems are kept", n)
	}
}

func TestColumns(t *testing.T) {
	for cells, want := range map[string]string{
		"5/hour | ":                    "1h0m0s 5 false",
		"20 per day | yes":             "24h0m0s 20 true",
		"`Amount $1,000.5 a week` | ✅": "168h0m0s 2001/2 amount true",
		"0 every 10 minutes. | no":     "10m0s 0 false",
		"3 / 2s | TRUE":                "2s 3 true",
		"3/month | -":                  "720h0m0s 3 false",
	} {
		row := rows(t, "Kind | Tier | Limit | Taints", "a | auto | "+cells).Rows[0]
		got := strings.Join(strings.Fields(fmt.Sprint(row.Limit.Window, " ", row.Limit.most.RatString(), " ", row.Limit.field, " ", row.Taints)), " ")
		if got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
	if note := rows(t, "Kind | Why | Tier | Note", "a | one | ask | two").Rows[0].Note; note != "one; two" {
		t.Errorf("the note is %q", note)
	}
}

func TestEveryCellButTheNoteMakesARowsID(t *testing.T) {
	base := []string{"a", "ask", "n > 1", "d", "g", "1/day", "2", "yes", "note"}
	seen := map[string]bool{}
	for i, other := range []string{"b", "", "n > 2", "not d", "not g", "2/day", "3", "no", ""} {
		cells := append([]string{}, base...)
		if other != "" {
			cells[i] = other
		} else if i == 1 {
			cells[1], cells[6] = "hold", ""
		}
		seen[rows(t, "Kind|Tier|When|Domain|Agent|Limit|Earn|Taints|Note", strings.Join(cells, "|")).Rows[0].ID()] = true
	}
	if len(seen) != len(base) {
		t.Errorf("%d ids for %d rows", len(seen), len(base))
	}
}

func TestLint(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Domain",
		"a.x, b | auto", "a.* | never", "b | ask", // 3 is overruled
		"c | auto | n < 1 and m = x1", "c | hold | m = x*, y", // 6 is
		"shell | ask | runs git push -f", "shell | never | runs git push", // 8 is
		"shell | auto | runs git", "d, a.y | auto", "e | auto | m != x", "e | ask | m != x, y",
		"f | auto | | one", "f | never | | two", "f | hold | | two", // 16 is
		"g | auto | n < 1", "g | ask | n > 1", "g | ask | m < 1")
	var lines []int
	for _, problem := range p.Overruled() {
		lines = append(lines, problem.Line)
	}
	if diff := cmp.Diff([]int{3, 6, 8, 16}, lines); diff != "" {
		t.Error(diff)
	}
	p = rows(t, "Kind | Tier | When | Earn", "a | ask | | 1", "b | ask | | 1", "c | ask | | 1", "a, b | hold | n > 1", "b | ask")
	for i, want := range []string{"6 false", "7 true", "none"} {
		got := "none"
		if rival, always := p.Rival(&p.Rows[i]); rival != nil {
			got = fmt.Sprint(rival.Line, always)
		}
		if got != want {
			t.Errorf("row %d has the rival %s, want %s", i, got, want)
		}
	}
}

func TestExamples(t *testing.T) {
	p := Parse("p.md", []byte("Kind|Tier|When|Agent\n-|-\nx|auto|n < 2 and not tainted|me\n\nKind|Payload|Agent|Expect\n-|-\n"+
		"`x`|`{“n”:1}`|me|auto\nx|{\"n\":2}|me|auto\nx|"+strings.Repeat("[", 201)+"|me|ask\n"))
	failed := p.Failed(here, saturday)
	if len(failed) != 2 || failed[0].Line != 8 || !strings.Contains(failed[0].Cause, "expects auto but gets ask") || failed[1].Line != 9 {
		t.Errorf("%v %v", p.Problems, failed)
	}
}
