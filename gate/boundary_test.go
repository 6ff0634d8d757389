package gate

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gate/exitcode"
)

func TestEachTierHasItsCode(t *testing.T) {
	var zero Tier
	got := []int{Auto.ExitCode(), zero.ExitCode(), Hold.ExitCode(), Never.ExitCode()}
	if diff := cmp.Diff([]int{exitcode.Auto, exitcode.Ask, exitcode.Hold, exitcode.Never}, got); diff != "" || zero != Ask {
		t.Errorf("the zero tier is %s\n%s", zero, diff)
	}
}

func TestClausesAtTheirEdges(t *testing.T) {
	for _, c := range []struct{ clause, payload, want string }{
		{"n >= 1", "{}", "-?"},
		{"n > €5", `{"n":"€6"}`, "AN"},
		{"during 23:00-00:00", "", "AN"},
		{"during 23:29-23:31", "", "AN"},
		{"during 22:45-23:15", "", "--"},
		{"during 23:45-23:50", "", "--"},
		{"during 24:00-23:00", "", "--"},
		{"during sun-sat", "", "AN"},
		{"during sat-fri", "", "AN"},
		{"a = x", ` {"a":"x"}`, "AN"},
		{"a has z~", `{"a":"Z~"}`, "AN"},
		{`a has "b c"`, `{"a":"b  c"}`, "AN"},
		{`a has "b c"`, `{"a":"b\tc"}`, "AN"},
		{`a has bc`, `{"a":"b\u007fc"}`, "AN"},
		{`a has "x, y" or 'p or q' or "r"`, `{"a":"p or q"}`, "AN"},
		{`a has "x, y" or 'p or q' or "r"`, `{"a":"q"}`, "--"},
		{"path under .", `{"path":"file:/"}`, "--"},
		{"a = b", `{"a":"b "}`, "-N"},
		{"sender = *@a.example", `{"sender":"x@b.example, y@a.example"}`, "-N"},
		{"reply_to = *@a.example", `{"reply_to":"x@b.example, y@a.example"}`, "-N"},
		{"cc = *@a.example", `{"cc":"\"x@a.example\" <>"}`, "--"},
		{"host = a.example", `{"url":"/a.example"}`, "-?"},
	} {
		if got := readings(t, "x", c.clause, c.payload); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.clause, c.payload, got, c.want)
		}
	}
}

func TestQuotesInsideACommandHoldItsCommas(t *testing.T) {
	verdicts(t, rows(t, "shell | auto | runs tool 'a, b', tool \"c,\", other"),
		"auto shell tool 'a, b'", "auto shell tool c,", "auto shell other", "ask shell tool a", "ask shell tool c")
	verdicts(t, rows(t, "shell | auto | runs tool , ls"), "auto shell ls")
}

func TestWhatStandsBesideACommand(t *testing.T) {
	verdicts(t, rows(t, "shell | auto |"), `auto shell {"command":"ls","cwd":"."}`, `auto shell {"command":"ls","cwd":"/h/p"}`,
		`ask shell {"command":"ls","cwd":"/"}`, `ask shell {"command":"ls","args":"."}`)
}

func TestAFileKindsPathByAnotherName(t *testing.T) {
	p := rows(t, "file.read | auto |", "file.read | never | path not under .")
	verdicts(t, p, `auto file.read {"path":"a","source":"/etc/a"}`, `never file.read {"source":"/etc/a"}`,
		`never file.read {"paths":"a","source":"/etc/a"}`, `auto file.read {"source":"a"}`, "ask file.read {}")
}

