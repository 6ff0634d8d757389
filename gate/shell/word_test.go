package shell

import "testing"

func TestQuotesBracesAndTildes(t *testing.T) {
	checkTable(t, last, `
		g'it' "pu"\sh  => git push
		echo "" '' "a\b\"" 'it'\''s'  => echo '' '' 'a\b"' 'it'\''s'
		$'\x67\151\u0074' $'\U00000061\t\'\x4'  => git $'a\t\'\x04'
		$'a\0b'  => a\0b ?
		$'\u00e9'  => \u00e9 ?
		$'\cA'  => \cA ?
		{git,push}  => git push
		echo a{b,c{d,e}}f {x} {} {a}b,c}  => echo abf acdf acef {x} {} a}b c
		echo {1..3} {3..1..2} {08..10} {-1..1} {a..e..2} {C..A}  => echo 1 2 3 3 1 08 09 10 -1 0 1 a c e C B A
		echo "{a,b}" \{a,b} {a\,b} {ab..cd} {1..}  => echo {a,b} {a,b} {a,b} {ab..cd} {1..}
		cat {Z..a}  => cat {Z..a} ?
		echo $HO{ME,}  => echo $HOME $HO ?
		echo {$,}HOME  => echo '$HOME' HOME ?
		echo $HOME/{a,b}  => echo /h/a /h/b
		echo ~ ~/a "~" \~ ~"/a" a~ of=~/a --x=~ ~+  => echo /h /h/a ~ ~ ~/a a~ of=/h/a --x=~ /h/p
		cat ~root/a  => cat ~root/a ?
		cat ~h/a  => cat /h/a ?
		cat a=b:~  => cat a=b:~ ?
		cat =ls  => cat =ls ?
		cat @(a|b)  => cat @(a|b) ?
	`)
}

func TestGlobs(t *testing.T) {
	checkTable(t, last, `
		echo *  => echo a.go b.go 'my notes' run.sh sub
		echo *.go ?.go [a].go [!a].go [^a].go [a-b].go  => echo a.go b.go a.go b.go a.go b.go b.go a.go b.go
		echo "*".go \*.go *.rs [a [  => echo '*.go' '*.go' '*.rs' [a [
		echo .e* .*  => echo .env .. .env
		echo */ */*.go */c.go */none  => echo sub/ sub/c.go sub/c.go '*/none'
		echo **/*.go **/d.txt  => echo a.go b.go sub/c.go sub/deep/d.txt
		echo ~/.s*/i? /l/*/id  => echo /h/.ssh/id /l/keys/id
		echo r[[:alpha:]]n.sh r[]u]n.sh  => echo run.sh run.sh
		cd sub && echo *.go  => echo c.go
		cd sub; echo *.go  => echo a.go b.go c.go
		touch ./-o; echo -*  => echo -o
		mkdir -p n/m; echo n*/m  => echo n/m
		cp -r sub n; echo n/*.go  => echo n/c.go
		v='*.go'; echo $v "$v"  => echo a.go b.go '*.go'
		echo /huge/*  => echo /huge/* ?
		./*.sh  => ./run.sh ?
	`)
}

