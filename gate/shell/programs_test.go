package shell

import (
	"strings"
	"testing"
)

func TestEveryEntryIsWellFormed(t *testing.T) {
	lookupProgram("ls")
	seen := map[string]bool{}
	for _, text := range []string{builtinsText, wrappersText, readText, searchText, writeText, gitText, webText} {
		for line := range strings.Lines(text) {
			if line = strings.TrimSuffix(line, "\n"); line == "" || line[0] == '#' || line[0] == '\t' {
				continue
			}
			for name := range strings.SplitSeq(line, ", ") {
				if seen[name] || index[name] == "" {
					t.Errorf("%s has two entries, or no blank line before its own", name)
				}
				seen[name] = true
			}
		}
	}
	for name := range index {
		p := lookupProgram(name)
		all := p.traits
		for _, role := range p.operands {
			all |= role
		}
		for _, o := range p.options {
			all |= o.roles
			if !p.traits.has(keyed|unbundled) && !strings.ContainsAny(o.name[:1], "-+") {
				t.Errorf("%s: %q is not an option", name, o.name)
			}
			if first, _ := p.option(o.name); first.roles != o.roles || first.values > o.values {
				t.Errorf("%s: %s is listed in two ways", name, o.name)
			}
		}
		if all.has(misspelt) || all.has(changes) && len(p.lists["changes"]) != 1 {
			t.Errorf("%s: a role is misspelt, or its list is missing", name)
		}
		for _, check := range p.checks {
			if _, exact := p.option(check.subject); !exact && !hasWord("operand first", check.subject) {
				t.Errorf("%s: a check is about %s, which is not listed", name, check.subject)
			}
		}
	}
	if 1<<len(roleNames) != misspelt {
		t.Error("roleNames and the constants are out of step")
	}
}

func TestOptionSyntax(t *testing.T) {
	checkTable(t, effects, `
		sort -o a b  => r:a r:b w:a
		awk -i inplace 1 a  => ? r:a w:a
		sort b -roa  => r:a r:b w:a
		sort -ro a  => r:a w:a
		sort --output=a  => r:a w:a
		sort --output a  => r:a w:a
		sort --o=a  => ? r:a w:a
		sort --r a  => ? r:a
		sort --out a  => ? r:a w:a
		sort -- -o  => r:-o
		sort -t -o a  => r:a
		sort -o  =>
		sort --odd=a -  => ? r:a
		sort -ry  => ?
		sort --help  =>
		head -20 -n5 a  => r:a
		cat -20  => ?
		head a -n a.go  => r:a r:a.go
		rg --no-anything a b  => R:b
		cat --no-anything  => ?
		tree -Lo 2 a  => R:. r:a w:a
		touch ./-oa; sort -*  => ? r:-oa r:a w:-oa w:a
	`)
}

func TestWhatReadersRead(t *testing.T) {
	checkTable(t, effects, `
		ls  => r:.
		ls -R sub  => R:sub
		du -sh  => R:.
		grep .env a  => r:a
		grep -e .env -f a b  => r:a r:b
		grep -A 3 a  =>
		grep -r a  => R:.
		grep -r --context 3 a  => R:.
		fd --base-directory ~ --search-path /l  => R:/h R:/l
		grep -d recurse a ~  => R:/h
		grep -r --include=.env --exclude=b a  => R:. r:.env
		grep -R a /l  => R:/l R:/l/g R:/l/keys
		rg a  => R:.
		x | rg a  =>
		x | rg -f - --files  => R:.
		rg --files sub  => R:sub
		rg -g '!.env' -g '*.sh' a sub  => R:sub r:*.sh r:run.sh
		diff a b  => R:a R:b
		jq --arg a b --rawfile c d .include e  => r:d r:e
		test -f a -a .env = b  => r:a
		[[ -d a ]]  => r:a
		echo .env ~/.ssh/*  => r:/h/.ssh/id
		basename "$X" .env  =>
		cat ~/.ssh/$X  => ? r:/h/.ssh/$X
		cd ~/.ssh  => r:/h/.ssh
		xargs -a a echo  => r:a
		git show HEAD:.env  => r:.env r:HEAD:.env
		git log -L1,2:a --grep .env -- ':(top)b' ':!c' ':^d' ':(exclude)e' :/f  => r:1,2:a r::/f r:a r:b r:f
		git add '.e*'  => R:.e* R:.env
		git grep a  => R:.
		git -C sub commit -m .env -F a  => r:sub r:sub/a
	`)
}

