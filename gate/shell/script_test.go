package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestSedScripts(t *testing.T) {
	checkTable(t, effects, `
		sed -n '1,40p;$=;0~2d;/a/I,+3{p;q5};\,w,!l'  =>
		sed 's/w a/e/g;s|a\|w|b|2;y/we/ew/'  =>
		sed 's/[^/]*/word/;s/[]/[:alpha:]/]/w/'  =>
		sed ':a;N;$!ba;/x/{b end };t'  =>
		sed 'a w b;w c'  =>
		sed 'i\⏎w a\⏎w b'  =>
		sed '# w a'  =>
		sed 'i\⏎a\\⏎w b'  => w:b
		sed '#⏎W a;b'  => w:a;b
		sed 's/a/b/gw a'  => w:a
		sed 's/a/[/;w a'  => w:a
		sed 'y/[/a/;w a'  => w:a
		sed -e p -e '/a/ , /b/ ! w a' b  => r:b w:a
		sed ':a}#;w a'  => w:a
		sed 'w /dev/stdout'  =>
		sed '1r a⏎R b'  => r:a r:b
		sed 's/a/b/ge'  => ?
		sed '1e rm a'  => ? d:a r:a
		sed ':a a;w b'  => ?
		sed 's/a/b'  => ?
		sed 's/[a/b/'  => ?
		sed 'séaébé'  => ?
		sed k  => ?
	`)
}

// GNU sed refuses, under --sandbox, just the scripts that touch files or run commands.
func TestSedScriptsAreReadAsSedDoes(t *testing.T) {
	if exec.Command("sed", "--sandbox", "p").Run() != nil {
		t.Skip("needs GNU sed")
	}
	scripts := generate("", []string{
		"s/", "s/", "/", "/", "/", "y/", "s,", ",", "[", "]", "[:alpha:]", "^", `\`, "\n", ";", ";", " ", "#", "{", "}", "!", "1", "$",
		"a", "i", "p", "g", ":", "b", "w f", "w f", ";w f", "\nw f", "e", "r f",
	}, 8)
	for _, script := range scripts[:len(scripts)/4] {
		out, _ := exec.Command("sed", "--sandbox", "-n", "-e", script).CombinedOutput()
		reader := sedReader{rest: script}
		if strings.Contains(string(out), "sandbox") && reader.commands() && len(reader.actions) == 0 {
			t.Errorf("%q writes, reads or runs something", script)
		}
	}
}

func TestAwkPrograms(t *testing.T) {
	checkDoubt(t, false, `
		awk -F: -v a=b '$3 > 5 || /a|b"/ { print $1 " -> " $2; n++ } n > 3 { exit }' a
		awk '$0 ~ /^[^]a]\/[[:space:]]\[/ { printf "%s | system\n", a || b }'
		awk '{ s += $1 } END { print s / NR }'
		awk '$1 / 2 > $2 / 3'
		awk '{ print length(sprintf("%d", $1 > 2)) }'
		awk '{ a = $1 / 2; b = c[1]/3; printf "%d\n", a }'
		awk '{ print ($1 > 5 ? "a" : "b"); printf("%d", $1 > 2) }'
		awk '# the "system⏎{ filesystem = $1; printf "%s\n", extensions }'
	`)
	checkDoubt(t, true, `
		awk 'BEGIN { system("x") }'
		awk '{ "x" | getline }'
		awk '{ print > "a" }'
		awk '{ printf("a;") | "x" }'
		awk -e 'BEGIN { ARGV[1] = "a" }'
		awk 'BEGIN { print ENVIRON["A"] }'
		awk '@load "a"'
		awk '{ sys\⏎tem("x") }'
		awk '{ a = b / 1; system("x"); c = d / 1 }'
		awk '{ print a / 1 > "b/c" }'
		awk '/[/]"/ { system("x") } #"'
		awk '#"⏎{ system("x") } #"'
		awk '{ print "a > b }'
		awk '{ print 1system("x") }'
		awk '{ n_print = 1⏎for (print > "a"; 0;) n++ }'
		awk '{ print ($1 > 5) > "a" }'
		awk '{ if (n_print) print (a) > "a" }'
		awk '{ print ("x" | "y") }'
		awk 'a == 1⏎/"/ { system("x") } #"'
		awk '{ if (a) /"/; system("x") } #"'
		awk '# a\⏎{ print "\n" }'
	`)
}