func TestVariables(t *testing.T) {
	checkTable(t, last, `
		cat $HOME "${PWD}" $(pwd) ${HOME:-x} ${HOME:?}  => cat /h /h/p /h/p /h /h
		cd sub; cat $PWD  => cat $PWD ?
		cd sub; cat $(pwd)  => cat $(pwd) ?
		cat $X  => cat $X ?
		cat ${X:-a}  => cat a ?
		echo $X "$?" $(a) ${#X} ${X%a} ${X[@]} ${X:1:2} ${X@Q}  => echo $X $? $(a) ${#X} ${X%a} ${X[@]} ${X:1:2} ${X@Q}
		v='a b'; echo $v "$v"  => echo a b 'a b'
		v=; cat $v "$v"  => cat ''
		v=; $v  => v=
		v=a w=$v; cat $w  => cat a
		v='a  b'; w=$v; cat "$w"  => cat 'a  b'
		v=~/a; cat $v  => cat /h/a
		v=a.b.c; cat ${v%.*} ${v%%.*} ${v#*.} ${v##*.} ${v%x}  => cat a.b a b.c c a.b.c
		v=ab; cat ${v%?}  => cat ${v%?} ?
		v=a; cat ${v/a/b}  => cat ${v/a/b} ?
		v=git; $v push  => git push ?
		export v=a; cat $v  => cat a
		v=a; export v; cat $v  => cat a
		v=a; export v=b w=$v; cat $v $w  => cat b a
		v=a; local v=b; cat $v  => cat $v ?
		v=a; declare v; cat $v  => cat $v ?
		v=a; export "v=b"; cat $v  => cat $v ?
		v=a; v=b cat $v  => cat a
		v=b true; cat $v  => cat $v ?
		v=a; x && v=b; cat $v  => cat $v ?
		v=a; x && v=a; cat $v  => cat a
		v=a; (v=b); v=c | x; v=d & cat $v  => cat a
		v=a; v+=b; cat $v  => cat $v ?
		v=a; v[0]=b; cat $v  => cat $v ?
		v=a; v=(b); cat $v  => cat $v ?
		v=a; v=$(x); cat $v  => cat $v ?
		v=a; read v; cat $v  => cat $v ?
		v=a; read -a v; cat $v  => cat $v ?
		v=a; unset v; cat $v  => cat $v ?
		v=a; printf -v v b; cat $v  => cat $v ?
		v=a; printf -vv b; cat $v  => cat $v ?
		v=a; mapfile v; cat $v  => cat $v ?
		v=a; getopts x v; cat $v  => cat $v ?
		v=; : ${v:=b}; cat $v  => cat $v ?
		v=a; ((v=1)); cat $v  => cat $v ?
		v=a; exec {v}>/dev/null; cat $v  => cat $v ?
		v=a; { v=b; } <none; cat $v  => cat $v ?
		v=a; while x; do cat $v; v=b; done  => v=b ?
		v=a; sh -c 'cat $v'  => cat $v ?
		REPLY=a; read; cat $REPLY  => cat $REPLY ?
		env -i sh -c 'cat $HOME'  => cat $HOME ?
		sh -c 'cat $HOME $0 "$1"' a b  => cat /h a b
		sh -c 'cat $0'  => cat $0 ?
		for f in *.go; do cat "$f"; done  => cat b.go
		for f in $(x); do cat "$f"; done  => cat $f ?
		for f; do cat "$f"; done  => cat $f ?
		cat "$(cat <<'E'⏎a $b⏎⏎E⏎)"  => cat 'a $b'
		cat "$(cat <<E⏎$HOME \$b⏎E⏎)"  => cat '/h $b'
		cat "$(cat <<-E⏎	a⏎	E⏎)"  => cat a
		cat "$(cat <<E⏎$b⏎E⏎)"  => cat $b ?
		cat "$(cat x <<E⏎a⏎E⏎)"  => cat $'$(cat x <<E\na\nE\n)' ?
		cat "$(cat 3<<E⏎a⏎E⏎)"  => cat $'$(cat 3<<E\na\nE\n)' ?
	`)
}

func TestVariablesThatChangeWhatRuns(t *testing.T) {
	checkDoubt(t, true, `
		PATH=. ls
		PATH=.
		PATH+=:.
		path=(.)
		export PATH=.
		export "PATH=."
		export PATH
		declare -x LD_PRELOAD=x
		local GIT_DIR=x
		env GATE_HOME=x gate check a
		env -u GATE_SOCKET gate check a
		env 'BASH_FUNC_ls%%=() { x; }' ls
		unset HOME
		sudo PAGER=x ls
		IFS=/ ls
		IFS=/
		for PATH in .; do ls; done
		read PATH
		printf -v PATH .
		printf %n PATH
		printf -- '%5n' PATH
		printf "$F" PATH
		printf $F
		: ${PATH:=.}
		((PATH=1))
		exec {PATH}>/dev/null
		command export PATH=.
		export $X
		declare -n r=PATH
		declare -i n=1
		declare -a v=$X
		declare 'v=($(x))'
		readonly v=1
		export() { x; }; export v=1
		set -f
		set -o posix
		shopt -s dotglob
		hash -p ./x ls
		PYTHONPATH=. x
	`)
	checkDoubt(t, false, `
		A=1 LC_ALL=C FILE_PATH=x PYTHONUNBUFFERED=1 ls
		export A=1 B
		export A=$(x)
		declare -a v=(a b)
		while IFS= read -r line; do echo "$line"; done
		set -euo pipefail
		set +e -- a
		printf '%s\n' "$X"
		printf "$X"
		printf '100%%n %s' a
		printf
	`)
}

