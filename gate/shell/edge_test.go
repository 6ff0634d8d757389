package shell

import "testing"

// A command may stop short at any word.
func TestEveryProgramWithFewWords(t *testing.T) {
	lookupProgram("ls")
	for name := range index {
		for _, words := range []string{"", " ''", " -", " --", " a", " a b", " a b c"} {
			if parts := split(t, "command '"+name+"'"+words); len(parts) < 2 {
				t.Errorf("%s%s gives no part of its own", name, words)
			}
		}
		for _, o := range lookupProgram(name).options {
			if line := name + " '" + o.name + "'"; len(split(t, line)) == 0 {
				t.Errorf("%s gives no part", line)
			}
		}
	}
}

func TestWordsAtTheEdges(t *testing.T) {
	checkTable(t, commands, `
		command  => [command]
		echo a\  => echo 'a\'
		echo $'\x41' $'\101' $'\tb'  => echo A A $'\tb'
		echo {,} {,a} {9..10} {0..1} {-01..1} {1..1} {a..a} {z..y} {Y..Z} {A..B}  => echo a 9 10 0 1 -01 000 001 1 a z y Y Z A B
		echo {}a,b} x{}a,b}  => echo {}a,b} x}a xb
		echo a.g[o] [ab][.]go a[ a[]  => echo a.go a.go b.go a[ a.go
		awk a.*  => awk a.go?
		sh -c a.*  => [sh -c a.go]; ?; a.go
		watch a.*  => [watch a.go]; ?; a.go
		# \⏎a  => ?; a
		); a  => ?; a
		sh -c 'echo $1 $2' a b  => [sh -c 'echo $1 $2' a b]; echo b $2
		printf -v  => printf -v
		printf --  => printf --
		printf %n  => printf %n
		printf -v a %n PATH  => printf -v a %n PATH?
		trap a  => trap a
		export -p A  => [export -p A]
		declare v=$X  => [declare v=$X]
		awk '{ print "" } //'  => awk '{ print "" } //'
		awk '"'  => awk '"'
		awk '/]x[/ { print ">" }'  => awk '/]x[/ { print ">" }'?
		awk '/[[a]/ { print ">" }'  => awk '/[[a]/ { print ">" }'?
		awk '/a/ { print "\">" }'  => awk '/a/ { print "\">" }'
	`)
}

func TestOperandsAtTheEdges(t *testing.T) {
	checkTable(t, effects, `
		grep -e a b c d  => r:b r:c r:d
		cp -t n a b  => r:a r:b r:n w:n/a w:n/b
		git clone a b c  => [w:b] r:a r:b r:c
		sed -i p 'w b'  => r:w b w:w b
		sed 'i\'  =>
		sed 's~a~b~'  =>
		sed 's/[[.].]/]/b/'  =>
		x -./a -k=b/c --long/d  => r:a r:b/c
		grep -R a /m  => R:/m R:/m/deep/keys
		git show :a  => r::a r:a
		mkdir n; echo n*/a  => r:n w:n
		curl -O h/%41  => fetch http://h/%41 w:A
		curl -O h/%4  => fetch http://h/%4 w:%4
		find sub -maxdepth 0 -exec cat {} +  => r:sub
		find . -maxdepth 2 -name '*.txt' -exec cat {} +  => R:. r:*.txt
		find sub -name d.txt -exec cat {} +  => R:sub r:sub/deep/d.txt
		find sub -exec + \;  => R:sub
		find sub -name  => R:sub
	`)
}
