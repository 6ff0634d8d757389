package shell

import "testing"

func TestWrappers(t *testing.T) {
	checkTable(t, commands, `
		env -i -u A B=1 a -x  => [env -i -u A B=1 a -x]; a -x
		env - a  => [env - a]; a
		env -- A=1 a  => [env -- A=1 a]; a
		env  => env
		env -S 'a b'  => env -S 'a b'?; a b
		env -S a b  => [env -S a b]?; a; a b
		/usr/bin/env a  => [/usr/bin/env a]; a
		./env a  => ./env a; a
		ENV a  => ENV a; a
		timeout -s KILL -k5 30 a  => [timeout -s KILL -k5 30 a]; a
		timeout --sig=KILL 30 a  => [timeout --sig=KILL 30 a]?; a
		timeout --odd 30 a  => [timeout --odd 30 a]?; a
		timeout $T a  => [timeout $T a]?; a
		timeout 1 echo $X  => [timeout 1 echo $X]; echo $X
		nice -5 nice -n 5 nohup a  => [nice -5 nice -n 5 nohup a]; [nice -n 5 nohup a]; [nohup a]; a
		stdbuf -oL setsid -f a  => [stdbuf -oL setsid -f a]; [setsid -f a]; a
		command -p a  => [command -p a]; a
		command -v a $X  => [command -v a $X]
		exec a  => [exec a]; a
		exec -a b a  => [exec -a b a]?; a
		flock f -c 'a; b'  => [flock f -c 'a; b']; a; b
		watch -n 1 'a |' b  => [watch -n 1 'a |' b]; a; b
		busybox rm a  => [busybox rm a]; rm a
		sudo -nu root A=1 a  => sudo -nu root A=1 a; a
		doas -u root a  => doas -u root a; a
		sudo -i  => sudo -i?
		su root -c a  => su root -c a?; a
		ssh -p 22 host -t a 'b; c'  => ssh -p 22 host -t a 'b; c'; a b; c
		ssh host  => ssh host?
		ssh host <<E⏎a⏎E  => ssh host; a
		ssh -N host  => ssh -N host
		ssh -o ProxyCommand=x host a  => ssh -o ProxyCommand=x host a?; a
		ssh -o BatchMode=yes host a  => ssh -o BatchMode=yes host a; a
		ssh host 'a >b'  => ssh host 'a >b'; ?; a
		ssh host 'cat *'  => ssh host 'cat *'; cat *?
		uv run --with b a  => uv run --with b a; [a]
		git rebase -x 'a; b'  => git rebase -x 'a; b'; a; b
		git bisect run a  => git bisect run a; a
		uv run --odd b a  => uv run --odd b a; [b a]; [a]
		uv run --odd=b a b  => uv run --odd=b a b; [a b]
		uv run --odd --with b a  => uv run --odd --with b a; [a]
		strace -s 9 -P b a  => strace -s 9 -P b a?; 9 -P b a; b a; a
		direnv exec . a  => direnv exec . a; [a]
		mise x node -- a  => mise x node -- a; [a]
		conda run -n b a  => conda run -n b a; [a]
		cross-env PATH=. a  => cross-env PATH=. a; ?; [a]
		python3 -u -mpip install -m  => python3 -u -mpip install -m; [pip install -m]
		python a -m b  => python a -m b
		python -m  => python -m
		nix develop . -c a -b  => nix develop . -c a -b; [a -b]
		fd -e go -x rm -f  => fd -e go -x rm -f?; rm -f
		docker exec -it -u b c a  => docker exec -it -u b c a; [a]
		kubectl -n b exec c -- a  => kubectl -n b exec c -- a; [a]
		tmux new -d -s b 'a; c'  => tmux new -d -s b 'a; c'; a; c
		hyperfine -w 1 'a b' -p c d  => hyperfine -w 1 'a b' -p c d; c; a b; d
		hyperfine -L x a,b '{x}'  => hyperfine -L x a,b {x}?; {x}
		concurrently -n x,y a 'b c'  => concurrently -n x,y a 'b c'; a; b c
		watchexec -e go -- a b  => watchexec -e go -- a b; a b
		python3.12 -m pip install  => python3.12 -m pip install; [pip install]
		uv tool run --from b a  => uv tool run --from b a; [a]
		rustup run stable a  => rustup run stable a; [a]
		corepack npm publish; corepack enable  => corepack npm publish; [npm publish]; corepack enable
		docker compose -f b exec -T c a  => docker compose -f b exec -T c a; [a]
		echo a | at now  => echo a; at now?; a
		/l/g push  => /l/g push; [git push]
		ln -s /usr/bin/git n; ./n push  => ln -s /usr/bin/git n; ./n push; [git push]
		$X a  => $X a?
		export A=1; export; set; export -p  => [export A=1]; export; set; export -p
	`)
}