func TestArgumentsOfOtherPrograms(t *testing.T) {
	checkTable(t, effects, `
		x a -v --long  => r:a
		x --key=a -f/b -I../c k=~/d  => r:../c r:/b r:/h/d r:a r:k=/h/d
		x --key=~/a  => r:/h/a
		x @a h:b  => r:@a r:a r:b r:h:b
		x file:///a https://h.example/.env  => r:/a
		x 'fix the .env' 'my notes'  => r:my notes
		x -r ~  => R:/h
		x a,src=/b,c=d  => r:/b r:/b,c=d r:a,src=/b,c=d
		docker run -v ~/.ssh:/k i  => r:/h/.ssh r:/h/.ssh:/k r:/k
		ag -A 3 a  => R:.
		docker exec c grep -r a /; cat b  => r:b
		x "$Y"  => ? r:$Y
		./run.sh  => r:run.sh
		git gc a  => r:a r:gc
		/bin//rm a  => d:a r:/bin//rm r:a
		./rm --odd  => r:rm
	`)
}

func TestWhatWritersWrite(t *testing.T) {
	checkTable(t, writes, `
		tee -a a b  => w:a w:b
		mkdir -p -m 700 a  => w:a
		touch -r a b  => w:b
		chmod -R +x a  => W:a
		chmod -x a  => w:a
		rm -f a  => d:a
		rm -rf a  => D:a
		rmdir -p a/b/c  => d:a d:a/b d:a/b/c
		rmdir -p /a/b  => d:/a d:/a/b
		shred a  => d:a w:a
		dd if=a of=~/b bs=1  => w:/h/b
		cp a.go b  => w:b
		cp a.go sub  => w:sub/a.go
		cp a.go b.go n  => w:n/a.go w:n/b.go
		cp a.go n/  => w:n/a.go
		cp -t /t a.go  => w:/t/a.go
		cp -r a.go n  => w:n
		cp -r sub n  => W:n
		cp -r sub/ /l  => W:/l/sub [W:/l]
		cp -rT sub /l  => W:/l [W:/l/sub]
		cp --parents sub/c.go /l  => w:/l/sub/c.go
		cp a.go  => w:a.go
		mkdir n; cp a.go n  => [w:n/a.go] w:n
		mv a.go b  => [d:a.go] w:a.go w:b
		mv a.go /dev/null  => ? [d:a.go] w:a.go
		mv sub /l  => W:/l/sub W:sub [D:sub]
		ln -s /l/plain  => w:plain
		ln /l/plain n  => w:/l/plain w:n
		cp -l /l/plain n  => w:/l/plain w:n
		install -d a b  => w:a w:b
		install -m 644 a.go /t/b  => w:/t/b
		scp a.go u@h.example:b  => send ssh://u@h.example
		rsync -a h.example:a n  => W:n
		tar czf a sub  => w:a
		tar -cf - sub  =>
		tar tf a  =>
		tar cfC a /t b  => w:/t/a w:a
		tar xf a  => ?
		gzip a  => w:a
		gzip -c a  =>
		perl -pi -e s/a/b/ a  => w:a
		git rm -r a  => [D:a]
		git rm --cached a  =>
		git mv a.go b  => [d:a.go] [w:a.go] [w:b]
		uv run rm a  => d:a
		git restore sub .  => [W:sub] [w:.]
		git clean -fd -e a sub  => [D:sub]
		git clean -n sub  =>
		git -C sub restore .  => [W:sub]
		rimraf .  => [D:.]
		uv run --odd b rm a  => d:a
		git stash push -m a b  => [W:b]
		vim -c x a  => [w:a]
		yq . a  =>
		prettier --write a  => [w:a]
		go build -mod=mod -o a ./sub  => [w:a]
	`)
}