func TestSlipsAtTheEdges(t *testing.T) {
	for src, broken := range map[string]bool{
		"| Kind | Tier | Earn | Note |\n|-|-|\n| a | ask | 2 | amount < 5 |\n":          true,
		"| Kind | Tier | Earn | Note |\n|-|-|\n| a | ask | | amount < 5 |\n":            false,
		"| db.drop | never | ask |\n|-|-|\n\n" + whenHeader:                             true,
		whenHeader + "\n| Date | Kind | Was |\n|-|-|\n| 1 May | db.drop | never |\n":    true,
		whenHeader + "\ntext\n\nbig cash payment | never | n > 1\n":                     true,
		whenHeader + "\ndb.drop: never (" + strings.Repeat("x", 983) + ")\n":            true,
		whenHeader + "| * a.b | never | |\n":                                            true,
		whenHeader + "| shell | never | runs during sat |\n":                            true,
		whenHeader + "| a | auto | n < 5\nand m = 1\n":                                  true,
		whenHeader + "| a | auto | |\n\n| db.drop | never | ask |\n|-|-|\n":             true,
		whenHeader + "\n| Tier | Means |\n|-|-|\n| auto | do it |\n| never | a.bcd |\n": true,
	} {
		if p := Parse("", []byte(src)); p.Broken() != broken {
			t.Errorf("%q: %v", src, p.Problems)
		}
	}
	verdicts(t, rows(t, "* | auto |", `a.\* | never |`, "_c.d_e_ | never |"), "never a.b", "never c.d_e")
	verdicts(t, rows(t, "shell | auto | runs R -E"), "auto shell R -E", "ask shell r -e")
}

func TestARowOutsideItsHoursHasNoSay(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Taints | Earn", "a | auto", "a | auto | during mon | yes", "a | ask | during mon | | 2")
	m, facts := match(t, p, Action{Kind: "a"}), Facts{Now: saturday}
	if met, _ := m.Earning(facts); Decide(m, facts).Taints || len(met) > 0 {
		t.Errorf("on a Saturday it taints, or earns toward %v", met)
	}
}

func TestAnAutoRowThatFitsOnlyWidelyCoversNothing(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Taints", "a | auto | n = 1 | yes")
	verdicts(t, p, `auto a {"n":1}`, `ask a {"n":[1,2]}`)
}

func TestOnlyAnEarnRowCanBeGranted(t *testing.T) {
	p := rows(t, "a | auto | n = 1", "a | ask |")
	d := Decide(match(t, p, Action{Kind: "a", Payload: Bytes(`{"n":1}`)}), Facts{Granted: ids(p)})
	if d.Verdict != Ask {
		t.Errorf("got %s", d.Verdict)
	}
}

func TestTheCommandOfAnEffectIsTheWholeLine(t *testing.T) {
	verdicts(t, rows(t, "shell, file.write | auto |", "file.write | never | command != ls*"), "auto shell ls > a", "never shell date > a")
	verdicts(t, rows(t, "shell | auto |", "shell | never | command = date"), "never shell ls; date", "auto shell ls; id")
}

func TestOnlyADoubtfulPartWithNoWordsNeedsNoRow(t *testing.T) {
	d := decide(t, rows(t, "shell | auto | runs ls"), "shell", "ls (")
	if reasons := d.Reasons(); d.Verdict != Ask || len(reasons) != 1 || len(d.Unmatched()) > 0 {
		t.Errorf("got %s: %q", d.Verdict, reasons)
	}
}

func TestNormal(t *testing.T) {
	for name, want := range map[string]string{"az.09_*": "az.09_*", "a.": "a", "a.b.": "a.b", "aé.É": "aé.é", "a{": "a{", "Z": "z", "a-b": "a_b"} {
		if got := Normal(name); got != want {
			t.Errorf("%s is spelled %s, want %s", name, got, want)
		}
	}
	if !Guarded("a.send") || Guarded("a.sender") {
		t.Error("only a whole word is guarded")
	}
	// The star would stand for the word's first letter.
	verdicts(t, rows(t, "a.*end | auto |"), "ask a.send", "auto a.bend")
}

