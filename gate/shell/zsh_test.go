package shell

import "testing"

func TestWhatOnlyZshWouldRun(t *testing.T) {
	checkDoubt(t, true, `
		echo $~v
		echo "$=v"
		echo $path[v]
		echo "$path[v]"
		echo $#path[v]
		v=a; touch $v:s/a/..
		echo a >! ~/.profile
		cat ***/id
		v='p ;w a'; sed $v
		v=' p ;w a '; sed $v
		v=' -e'; grep a$v b
		printf %d 'path[$(x)]'
		printf '%s %5d' a "$X"
		printf '%s %d' a 1 b c
		printf '%*s' a b
		printf '%s %d' $X
		test -t 'path[$(x)]'
		read -t a
		shift a
		exit $X
		return a
		COLUMNS=a ls
	`)
	checkDoubt(t, false, `
		echo "$v: a" $v:/a ${v}[1] ${v}:h "5$ = a" "$= b" a$
		grep "a$" b
		v='a b'; cat "$v"; for w in $v; do cat $w; done
		printf '%s %5.1f%%' "$X" 1.5 a -2
		printf '%s %b' $X
		printf a b
		n=$(wc -l <a); printf %d $n
		[ -t 1 ] && read -t 0.5 && shift 2 && exit $?
		COLUMNS=200 ls
	`)
}
