package shell

import "testing"

func TestEverySimpleCommandIsAPart(t *testing.T) {
	checkTable(t, sketch, `
		a; b & c⏎d  => a; b; c; d
		a && b || c | d |& e  => a; b; c; d; e
		! a; (b); { c; }  => a; b; c
		if a; then b; elif c; then d; else e; fi  => a; b; c; d; e
		while a; do b; done; until c; do d; done  => a; b; c; d
		case $(a) in $(b)) c;; *) d;& x) e;; esac  => a; b; c; d; e
		for x in 1 2; do a; done  => a; a
		for ((i=0; i<3; i++)); do a; done  => a
		select x in 1; do a; done  => a; a
		echo $(a) "$(b)" <(c) >(d)  => a; b; c; d; echo $(a) $(b) /dev/fd/63 /dev/fd/63
		x=$(a) y=1  => a; [x=$(a) y=1]
		x=$(a) b  => a; b
		x=($(a) $(b))  => a; b; [x=]
		echo ${x:-$(a)} ${x/$(b)/$(c)}  => a; b; c; echo $(a) ${x/$(b)/$(c)}
		[[ $(a) == $(b) && ! ( -n $(c) ) ]]  => a; b; c
		a <<E⏎$(b)⏎E  => b; a
		a <<'E'⏎$(b)⏎E  => a
		a <<\E⏎$(b)⏎E  => a
		a <<<$(b)  => b; a
		time a  => a
		time -p a | b  => a; b
		time -v a  => [time -v a]; a
		coproc a  => ?; a
		exit; a  => [exit]; a
		a # b  => a
		# a  =>
	`)
}

func TestDirectoryFollowsTheScript(t *testing.T) {
	checkTable(t, writes, `
		cd sub && >x  => w:sub/x
		cd sub; >x  => w:sub/x w:x
		cd sub || >x  => w:x
		cd sub || exit 1; >x  => w:sub/x
		cd sub || exit 1 2; >x  => w:sub/x w:x
		cd sub || exit <none; >x  => w:sub/x w:x
		cd sub || (exit); >x  => w:sub/x w:x
		cd sub || exit & >x  => w:x
		! cd sub && >x  => w:x
		! cd sub || >x  => w:sub/x
		cd sub && a || >x  => w:sub/x w:x
		cd sub || cd /t && >x  => w:/t/x w:sub/x
		(cd sub) && >x  => w:x
		{ cd sub; } && >x  => w:sub/x
		echo $(cd sub) && >x  => w:x
		cd sub | a && >x  => w:x
		a | cd sub && >x  => w:sub/x w:x
		cd sub >x  => w:x
		cd && >x  => w:/h/x
		cd .. && >x  => w:/h/x
		cd /t && cd - && >x  => w:x
		cd - && >x  => ? w:x
		cd "$D" && >x  => ? w:$D/x
		cd "$D"; cd /t && >x  => ? w:/t/x
		cd /l/keys && >x  => w:/l/keys/x
		cd -P /l/keys && >x  => w:/h/.ssh/x
		cd /l/keys/.. && >x  => w:/l/keys/../x w:/l/x
		command cd sub && >x  => w:sub/x
		builtin cd sub && >x  => w:sub/x
		env cd sub && >x  => w:x
		/bin/cd sub && >x  => w:x
		time cd sub && >x  => w:sub/x
		pushd sub && >x  => w:sub/x
		pushd sub && popd && >x  => w:sub/x w:x
		popd && >x  => ? w:x
		pushd +1 && >x  => ? w:x
		if cd sub; then >x; else >y; fi  => w:sub/x w:y
		if cd sub; then :; else exit; fi; >x  => w:sub/x
		if a; then exit; fi; >x  => w:x
		if a; then cd sub || exit; fi; >x  => w:sub/x w:x
		case a in a) cd sub || exit;; b) >x;; esac; >y  => w:sub/y w:x w:y
		case a in a) cd sub || exit;& b) >x;; esac  => w:sub/x w:x
		while a; do >x; cd /t; done  => w:/t/x w:x
		while cd /t; do >x; done  => w:/t/x
		until cd /t; do >x; done  => w:/t/x w:x
		while a; do cd /t && break; cd /h/p || exit; done; >x  => w:/t/x w:x
		for i in 1; do cd /t && break; cd /h/p || exit; done; >x  => w:/t/x w:x
		for i in 1; do (cd /t && break); done; >x  => w:x
		for d in /a /b; do (cd $d && >x); done  => w:/a/x w:/b/x
		f() { cd /t || exit; }; f; >x  => w:/t/x
		f() { cd /t && return; cd /u || exit; }; f; >x  => w:/t/x w:/u/x
		cd() { :; }; cd sub && >x  => ? w:x
		while a; do g; >x; g() { cd /t; }; done  => w:/t/x w:x
		f() { >x; }; cd /t && f  => w:/t/x
		f() { >x; }; cd /t  => w:/t/x w:x
		trap '>x' EXIT; cd /t  => w:/t/x w:x
		sh -c 'cd sub' && >x  => w:x
		env -C sub tee x && >y  => w:sub/x w:y
		git -C sub diff --output=x && >y  => w:sub/x w:y
	`)
}

