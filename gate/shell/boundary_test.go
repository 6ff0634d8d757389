package shell

import (
	"strings"
	"testing"
)

func TestCommandsAtTheBoundaries(t *testing.T) {
	checkTable(t, last, `
		echo $'\a'  => echo $'\a'
		echo {1..5..-2}  => echo 1 3 5
		echo {0..10..5}  => echo 0 5 10
		echo a "b\\"  => echo a 'b\'
		f() { echo "$@"; }; f a b  => echo a b
		v=1; ((v++)); cat $v  => cat $v ?
		v=1; ((v--)); cat $v  => cat $v ?
		v=a; f() { :; }; f; local v=b; cat $v  => cat $v ?
		v=; IFS=: $v; a  => a ?
		f() { echo a/"$@"; }; f b  => echo a/b
		time >a  =>
		time v=1; a  => a
		echo -n | sh  => sh ?
		npx --odd a b  => b
		npx --odd a  => a
		echo $~  => echo '$~'
		a # \⏎b # \⏎c  => c ?
	`)
	checkTable(t, commands, `
		export -p  => export -p
		export -n A B  => [export -n A B]?
		{ a; } >x && b && c  => a; b; c
	`)
}

func TestEffectsAtTheBoundaries(t *testing.T) {
	checkTable(t, effects, `
		((-n))  => ?
		ln -s /h/.ssh k; cat k/id  => R:/h/.ssh W:k r:/h/.ssh/id r:k r:k/id
		cat <<E >x⏎a\  => ? r:E w:x
		sed 'a b\\⏎w c'  => w:c
		sed 'a b\⏎w c'  =>
		git -C sub diff --output=a  => r:sub r:sub/a w:sub/a
		sort --out=a  => ? r:a w:a
		find sub \( \( -name a \) -o -name c.go \) -exec cat {} +  => R:sub r:sub/c.go
		find sub -name a \( \( -name b \) \) -o -name c.go -exec cat {} +  => R:sub r:sub/c.go
		find sub -iname 'C.G~' -exec cat {} +  => R:sub r:sub/{}
	`)
}

func TestAwkAtTheBoundaries(t *testing.T) {
	checkDoubt(t, false, `
		awk 'match($0, /a/) && (/system/)'
		awk '{ print "" }'
		awk '{ n = a / b } END { print n; m = "system" }'
		awk '# c⏎"system"'
	`)
	checkDoubt(t, true, `
		awk '{ a~system("x") }'
		awk '# c⏎system("x")'
		awk '/[/]"/ { system("x") } # "'
		awk '/ab"system"'
	`)
}

func TestAnOptionsValueMayHideASubcommand(t *testing.T) {
	pattern, err := ParsePattern([]string{"git", "push"})
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{"git -C $X log": true, `git -C "$X" log`: false, "git -C": false, "git --no-pager log $X": false} {
		if fits, doubt := pattern.Wide(split(t, line)[0]); fits || doubt != want {
			t.Errorf("%s: fits is %t, and doubt %t", line, fits, doubt)
		}
	}
}

func TestALongDirectoryIsStillFollowed(t *testing.T) {
	dir := strings.Repeat("d", 2*wordCost)
	if got := writes(split(t, "cd "+dir+" && git -C sub diff --output=a")); got != "w:"+dir+"/sub/a" {
		t.Error(got)
	}
}

func TestTheLongestNameIsStillRead(t *testing.T) {
	for _, head := range []string{"", "a,"} {
		name := "/" + strings.Repeat("b", maxPath-len(head)-1)
		if got := effects(split(t, "x "+head+name)); !strings.Contains(got, "r:"+name) {
			t.Errorf("after %q: %.40s", head, got)
		}
	}
}

// Once gate has stopped noting new names, a new link must not slip by.
func TestALinkPastTheCapOnNewNames(t *testing.T) {
	var line strings.Builder
	for i := range maxMade {
		line.WriteString(">" + strings.Repeat("a", i%100+1) + strings.Repeat("b", i/100) + ";")
	}
	if inDoubt(split(t, line.String()+">z")) || !inDoubt(split(t, line.String()+"ln -s /h/.ssh z")) {
		t.Error("a plain file is in doubt, or a link is not")
	}
}
