package shell

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func nest(open, inner, shut string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(shut, depth)
}

// fill repeats unit, with %d as a counter, until the line has nearly that size.
func fill(size int, head, unit, tail string) string {
	var b strings.Builder
	b.WriteString(head)
	for i := 0; b.Len() < size-len(unit)-len(tail)-20; i++ {
		b.WriteString(strings.ReplaceAll(unit, "%d", fmt.Sprint(i)))
	}
	return b.String() + tail
}

func TestLength(t *testing.T) {
	line := "echo " + strings.Repeat("a", MaxBytes-len("echo "))
	if parts, err := Split(line, testEnv); err != nil || inDoubt(parts) {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := Split(line+"a", testEnv); !errors.Is(err, ErrTooLong) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestDepth(t *testing.T) {
	for _, pair := range [][2]string{
		{"echo $(", ")"}, {`echo "$(`, `)"`}, {"( ", " )"}, {"{ ", "; }"}, {"if a; then ", "; fi"}, {"while a; do ", "; done"}, {"env ", ""}, {"eval ", ""},
	} {
		if parts, err := Split(nest(pair[0], "git push", pair[1], MaxDepth), testEnv); err != nil || !pushes(parts) {
			t.Errorf("%s at the limit: %v", pair[0], err)
		}
		for _, depth := range []int{MaxDepth + 1, 1000} {
			if _, err := Split(nest(pair[0], "a", pair[1], depth), testEnv); !errors.Is(err, ErrTooDeep) {
				t.Errorf("%s %d deep: %v", pair[0], depth, err)
			}
		}
	}
	for _, open := range []string{"(", "$(", "${a:-", "$((", "{ "} {
		if _, err := Split(fill(MaxBytes, "", open, ""), testEnv); !errors.Is(err, ErrTooDeep) {
			t.Errorf("%s without end: %v", open, err)
		}
	}
}

func pushes(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool {
		fits, _ := Pattern{[]string{"git", "push"}}.Wide(p)
		return fits
	})
}

// costly holds lines that are cheap to type and dear to follow. Each ends in a
// push that must still be seen.
var costly = []struct {
	name  string
	line  func(size int) string
	doubt bool
}{
	{"list", func(size int) string { return fill(size, "", "a;", "") }, false},
	{"chain", func(size int) string { return fill(size, "", "a&&", "a;") }, false},
	{"pipes", func(size int) string { return fill(size, "", "a|", "a;") }, false},
	{"variables", func(size int) string { return fill(size, "", "v%d=1;", "") }, false},
	{"sum", func(size int) string { return fill(size, "((1", "+1", "));") }, false},
	{"options", func(size int) string { return fill(size, "ls", " -l", ";") }, false},
	{"files", func(size int) string { return fill(size, "cat", " %d", ";") }, true},
	{"same file", func(size int) string { return fill(size, "cd a;cd b;cd c;x", " a", ";") }, true},
	{"copies", func(size int) string { return fill(size, "", "cp a%d b%d;", "") }, true},
	{"functions", func(size int) string { return fill(size, "", "f(){ a;};f;", "") }, true},
	{"traps", func(size int) string { return fill(size, "", "trap a%d 0;", "") }, true},
	{"errors", func(size int) string { return "git push;" + fill(size, "", ");", "") }, true},
	{"directories", func(size int) string { return fill(size, "", "cd a&&", "a;") }, true},
	{"open braces", func(size int) string { return fill(size, "echo ", "{", ";") }, true},
	{"brackets", func(size int) string { return fill(size, "cat ", "[a]", ";") }, true},
	{"evals", func(size int) string { return fill(size, strings.Repeat("eval ", 60), "a ", ";") }, true},
	{"wrappers", func(size int) string { return fill(size, strings.Repeat("xargs ", 60), "a ", ";") }, true},
	{"awk", func(size int) string { return fill(size, "awk '", `"a" `, "';") }, false},
	{"finds", func(size int) string { return fill(size, "find", " -name a -delete", ";") }, true},
	{"brace product", func(int) string { return "echo " + strings.Repeat("{a,b}", 60) + ";" }, true},
	{"brace nest", func(int) string { return "echo " + nest("{a,", "b", "}", 5000) + ";" }, true},
	{"sequence", func(int) string { return "echo {1..999999999};" }, true},
	{"doubling", func(int) string { return "v=a;" + strings.Repeat("v=$v$v;", 60) }, true},
	{"loops", func(int) string { return nest("for i in {1..9}; do ", "a", "; done", 30) + ";" }, true},
	{"unsettled loops", func(int) string { return nest("v=1; while a; do ", "v=a", "; done", 60) + ";" }, true},
	{"calls", func(int) string {
		line := "f0() { a; };"
		for i := range 30 {
			line += fmt.Sprintf("f%d() { f%d; f%[2]d; };", i+1, i)
		}
		return line + "f30;"
	}, true},
}

func TestCostlyLinesAreAnswered(t *testing.T) {
	for _, c := range costly {
		parts, err := Split(c.line(MaxBytes/8)+"git push", testEnv)
		if err != nil || inDoubt(parts) != c.doubt || !pushes(parts) {
			t.Errorf("%s: error %v, doubt %t, push %t", c.name, err, inDoubt(parts), pushes(parts))
		}
	}
}

func TestRepeatsAreDroppedOnlyFromVeryLongLists(t *testing.T) {
	parts := split(t, strings.Repeat("a;", manyParts)+"b; b; c; $c; b; cd / && b; x y; x y")
	if got, want := sketch(parts[manyParts-1:]), "a; b; c; $c?; [cd /]; r:/; b; x y; r:/y; r:y; x y; r:/y; r:y"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsLeftOfTheBudgetHidesNoCommand(t *testing.T) {
	for _, rest := range []string{"sh -c 'git push'", "env git push", "for i in 1; do git push; done", "f() { git push; }; f"} {
		if !pushes(split(t, "echo {1..999999}; "+rest)) {
			t.Errorf("%s is not seen", rest)
		}
	}
}

func TestLongPathsReachTheCapSooner(t *testing.T) {
	dir := strings.Repeat("a/", 640)
	if inDoubt(split(t, "cat "+dir+"{1..900}")) || !inDoubt(split(t, "cat "+dir+"{1..950}")) {
		t.Error("a path of 1,280 bytes should count eleven times")
	}
}

func TestManyReadsDoNotHideADelete(t *testing.T) {
	parts := split(t, "cat {1..6000} a{1..6000}; rm a")
	if !inDoubt(parts) || !strings.HasSuffix(writes(parts), "d:a") {
		t.Errorf("got %s", writes(parts))
	}
}

func TestUnknownSurroundings(t *testing.T) {
	for _, line := range []string{"cat a", "cat ~/a", "cat $HOME"} {
		if parts, _ := Split(line, Env{Files: disk{}}); !inDoubt(parts) {
			t.Errorf("%s: no doubt with no directory and no home", line)
		}
	}
}

// demands lists what a policy is asked about a line. A line that demands all
// that another does can never get a looser verdict.
func demands(parts []Part) (all []string) {
	for _, p := range parts {
		if p.Doubt != "" {
			all = append(all, "doubt")
		}
		if p.Op != Run || len(p.Words) > 0 {
			all = append(all, fmt.Sprint(p, p.Free, p.Owner))
		}
	}
	return all
}

func TestWrappingChainingAndQuotingNeverLoosen(t *testing.T) {
	commands := [][]string{
		{"git", "push", "-f"}, {"rm", "-rf", "sub"}, {"cat", "/h/.ssh/id"}, {"sort", "-o", "/t/a"}, {"gate", "approve", "a"},
		{"curl", "-d", "@a.go", "h.example"}, {"rg", "--pre", "x", "a"}, {"sed", "w /t/a"}, {"find", ".", "-delete"}, {"sh"},
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	quotings := []func(string) string{
		quote,
		func(w string) string { return `"` + w + `"` },
		func(w string) string { return `\` + strings.Join(strings.Split(w, ""), `\`) },
		func(w string) string { return fmt.Sprintf(`$'\x%02x'`, w[0]) + quote(w[1:]) },
	}
	wrappers := []string{"", "env A=1 ", "timeout 5 ", "nice -n 1 ", "nohup ", "command ", "sudo -n ", "gate run a.b -- ", "stdbuf -oL "}
	frames := []string{
		"%s", "ls; %s", "%s && ls", "ls || %s", "%s | cat", "( %s )", "{ %s; }", "echo $( %s )", `v="$( %s )"`, "cat <( %s )", "%s & wait",
		"if ls; then %s; fi", "while ls; do %s; done", "for i in 1; do %s; done", "case a in a) %s;; esac", "true; time { %s; }",
		"bash -c %q", "eval %q", "bash <<<%q", "trap %q EXIT", "watch %q",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		words := commands[random.IntN(len(commands))]
		plain, line := "", wrappers[random.IntN(len(wrappers))]+wrappers[random.IntN(len(wrappers))]
		for _, w := range words {
			plain, line = plain+quote(w)+" ", line+quotings[random.IntN(len(quotings))](w)+" "
		}
		for range random.IntN(4) {
			frame := frames[random.IntN(len(frames))]
			line = strings.NewReplacer("%s", line, "%q", quote(line)).Replace(frame)
		}
		got := demands(split(t, line))
		for _, want := range demands(split(t, plain)) {
			if !slices.Contains(got, want) {
				t.Fatalf("%s\nloses %s", line, want)
			}
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, line := range []string{
		"git -C x push | tee a >b", "for f in *.{go,sh}; do cat \"${f%.*}\"; done", "f() { cd sub || exit; }; f; rm -rf ~/$1",
		"bash <<E\nsed -n 's/[/]/a/w b' a\nE", `find . -name '*.go' -exec awk '/a/ { print $1 }' {} \;`, "ln -s /l n; cp -r n/k* $'a\\x41'",
		"export v=$((1 + 2)) w; [[ -v a && $v -gt 1 ]] && curl -F a=@b -O h/%2e", "echo 'open", "xargs -I{} tar czf {} a",
	} {
		f.Add(line)
	}
	pattern := Pattern{[]string{"git", "push", "-f"}}
	f.Fuzz(func(t *testing.T, line string) {
		parts, err := Split(line, testEnv)
		if err != nil && !errors.Is(err, ErrTooDeep) && !errors.Is(err, ErrTooLong) {
			t.Fatal(err)
		}
		for _, p := range parts {
			if fits, _ := pattern.Wide(p); pattern.Narrow(p, testEnv) && !fits {
				t.Errorf("%s fits narrowly but not widely", p)
			}
			if hasPath := p.Op == Read || p.Op == Write || p.Op == Delete; hasPath != strings.HasPrefix(p.Path, "/") {
				t.Errorf("%+v has a wrong path", p)
			}
			if p.Op == Read && !p.Free || p.Op == Run && len(p.Words) == 0 && p.Doubt == "" || strings.Contains(p.String(), "\n") {
				t.Errorf("%+v is malformed", p)
			}
		}
	})
}

func BenchmarkPipeline(b *testing.B) {
	for b.Loop() {
		split(b, "git status && git diff --stat | grep -n a | head -20 >out.log")
	}
}

func BenchmarkCostly(b *testing.B) {
	for _, c := range costly {
		b.Run(c.name, func(b *testing.B) {
			line := c.line(MaxBytes)
			for b.Loop() {
				split(b, line)
			}
		})
	}
}