// Bash runs a substitution that it finds in the subscript of an arithmetic operand.
func TestValuesThatBashMayRun(t *testing.T) {
	checkDoubt(t, true, `
		echo $((x))
		echo $(($x + 1))
		echo $((1 + -(x)))
		echo $(($(a)))
		v='a[$(x)]'; echo $((v))
		v=w; echo $((v))
		echo $(('a[$(x)]'))
		echo $((a$?))
		((x++))
		((x += 1))
		((x = y))
		((a[0] = 1))
		((0 && (x = 1))); echo $((x))
		let x+1
		for ((i = 0; i < n; i++)); do :; done
		i=0; while a; do echo $((i)); read i; done
		echo ${a[x]}
		echo ${a:x}
		echo ${a:0:x}
		a[x]=1
		a=([x]=1)
		echo ${!x}
		echo ${x@P}
		echo ${ x;}
		echo "${x:-'$(a)'}"
		echo ${x:-<(a)}
		echo ${PATH[0]:=.}
		[[ $x -eq 1 ]]
		[[ 1 -lt x ]]
		[[ -v $x ]]
		[[ -v 'a[$(x)]' ]]
		test -v 'a[$(x)]'
		[ "$a" "$b" ]
		[ -n $a ]
		[ "$@" ]
		read 'a[$(x)]'
		unset 'a[$(x)]'
		echo $(($(wc -l a)))
		echo $(($(wc -l <a 2>&1)))
	`)
	checkDoubt(t, false, `
		echo $((1 + 0x1f * (2 - 8#7) == 3)) $(($? + RANDOM + ${#x}))
		v=-1; echo $((v))
		i=0; while a; do i=$((i + 1)); ((i++, i += 2)); done
		for ((i = 0; i < 3; i++)); do echo $i; done
		for i in 1 2; do echo $((i * 2)); done
		n=$(a | wc -l); [ $n -gt 0 ] && [[ $n -gt $(wc -c <a) ]]
		cat <<E⏎E
		echo ${a[0]} ${a[*]} ${x:-'a b'} ${PIPESTATUS[0]}
		[[ $x == a* && -v y && -n $x ]]
		[ "$a" = "$b" ] || [ -z "$a" ] || test -f "$a" || [ $? -eq 0 ]
	`)
}

func TestRedirects(t *testing.T) {
	checkTable(t, effects, `
		a >b >>c >|d &>e &>>f 2>g >&h  => w:b w:c w:d w:e w:f w:g w:h
		a <b 3<c  => r:b r:c
		a <>b  => r:b w:b
		a >/dev/null 2>&1 <&- >&2 </dev/null >/dev/stderr </dev/stdin 3>&4-  =>
		{ a; } >b; while a; do a; done <c  => r:c w:b
		a >/dev/tty  => w:/dev/tty
		a >/dev/null/../x  => w:/dev/null/../x
		a >"$X"  => ? w:$X
		a >out.$$  => ? w:out.$$
		a >~/.s*/id  => r:/h/.ssh/id w:/h/.ssh/id
		a > >(b)  =>
		a >/dev/tcp/h.example/80  => send tcp://h.example:80
		a </dev/udp/h.example/53  => send udp://h.example:53
		a 1<b >/dev/stdout  => ? r:b w:/dev/stdout
		a <b 2>&0 >/dev/stderr  => ? r:b w:/dev/stderr
		a <b >/dev/stdin  => ? r:b w:/dev/stdin
		a 3<b >/dev/fd/3  => ? r:b w:/dev/fd/3
		a </proc/self/cwd/x  => ? r:/proc/self/cwd/x
		a <//proc/1/./root/x  => ? r://proc/1/./root/x
		a </proc/cpuinfo  => r:/proc/cpuinfo
		v=a; v=b >$v  => ? w:$v
		rm /dev/null  => d:/dev/null
	`)
}

func TestOneCommandHasEachEffectOnce(t *testing.T) {
	checkTable(t, sketch, `
		tee a a ./a >a  => w:a; tee a a ./a; r:a
		tee a; tee a  => tee a; r:a; w:a; tee a; r:a; w:a
		while x; do curl h.example; v=1; >a; done  => x; curl h.example; fetch http://h.example; [v=1]; w:a
		grep -r a sub <sub  => R:sub; grep -r a sub
	`)
}
