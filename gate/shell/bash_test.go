package shell

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	bashSeed  = flag.Uint64("bash.seed", 1, "seed for the lines that are compared with bash")
	bashLines = flag.Int("bash.lines", 1000, "how many lines to compare with bash")
)

// runLines runs each line in a subshell with no programs on its PATH, in a
// directory of empty files, and returns what each printed.
func runLines(t *testing.T, shell, prelude string, lines []string) (outputs []string, env Env) {
	t.Helper()
	program, err := exec.LookPath(shell)
	if err != nil || shell == "bash" && exec.Command(program, "-c", "((BASH_VERSINFO >= 5))").Run() != nil {
		t.Skipf("needs %s 5", shell)
	}
	dir, files := t.TempDir(), disk{}
	for _, name := range []string{"a", "ab", "b.c", "a b", "d/a"} {
		name = filepath.Join(dir, name)
		files[name] = ""
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(program, "-c", prelude+`
		for ((n = 0; ; n++)); do IFS= read -r -d '' line || exit 0; (eval "$line") </dev/null 2>/dev/null; printf '\1'; done`)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir + "/d", "PATH=/nonexistent", "LC_ALL=C"}
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\x00") + "\x00")
	out, err := cmd.Output()
	if outputs = strings.Split(string(out), "\x01"); err != nil || len(outputs) != len(lines)+1 {
		t.Fatalf("%s gave %d answers for %d lines: %v", shell, len(outputs)-1, len(lines), err)
	}
	return outputs, Env{Dir: dir, Home: dir + "/d", Files: files}
}

func generate(prefix string, pieces []string, most int) []string {
	random := rand.New(rand.NewPCG(*bashSeed, 0))
	lines := make([]string, *bashLines)
	for i := range lines {
		lines[i] = prefix
		for range 1 + random.IntN(most) {
			lines[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return lines
}

func inDoubt(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Doubt != "" })
}

func TestWordsAreThoseOfBash(t *testing.T) {
	lines := generate(`v='a  b'; e=; g='a*'; q='"x\y" {1,2} ~'; printf '%s\0' - `, []string{
		" ", " ", "a", "b", "d/", "1", "3", "03", "-", "=", "a=", ":", "#", "!", "%", "é", ".c",
		`''`, `""`, `'a b'`, `"a b"`, `'$v'`, `'\'`, `"\\"`, `"\a"`, `"\$"`, `"\""`, `"'"`, `\ `, `\a`, `\\`, `\'`, `\$`, "\\\n", "\"a\\\nb\"",
		`$'\n'`, `$'\x61\142'`, `$'\''`, `$'\u0061'`, `$"a"`, `"*"`, `\*`, `","`, `\,`, `"{"`, `\}`, `"~"`,
		"$v", `"$v"`, "${v}", "$e", `"$e"`, "$g", `"$g"`, "$q", `"$q"`, "$HOME", `"$PWD"`, "${v:-x}", "${v% *}", `"${v##a}"`, "${v#* }", "${v%%b*}",
		"{", "}", ",", "{", "}", ",", "..", "{a,b}", "{,a}", "{1..3}", "{c..a}", "{01..5..2}", "{}", "~", "~/", "~+", "?", "a*", "[ab]", "[!a]",
	}, 7)
	outputs, env := runLines(t, "bash", "", lines)
	compared := 0
	for i, line := range lines {
		parts, err := Split(line, env)
		last := slices.IndexFunc(parts, func(p Part) bool { return len(p.Words) > 0 && p.Words[0].Text == "printf" })
		if err != nil || inDoubt(parts) || slices.ContainsFunc(parts[last].Words, func(w Word) bool { return w.Unknown }) ||
			strings.Contains(line, "..") && strings.ContainsAny(line[40:], "*?[$") { // globs can leave the directory
			continue
		}
		got := ""
		for _, w := range parts[last].Words[2:] {
			got += w.Text + "\x00"
		}
		if compared++; got != outputs[i] {
			t.Errorf("%q\ngate: %q\nbash: %q", line[strings.Index(line, " - "):], got, outputs[i])
		}
	}
	if compared < len(lines)*3/4 {
		t.Errorf("only %d of %d lines were known well enough to compare", compared, len(lines))
	}
	t.Logf("compared %d lines", compared)
}

func TestNoCommandHidesFromTheParser(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) { checkMarks(t, shell) })
	}
}

// Whenever the shell runs the function mark, gate must see it run, or doubt the line.
func checkMarks(t *testing.T, shell string) {
	lines := generate(": ", []string{
		" mark ", " mark ", "\nmark\n", ";mark;", "$(mark)", "`mark`", "<(mark)", " ", "a", ":", "\n", "\n", ";", "&&", "|", "\t",
		"'", "'", `"`, `"`, `\`, `\`, "\\\n", "#", " #", "`", "\\`", "$(", "$(: ", ")", "${x:-", "${x#", "${x/", "}", "$'", "$", "$((", "))", "$[", "]",
		" <<E\n", " <<'E'\n", " <<-E\n", " <<E", "\nE\n", "\nE", "E", " <<<", ";[[ a =~ ", ";[[ a == ", " ]]", "(", "{", ",",
		"${x:-'", "'}", `"${x:-`, `}"`, "`: ", `"$(: `, `)"`, ";case a in ", "a)", ";esac",
	}, 8)
	outputs, env := runLines(t, shell, `exec 9>&1; mark() { printf "<$n>" >&9; }`, lines)
	all, ran := strings.Join(outputs, ""), 0 // a process substitution may print late
	for i, line := range lines {
		if !strings.Contains(all, "<"+strconv.Itoa(i)+">") {
			continue
		}
		ran++
		parts, _ := Split(line, env)
		if !inDoubt(parts) && !slices.ContainsFunc(parts, func(p Part) bool { return len(p.Words) > 0 && p.Words[0].Text == "mark" }) {
			t.Errorf("it runs mark in %q, but gate sees: %s", line, sketch(parts))
		}
	}
	if ran < len(lines)/40 {
		t.Errorf("it ran mark in only %d of %d lines", ran, len(lines))
	}
	t.Logf("it ran mark in %d lines", ran)
}