func TestTheLongestAmountsAndKinds(t *testing.T) {
	p := rows(t, "Kind | Tier | Limit", "a | auto | n 1e99/day", strings.Repeat("k", maxName)+" | auto")
	for n, want := range map[string]Tier{"1e99": Auto, "1e-100": Auto} {
		if d := Decide(match(t, p, Action{Kind: "a", Payload: Bytes(`{"n":` + n + "}")}), Facts{Used: map[string]*big.Rat{}}); d.Verdict != want {
			t.Errorf("%s: got %s", n, d.Verdict)
		}
	}
}

func TestARowOutranksDoubtAndDoubtOutranksNoRow(t *testing.T) {
	d := decide(t, rows(t, "shell | ask | runs make", "shell | ask | runs id and n > 1"), "shell", "date; id; make")
	want := []string{`"make", by p.md:3`, `"id": cannot tell whether the row applies (n > 1), by p.md:4`, `"date": no row allows it`}
	if diff := cmp.Diff(want, d.Reasons()); diff != "" {
		t.Error(diff)
	}
	if d = decide(t, rows(t, "a | auto |", "* | auto |"), "a", ""); strings.Contains(d.Reason(), "overrules") {
		t.Error(d.Reason())
	}
}

func TestAnAnswerCitesABoundedNumberOfRows(t *testing.T) {
	var lines []string
	for range maxCites + 1 {
		lines = append(lines, "a | ask |")
	}
	if d := decide(t, rows(t, lines...), "a", ""); len(d.Rows()) != maxCites || len(d.Reasons()) != maxCites {
		t.Errorf("%d rows and %d reasons", len(d.Rows()), len(d.Reasons()))
	}
}

func TestConditions(t *testing.T) {
	row := rows(t, "Kind | Tier | When | Domain | Agent", "shell | never | runs git push, rm and host != a | one | not two").Rows[0]
	var got []string
	for _, c := range row.Conditions() {
		got = append(got, fmt.Sprint(c, c.Commands))
	}
	want := []string{"runs git push, rm [[git push] [rm]]", "host != a []", "the domain is one []", "the agent is not two []"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIsJSON(t *testing.T) {
	for src, want := range map[string]bool{"{}": true, " [1]": true, `"a"`: false, "1": false, "{": false} {
		if IsJSON([]byte(src)) != want {
			t.Errorf("IsJSON(%s) is not %t", src, want)
		}
	}
}

func TestAnEqualRowOrANarrowerDomainOverrulesNothing(t *testing.T) {
	p := rows(t, "Kind | Tier | Domain", "a | ask", "a | ask", "b | auto", "b | never | not one")
	if found := p.Overruled(); len(found) > 0 {
		t.Error(found)
	}
}

func TestProtectionReachesEffectsAndCallsWithNoDirectory(t *testing.T) {
	p := rows(t, "*, shell | auto |")
	verdicts(t, p, "never shell echo > ~/.gate/policy.md", `auto mcp.fs.write {"path":"loop"}`)
	s, err := Split(Action{Kind: "mcp.fs.write", Payload: Bytes(`{"path":"a"}`)}, here)
	if err != nil {
		t.Fatal(err)
	}
	if d := Decide(p.Match(s), Facts{}); d.Verdict != Ask {
		t.Errorf("a relative path with no directory is %s", d.Verdict)
	}
}

func TestWhatTellsAStrayRowFromProse(t *testing.T) {
	for line, isRule := range map[string]bool{
		"| milk | eggs |": false, "| milk | never |": true, "db.drop | later": false, "db.drop | ask | never": true, "a.b | c": false,
		"| a.bc | x |": false, "| ab.cd | x |": true, "one two | never": true, "one two three | x | never | y": false,
	} {
		p := Parse("", []byte(line+"\n\n"+whenHeader+"| a | auto | |\n"))
		if p.Broken() != isRule {
			t.Errorf("%s: %v", line, p.Problems)
		}
	}
	if p := Parse("", []byte("| Ki | nd | Ti | er |\n|-|-|\n\n"+whenHeader)); !p.Broken() {
		t.Error("a header cut by stray pipes is taken for prose")
	}
}
