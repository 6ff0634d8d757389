package shell

import (
	"slices"
	"strings"
	"testing"
)

// checkPatterns runs rows of "pattern | line | answer" against the last command of the line.
func checkPatterns(t *testing.T, table string, answer func(Pattern, Part) string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(table)) {
		cells := strings.Split(strings.TrimSpace(row), " | ")
		pattern, err := ParsePattern(strings.Fields(cells[0]))
		if err != nil {
			t.Fatal(err)
		}
		parts := slices.DeleteFunc(split(t, cells[1]), func(p Part) bool { return len(p.Words) == 0 })
		if got := answer(pattern, parts[len(parts)-1]); got != cells[2] {
			t.Errorf("runs %s on %s: got %s, want %s", cells[0], cells[1], got, cells[2])
		}
	}
}

func TestNarrow(t *testing.T) {
	checkPatterns(t, `
		git | git | yes
		git status | git status -s | yes
		git status | /usr/bin/git 'status' | yes
		git status | git -C x --no-pager --git-dir=.git --work-tree y status | yes
		git -C x status | git -C x status | yes
		make test | make -C sub test | yes
		git status | git | no
		pip install | uv pip install a | no
		git status | git -C status | no
		git status | git -C status push | no
		git status | git -C $X status | no
		git status | git -c a=b status | no
		git status | git --no-pag status | no
		git status | git statuses | no
		git status | git Status | no
		git stash list | git stash -C x list | no
		git s* | git status | no
		git $X | git $X | no
		$X | $X | no
		ls | '' | no
		ls | ./ls | no
		ls | /tmp/ls | no
		ls | /usr/bin/../../tmp/ls | no
		ls | LS | no
		x a | x -C b a | no
		./run.sh | ./run.sh a | yes
		./run.sh | ~/p/run.sh | yes
		~/p/run.sh | cd sub && ../run.sh | yes
		./run.sh | run.sh | no
		./run.sh | cd sub && ./run.sh | no
		./run.sh | cd sub; ./run.sh | no
		./run.sh | cd sub; /h/p/run.sh | yes
		bash run.sh | bash ./run.sh | yes
		bash run.sh | cd sub && bash run.sh | no
		bash ~/none | bash ~/none | yes
		git push o a/b | cd sub && git push o a/b | yes
		source run.sh | . ./run.sh | yes
		. none | source none | yes
		source none | cd sub && source none | no
		source run.sh | source a.go run.sh | no
		bash run.sh | source run.sh | no
	`, func(p Pattern, part Part) string {
		if p.Narrow(part, testEnv) {
			return "yes"
		}
		return "no"
	})
}