func TestXargs(t *testing.T) {
	checkTable(t, commands, `
		xargs  => [xargs]; echo $INPUT
		xargs -0 -n1 cat  => [xargs -0 -n1 cat]; cat $INPUT?
		xargs -I{} echo a{} b  => [xargs -I{} echo a{} b]; echo a{} b
		xargs -I % cat %  => [xargs -I % cat %]; cat %?
		xargs -i cat {}  => [xargs -i cat {}]; cat {}?
		xargs -I{} -n2 echo {}  => [xargs -I{} -n2 echo {}]; echo {} $INPUT
		xargs -J% cat a  => [xargs -J% cat a]; cat a $INPUT?
		xargs -I{} sh -c 'echo {}'  => [xargs -I{} sh -c 'echo {}']; [sh -c echo {}]; ?; echo {}
		xargs env  => [xargs env]; [env $INPUT]; $INPUT?
		xargs sh <<<a  => [xargs sh]; sh $INPUT?
	`)
}

func TestShells(t *testing.T) {
	checkTable(t, commands, `
		sh -c 'a; b'  => [sh -c 'a; b']; a; b
		bash -euo pipefail -lc a  => [bash -euo pipefail -lc a]; a
		bash +ex +o xtrace -oc pipefail a  => [bash +ex +o xtrace -oc pipefail a]; a
		bash -c -- a  => [bash -c -- a]; a
		/bin/zsh -c a  => [/bin/zsh -c a]; a
		bash -c "$X"  => [bash -c $X]; ?; $X?
		bash -ic a  => [bash -ic a]?; a
		fish -c a  => [fish -c a]?; a
		sh -c 'a &>/dev/null'  => [sh -c 'a &>/dev/null']?; a
		sh -c 'echo $((1))'  => [sh -c 'echo $((1))']; echo $((1))
		bash -c 'a &>/dev/null'  => [bash -c 'a &>/dev/null']; a
		bash run.sh -c a  => bash run.sh -c a
		bash --version  => bash --version
		bash  => [bash]?
		bash <run.sh  => [bash]?
		bash -s a <<E⏎b⏎E  => [bash -s a]; b
		bash <<<a  => [bash]; a
		bash <<<a <run.sh  => [bash]?
		bash <<<a >&2  => [bash]; a
		bash 3<<<a  => [bash]?
		bash <<<bash  => [bash]; [bash]?
		bash <<E⏎echo $X⏎E  => [bash]; ?; echo $X
		{ read x; bash; } <<<'#a'  => read x; [bash]?
		bash <<E⏎read -n1⏎#a⏎E  => [bash]; read -n1?
		bash <<E⏎head -c1⏎cat -⏎E  => [bash]; head -c1?; cat -?
		bash <<E⏎ls | head; cat a; git log⏎E  => [bash]; ls; head; cat a; git log
		bash -c bash <<<a  => [bash -c bash]; [bash]?; a
		find -exec bash \; <<<a  => find -exec bash ';'; [bash]?; a
		exec <<<a; bash  => [exec]; [bash]?
		echo -n a b | sh  => echo -n a b; [sh]?; a b
		printf 'a\nb' | sh  => printf 'a\nb'; [sh]?; a; b
		cat <<E | sh⏎a⏎E  => cat; [sh]?; a
		x a | sh  => x a; [sh]?
		bash /dev/stdin  => bash /dev/stdin?
		bash <(a)  => a; bash /dev/fd/63?
	`)
}

func TestSourceMayBeLiftedOnlyForAKnownFile(t *testing.T) {
	for line, want := range map[string]bool{
		"source run.sh": true, ". ./run.sh a": true, "source $X": false, "source run.sh $X": false,
		"source": false, "source <(a)": false, "source /dev/stdin <<<a": false,
	} {
		for _, part := range split(t, line) {
			if len(part.Words) > 0 && hasWord("source .", part.Words[0].Text) && (part.Script != want || part.Doubt == "" || part.Free) {
				t.Errorf("%s: got %+v", line, part)
			}
		}
	}
	checkTable(t, last, `
		v=a; source run.sh; echo $v  => echo $v ?
		source /dev/stdin <<<a  => a ?
	`)
}

func TestGateItself(t *testing.T) {
	checkTable(t, commands, `
		gate check shell 'gate approve a'  => [gate check shell 'gate approve a']
		gate --json take a; gate help approve; gate --version; gate  => [gate --json take a]; [gate help approve]; [gate --version]; [gate]
		gate lint a; gate propose; gate skill; gate explain a  => [gate lint a]; [gate propose]; [gate skill]; [gate explain a]
		gate approve a  => gate approve a OWNER
		gate hook claude  => gate hook claude OWNER
		gate --agent check approve  => gate --agent check approve OWNER
		gate -- approve  => gate -- approve OWNER
		~/bin/gate grant a  => /h/bin/gate grant a OWNER
		GATE approve  => GATE approve OWNER
		./gate check a  => ./gate check a
		gate $X  => gate $X?
		gate approve$X  => gate approve$X?
		gate check --policy=a b  => [gate check --policy=a b]?
		gate --policy a check b  => [gate --policy a check b]?
		gate run --wait 1m kind -- a -x  => [gate run --wait 1m kind -- a -x]; a -x
		gate mcp name -- gate approve  => [gate mcp name -- gate approve]; gate approve OWNER
		expect -c 'spawn gate approve'  => expect -c 'spawn gate approve'?; spawn gate approve; gate approve OWNER
		expect <<<'spawn gate approve'  => expect; spawn gate approve; gate approve OWNER
		gate mcp name  => [gate mcp name]
	`)
}