func TestLinksThatTheLineMakes(t *testing.T) {
	checkTable(t, writes, `
		ln -s /l/plain n; >n  => w:/l/plain w:n
		ln -s /l n; >./n/x  => W:n w:/l/x w:n/x
		ln -s /l n; cd n && >x  => W:n w:/l/x w:n/x
		ln -s /l/plain n; >nn  => w:n w:nn
		cp -r /l n; >n/keys/x  => W:n w:/l/keys/x w:n/keys/x
		cp -r /l n; >n/plain  => W:n w:n/plain
		cp /l/plain n; >n  => w:n
		cp -r /m/. /l  => W:/l
		cp -rT /m/deep /l  => W:/l [W:/l/deep] w:/l/keys
		cp -s /l/plain sub/deep/keys; cp -r /m/. sub  => W:sub w:/l/plain w:sub/deep/keys
	`)
	checkTable(t, effects, `
		ln -s ../.env sub/n  => R:../.env R:sub/../.env W:sub/n r:sub/n
	`)
}

func TestWeb(t *testing.T) {
	checkTable(t, effects, `
		curl -sSL h.example/a --url https://h.example  => fetch http://h.example/a fetch https://h.example
		curl h.example/?u=a://b  => fetch 'http://h.example/?u=a://b'
		curl -X head -H 'From: a@b' h.example  => fetch http://h.example
		curl -XDELETE h.example  => send http://h.example
		curl h.example -sd a=1  => send http://h.example
		curl --json '{"to":"a@b"}' h.example  => send http://h.example
		curl -d @a --data-urlencode n@b h.example  => r:a r:b send http://h.example
		curl -F 'n:=@"a",b;type=x' -F 'm=<c' h.example  => r:a r:b r:c send http://h.example
		curl -T a h.example  => r:a send http://h.example
		curl smtp://h.example  => send smtp://h.example
		curl -o a -D - h.example  => fetch http://h.example r:a w:a
		curl -O h.example/a/%2eb?c=/d  => fetch 'http://h.example/a/%2eb?c=/d' w:.b
		curl file:///h/%2essh/id%  => r:/h/.ssh/id%
		curl FILE:/a  => r:/a
		curl -T a file://localhost/t  => W:/t r:/t r:a
		curl 'http://[::1]/a'  => fetch http://[::1]/a
		wget h.example  => fetch http://h.example w:index.html
		wget -nv -P /t h.example/a/  => fetch http://h.example/a/ r:/t w:/t/index.html w:index.html
		wget -qO- h.example  => fetch http://h.example
		wget --spider --method=PUT h.example  => send http://h.example
		wget --post-file=a -O b h.example  => r:a r:b send http://h.example w:b
	`)
	checkDoubt(t, true, `
		curl -K a
		curl -x p.example h.example
		curl --resolve a h.example
		curl -H 'Host: o.example' h.example
		curl -w '%output{a}' h.example
		curl -OJ h.example
		curl '{a,b}.example'
		curl 'h[1-9].example'
		curl 'h.example\@o.example'
		curl -O 'h.example/{a,b}'
		curl 'file:///{a,b}'
		curl -O file:///a
		curl "$URL"
		wget -r h.example
		wget -i a
		wget -e a=b h.example
	`)
}

func TestChangesThatARowForTheProgramCovers(t *testing.T) {
	checkTable(t, writes, `
		git clean -fd  => [d:.]
		git -C ~ clean -fd  => [D:/h]
		git -C ~ clean -nd  =>
		rename s/a/b/ c  => [w:c]
		setfacl -Rm u:a:rw sub  => [W:sub]
		openssl enc -in a -out b  => [w:b]
	`)
}
