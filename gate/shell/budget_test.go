package shell

import (
	"fmt"
	"strings"
	"testing"
)

// Work that is not charged for is a way to stall gate, and work that is charged
// too much is a needless ask. So a change to these figures should be a choice.
func TestWhatWorkCosts(t *testing.T) {
	for _, c := range []struct {
		line          string
		spent, passed int
	}{
		{`ls -l | head`, 0, 0},
		{`a; echo 'open`, 272, 0},
		{`a b > ); c`, 778, 0},
		{`a # \⏎b`, 112, 0},
		{`echo a{b,c}d{1..3} {x {}`, 3116, 0},
		{`echo s*/*.go **/d.txt`, 9738, 0},
		{`v=abcdefgh; echo $v ${v%*h}`, 576, 0},
		{`f() { echo "$@"; }; f ab cd`, 996, 0},
		{`a; for i in 1 2; do b; done`, 832, 0},
		{`v=1; $X; while a; do v=a; done`, 600, 0},
		{`trap a 0; trap b 0`, 1, 130},
		{`cd sub; cat a /dev/zero`, 81, 0},
		{`find sub -name '*.go' -exec cat {} \;`, 3816, 2},
		{`find /l -maxdepth 1 -follow`, 5376, 0},
		{`ln -s /l n; ln -s n m; cat m/plain m/*`, 10327, 0},
		{`cp -r sub n; cat n/c.go`, 6415, 0},
		{`rmdir -p a/b/c`, 4, 0},
		{`sed -i.bak -n p a`, 70, 0},
		{`xargs -I{} echo {}`, 130, 2},
		{`/l/g push`, 1536, 0},
		{`sh -c 'env a b'`, 0, 73},
		{"echo a\rb", 128, 0},
	} {
		s := follow(strings.ReplaceAll(c.line, "⏎", "\n"), testEnv)
		if budget-s.left != c.spent || s.passed != c.passed {
			t.Errorf("%q spends %d and passes on %d, want %d and %d", c.line, budget-s.left, s.passed, c.spent, c.passed)
		}
	}
}

func TestEachCapIsExact(t *testing.T) {
	numbered := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	letters := func(n int) string { return strings.Repeat("a", n) }
	for name, c := range map[string]struct {
		most int
		line func(n int) string
	}{
		"files":       {maxEffects, func(n int) string { return "cat" + numbered(" %d", n) }},
		"addresses":   {maxEffects, func(n int) string { return "curl" + numbered(" h/%d", n) }},
		"name":        {maxPath, func(n int) string { return "cat " + letters(n) }},
		"variables":   {maxVariables - 1, func(n int) string { return numbered("v%d=a;", n-1) + "w=a; cat $w" }},
		"new names":   {maxMade - 1, func(n int) string { return numbered(">%d;", n) + ">./-o" }},
		"trimmed":     {256, func(n int) string { return "v=" + letters(n) + "; cat ${v%a}" }},
		"brace depth": {MaxDepth, func(n int) string { return "echo " + nest("{a,", "b", "}", n) }},
	} {
		if inDoubt(split(t, c.line(c.most))) || !inDoubt(split(t, c.line(c.most+1))) {
			t.Errorf("%s: the cap is not %d", name, c.most)
		}
	}
}

// One long word that meets many short ones must not be copied for each of them.
func TestALongWordIsChargedEachTime(t *testing.T) {
	long := strings.Repeat("a", 4000)
	for _, line := range []string{
		"find . -name " + long + strings.Repeat(" -execdir x {} +", 5000),
		"find " + long + strings.Repeat(" -exec x {} +", 5000),
		"find " + long + strings.Repeat(" -delete", 5000),
		"sed -i" + long + " p" + strings.Repeat(" a", 5000),
		"cp" + strings.Repeat(" a", 5000) + " " + long,
		"git -C " + long + strings.Repeat(" -C .", 5000),
	} {
		s, size := follow(line, testEnv), 0
		for _, part := range s.parts {
			size += len(part.String())
		}
		if s.left >= 0 || size > 2*budget {
			t.Errorf("%s leaves %d of the budget, and gives %d bytes", brief(line), s.left, size)
		}
	}
}

func TestBudgetMayBeSpentToTheLastUnit(t *testing.T) {
	s := follow("", testEnv)
	if !s.handOver(MaxBytes) || !s.spend(budget) || inDoubt(s.parts) {
		t.Error("the last unit is refused")
	}
	if words := s.braces("{a"); len(words) != 1 || s.spend(0) || s.handOver(1) || !inDoubt(s.parts) {
		t.Error("one unit more is allowed")
	}
}

func TestReasonsAreShort(t *testing.T) {
	if text := strings.Repeat("a", 60); brief(text) != text || brief(text+"b") != text+"…" {
		t.Errorf("got %s and %s", brief(text), brief(text+"b"))
	}
}