func TestFind(t *testing.T) {
	checkTable(t, effects, `
		find  => R:.
		find -P sub /t -name .env -o ! \( -type f \) -newermt x -print  => R:/t R:sub
		find /l -follow  => R:/l R:/l/g R:/l/keys
		find -L /l  => R:/l R:/l/g R:/l/keys
		find sub -newer a.go  => R:sub r:a.go
		find sub -name -delete  => R:sub
		find sub -fprint a -fprint0 b -fls c -fprintf d -delete  => R:sub r:a r:b r:c r:d w:a w:b w:c w:d
		find sub -name '*.go' -delete  => R:sub d:sub/c.go
		find sub -name '*.rs' -delete  => R:sub d:sub/*.rs
		find sub \( -name '*.go' -o -path 'sub/deep/*' \) -delete  => R:sub d:sub/c.go d:sub/deep/d.txt
		find sub/deep -type d -delete  => D:sub/deep R:sub/deep
		find ~ -maxdepth 1  => r:/h
		find ~ -maxdepth 2  => R:/h
		find sub/deep -delete  => D:sub/deep R:sub/deep d:sub/deep/d.txt
		find sub -files0-from a  => ? R:sub r:a
		find sub -odd  => ? R:sub
		find $X  => ? R:$X
	`)
	checkTable(t, last, `
		find . -name '*.go' -exec cat {} +  => cat ./a.go ./b.go ./sub/c.go
		find . -maxdepth 1 -name '*.go' -exec cat {} +  => cat ./a.go ./b.go
		find . -name '.e*' -ok cat {} \;  => cat ./.env
		find sub -maxdepth 0 -exec cat {} + -maxdepth 1  => cat sub sub/c.go sub/deep sub/deep/d.txt
		find sub -maxdepth x -type f -exec cat {} +  => cat sub/c.go sub/deep/d.txt
		find sub -maxdepth  => find sub -maxdepth
		find sub -name x -exec cat {} + -follow  => cat sub/x ?
		find sub -type f -exec cat {} +  => cat sub/c.go sub/deep/d.txt
		find sub ! -type f -exec cat {} +  => cat sub sub/c.go sub/deep sub/deep/d.txt
		find sub -name x -o -exec cat {} +  => cat sub sub/c.go sub/deep sub/deep/d.txt
		find sub -exec cat {} + -name x  => cat sub sub/c.go sub/deep sub/deep/d.txt
		find . \( -name 'a.*' -o -iname '*.TXT' \) -exec cat {} +  => cat ./a.go ./sub/deep/d.txt
		find sub -name deep -prune -o -name '*.go' -exec cat {} +  => cat sub/c.go
		find sub -name '*.go' -o -exec cat {} +  => cat sub sub/deep sub/deep/d.txt
		find sub -name '*.go' -size 1 -o -exec cat {} +  => cat sub sub/c.go sub/deep sub/deep/d.txt
		find sub -name x -o -name y , -type d -exec cat {} +  => cat sub sub/deep
		find sub -type f -not -path '*/deep/*' -exec cat {} +  => cat sub/c.go
		find sub/ -type f -not -path '*/deep/*' -exec cat {} +  => cat sub/c.go sub/deep/d.txt
		find sub -type f ! -name '?.go' ! -path '[s]*' -exec cat {} +  => cat sub/c.go sub/deep/d.txt
		find sub ! \( -name 's*' -o -name 'd*' \) -exec cat {} +  => cat sub/c.go
		find sub ! ! -true -a -name c.go -exec cat {} +  => cat sub/c.go
		find sub -name 'd*' \( -name c.go -o -type f -exec cat {} + \)  => cat sub/deep/d.txt
		find sub -type f -iname '[x]' -exec cat {} +  => cat sub/c.go sub/deep/d.txt
		find sub/deep -name x \) -exec cat {} +  => cat sub/deep sub/deep/d.txt
		find sub/deep -type f ! -name '*.txt' -exec cat {} +  => cat sub/deep/{}
		find sub -name c.go -exec cp {} {}.bak \;  => cp sub/c.go sub/c.go.bak
		find sub -exec echo + \; -exec git push \;  => git push
		find sub -exec git push  => git push
		find sub -execdir cat {} \;  => cat sub/{} ?
		find sub -name x -exec {} \;  => sub/x ?
		find /huge -type f -exec cat {} +  => cat /huge/{} ?
		find -L sub -name c.go -exec cat {} +  => cat sub/c.go sub/c.go ?
		find sub -exec \;  => find sub -exec ';'
	`)
}