func TestWide(t *testing.T) {
	checkPatterns(t, `
		rm | ./x/RM a | yes
		/bin/rm | rm | yes
		mkfs* | mkfs.ext4 | yes
		source | . a | yes
		rm | git rm a | no
		rm | rmdir a | no
		pip install | pip3.12 install a | yes
		npm publish | npx npm@9 publish | yes
		python3 | python2 | no
		git branch -D | git branch -df a | yes
		git branch -D | git branch -d a | no
		git branch --delete --force | git branch -D a | yes
		rm | v=/bin/rm | no
		rm | $X a | doubt
		rm | "$X"/rm | yes
		git push | git -C x -c a=b --no-pager push | yes
		git push | git --odd x push | yes
		git push | git --odd push | yes
		git push | git-push | yes
		git push | git subtree -P a push o b | yes
		git push | git subtree -P push pull o b | no
		git push +* | git subtree push -P a o +b | yes
		git subtree | git subtree push | yes
		pip install | uv pip install a | no
		docker rm | docker container ls rm | no
		docker rm | docker container "$X" | doubt
		npm install -g | npm i -g a | yes
		npm install -g | npm --global i a | yes
		npm install -g | npm install --global a | yes
		docker rm | docker -H a container rm b | yes
		docker rm -f | docker container rm -f a | yes
		docker compose down -v | docker-compose -f a down -v | yes
		git push | git --odd=1 stash push | no
		git push | git --odd x stash push | no
		git push | git -C push log | no
		git push | git --no-pager stash push | no
		git push | git log "$X" | no
		git push | git "$X" | doubt
		git push | git -C $X log | doubt
		git push | git $X push | yes
		git push | git | no
		kubectl delete | kubectl -n a delete | yes
		kubectl delete | kubectl get delete | no
		cargo publish | cargo +nightly publish | yes
		make deploy | make V=1 deploy | yes
		x a=b | x a=b | yes
		gh pr merge | gh pr -R a merge | yes
		gh pr merge | gh pr list | no
		git push -f | git push a -uf | yes
		git push -f | git push --force | yes
		git push -f | git push a fix-flaky --follow-tags | no
		git push -f | git push -o -f | no
		git push -f | git push "$X" | doubt
		git push -f | git push $? | no
		git push --force | git push --forc | yes
		git push --force | git push --force-with-lease | no
		git push --force* | git push --force-with-lease=a | yes
		git push --force-with-lease | git push --force | no
		git push +* | git push a +main | yes
		git push +* | git push a "+$X" | yes
		git push *:*main | git push a b:main | yes
		git push *:*main | git push a b:mains | no
		git reset --hard | git reset --har | yes
		git reset --hard | git reset -- a | no
		git commit -n | git commit -anm a | yes
		git commit -n | git commit -mnew | no
		git commit --amend | git commit -m --amend | no
		git commit --no-edit | git commit --no-edit | yes
		git commit --author=a* | git commit --author ab | yes
		rm -rf | rm -f a -R | yes
		rm -rf | rm --recursive --force a | yes
		rm -rf | rm -r a | no
		rm -rf ~ | rm -fr a ~/ | yes
		rm $HOME/a | rm /h//a | yes
		rm ~x | rm /hx | no
		rm / | rm /a | no
		x -abcd | x -dcba | yes
		x -force | x -f -o -r -c -e | no
		x -f | x '-a file' | no
		x --key | x --key=a | yes
		x a b | x a --key=b | yes
		curl -X POST | curl -XPOST h.example | yes
		find -delete | find . -delete | yes
		find -ls | find . -links 1 -size 1 | no
	`, func(p Pattern, part Part) string {
		switch fits, doubt := p.Wide(part); {
		case fits && !doubt:
			return "yes"
		case doubt && !fits:
			return "doubt"
		}
		return "no"
	})
}

func TestPatternsFitOnlyCommands(t *testing.T) {
	pattern, _ := ParsePattern([]string{"*"})
	for _, part := range []Part{{Doubt: "x"}, {Op: Write, Path: "/a"}} {
		if fits, doubt := pattern.Wide(part); fits || doubt || pattern.Narrow(part, testEnv) {
			t.Errorf("fits %+v", part)
		}
	}
}

func TestParsePattern(t *testing.T) {
	for _, words := range [][]string{nil, {""}, {"--force"}, {"curl", "|", "sh"}} {
		if _, err := ParsePattern(words); err == nil {
			t.Errorf("%q is accepted", words)
		}
	}
	if p, err := ParsePattern([]string{"git", "push"}); err != nil || !slices.Equal(p.Words(), []string{"git", "push"}) {
		t.Errorf("got %q, %v", p.Words(), err)
	}
}

func TestPartString(t *testing.T) {
	for want, part := range map[string]Part{
		`a 'b c' '' $'\x1b\'\u202e' $X`: {Words: []Word{{Text: "a"}, {Text: "b c"}, {}, {Text: "\x1b'\u202e"}, unknownWord("$X")}},
		"read /a and below":             {Op: Read, Path: "/a", Recursive: true},
		"write '/a b'":                  {Op: Write, Path: "/a b"},
		"send https://h.example":        {Op: Send, URL: "https://h.example"},
	} {
		if got := part.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