func TestEndlessDirectoriesAreDoubt(t *testing.T) {
	for _, line := range []string{"while a; do cd ..; cd b; cd c; done; >x", "cd a; cd b; cd c; cd d; >x"} {
		if !inDoubt(split(t, line)) {
			t.Errorf("%s: no doubt", line)
		}
	}
	if line := "cd a; cd b; cd c; >x"; inDoubt(split(t, line)) {
		t.Errorf("%s: eight places should be judged", line)
	}
}

func TestRunPartKnowsItsDirectory(t *testing.T) {
	for line, want := range map[string]string{"a": "/h/p", "cd sub && a": "/h/p/sub", "cd sub; a": "", "cd $D && a": "", "cd /h/p; a": "/h/p"} {
		if parts := split(t, line); parts[len(parts)-1].Dir != want {
			t.Errorf("%s runs in %q, want %q", line, parts[len(parts)-1].Dir, want)
		}
	}
}

func TestFunctionsAliasesAndTraps(t *testing.T) {
	checkTable(t, sketch, `
		f() { a; }  => a
		f() { a; }; f; f  => [f]; a; [f]; a
		f() { echo "$1" $2; }; f x 'y z'  => [f x 'y z']; echo x y z
		f() { echo "$@"; }; f x 'y z'  => [f x 'y z']; echo x 'y z'
		f() { echo "$@"; }; f  => [f]; echo
		f() { shift; echo $1; }; f x y  => [f x y]; [shift]; echo $1
		f() { echo "$2"; }; f $X y  => [f $X y]; echo $2
		x && f() { a; }; f  => x; f; a
		(f() { a; }); f  => f; a
		f() { a; }; unset -f f; f  => [unset -f f]; f; a
		f() { a; }; command f  => [command f]; f; a
		f() { a; }; f() { b; }; f  => [f]; a; b
		f() { f; }; f  => [f]; [f]; ?
		v=1; f() { local v=2; echo $v; }; f; echo $v  => [v=1]; [f]; [local v=2]; echo 2; echo $v
		alias l='a; b'  => alias 'l=a; b'?; a; b
		() { a; }  => ?; a
		alias  => alias
		trap a EXIT; b  => trap a EXIT; b; a
		trap a sigint DEBUG  => trap a sigint DEBUG?; a
		trap - EXIT  => trap - EXIT
		trap 'cd /' INT  => trap 'cd /' INT; [cd /]; r:/; ?
		eval 'a; b' c  => eval 'a; b' c?; a; b c; r:c
		eval -- a  => eval -- a?; a
	`)
}

func TestParseErrorsKeepWhatCanBeRead(t *testing.T) {
	checkTable(t, sketch, `
		a; echo 'open  => ?; a; echo ''
		a && echo "open  => ?; a; echo open
		a $(b  => ?; b; a ?
		if a; then b  => ?; a; b
		a ); b  => ?; a; b
		a⏎fi⏎b  => ?; a; i; b
		a >  => ?; a
		a; ${  => ?; a; '$'
		a # \⏎b  => ?; a; b
		a "#" \⏎b  => a '#' b; r:#; r:b
		echo \\\⏎b  => ?; echo $'\\\nb'
	`)
	for line, want := range map[string]string{
		"echo a\r#; b": "?; echo 'a_#'; b; echo a",
		"a\x00b":       "?; ab; ab",
		"a; \xff; b":   "?; a; b",
	} {
		if got := sketch(split(t, line)); got != want {
			t.Errorf("%q: got %s, want %s", line, got, want)
		}
	}
}
