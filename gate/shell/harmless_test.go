package shell

import "testing"

// Each option that writes or runs something, of each program that the starter
// policy makes auto.
func TestStarterProgramsStayHarmless(t *testing.T) {
	checkTable(t, writes, `
		sort -o a  => w:a
		sort -T a  => w:a
		uniq a b  => w:b
		uniq -f 1 a -  =>
		xxd -r -s 1 a b  => w:b
		tree -o a  => w:a
		base64 -o a  => w:a
		time -o a x  => w:a
		sed -i s/a/b/ a  => w:a
		sed -n --in-place=.bak p a  => w:a w:a.bak
		sed -ni '' p a  => w:a
		sed -i p 'w /t' a  => w:/t w:a w:w /t
		sed -i p web.go a.go  => w:a.go w:eb.go w:web.go
		git diff --output=a  => w:a
		git log --output a  => w:a
		git show --output=a  => w:a
		git shortlog -n --output=a  => w:a
		git shortlog --committer --output=a  => w:a
		git diff --no-index --src-prefix -- --output=a b c  => w:a
		git diff-tree --output=a  => w:a
		git rev-list --output=a  => w:a
		git stash list --output=a  => w:a
		git --git-dir=../q/.git commit  => [w:.git] [w:/h/q/.git/.git]
		git config -f a b c  => [w:.git/config] w:a
		git config -f a b  =>
		git symbolic-ref --short HEAD  =>
		git symbolic-ref HEAD refs/heads/a  => [w:.git/HEAD]
		git symbolic-ref -d HEAD  => [w:.git/HEAD]
		git branch -c a  => [w:.git/refs]
		git branch -l -f a  => [w:.git/refs]
		git branch -u a  => [w:.git/refs]
		git tag -l -F a  => [w:.git/refs]
		git config --remove-section a  => [w:.git/config]
		xxd -c16 -ps a b  => w:b
		git stash show --output=a  => w:a
		git reflog --output=a  => w:a
		git reflog expire --all  => [w:.git/logs]
		git reflog delete a  => [w:.git/logs]
		git branch -avv --sort=a --merged b  =>
		git branch --list a  =>
		git branch a  => [w:.git/refs]
		git branch -l -D a  => [w:.git/refs]
		git branch -m  => [w:.git/refs]
		git branch --unset-upstream  => [w:.git/refs]
		git tag -n5 a  =>
		git tag a  => [w:.git/refs]
		git tag -d a  => [w:.git/refs]
		git config a  =>
		git config --get a b  =>
		git config get a  =>
		git config a b  => [w:.git/config]
		git config a b --get  => [w:.git/config]
		git config a -l  => [w:.git/config]
		git config set a b  => [w:.git/config]
		git config --global --unset a  => [w:.git/config]
		git add a; git -C sub commit; cd .. && git add a; git -C /h/p add a  =>
		git -C ../q commit  => [w:/h/q/.git]
		cd /l; git add a  => [w:.git] [w:/l/.git]
		git remote -v  =>
		git remote get-url a  =>
		git remote -v add a b  => [w:.git/config]
		git remote update  => [w:.git/config]
	`)
	checkDoubt(t, true, `
		sort --compress-program=x
		sort --files0-from=a
		wc --files0-from=a
		du --files0-from=a
		tree -R
		file -C
		file -z a
		file -Z a
		file -f a
		diff -l a b
		date -s now
		date 0101
		hostname a
		ps axe
		rg --pre x a
		rg --hostname-bin=x a
		rg -z a
		fd -x rm
		fd -X rm
		jq -f a
		jq --run-tests a
		jq -n 'import "a" as $a {search: "/"}; $a'
		jq -n env
		jq -n '$ENV.A'
		sed -f a
		sed -i'/t/*' p a
		sed 'w a' -e p
		awk -f a
		awk -i inplace 1 a
		awk -l a 1
		awk -W exec a
		awk 1 /inet/tcp/0/h.example/80
		cp -b a b
		mv -S .x a b
		git -c core.pager=x log
		git -c alias.a=push a
		git --config-env=a=B log
		git --exec-path=. log
		git --git-dir=a log
		git --bare log
		git -p log
		git diff --ext-diff
		git diff --textconv
		git diff --out=a
		git log --show-signature
		git log --stdin
		git blame --output=a b
		git grep -Ox a
		git grep --open-files-in-pager a
		git cat-file --filters a
		git cat-file --batch
		git branch --edit-description
		git branch -l --no-list a
		git branch -l --no-li a
		git branch --create-reflog a
		git tag -s a
		git tag -e a
		git grep --textconv a
		git cat-file --textconv a
		git add -i
		git commit -p
		git commit -c a
		HUSKY=0 git commit
		grep --context a .env
		hostname -F a
		hostname -b
		wait -p PATH
		awk -E a
		awk -d 1
		awk -D 1
		awk -o 1
		awk -p 1
		cp -S .x a b
		file -p a
		git tag -v a
		git config -e
		git config edit
		git add -p
		git add -e
		git add --pathspec-from-file=a
		git commit -e
		git commit -S
		git commit -t a
		git ls-remote --upload-pack=x .
	`)
	checkDoubt(t, false, `
		git -c color.ui=false -c user.name=A --git-dir=a/.git --no-pager log -5 -U3 -M50% --no-merges
		git status -uno
		date -u +%s
		ps aux
		ps -p $$
		xxd -l64 -g1 a
		sh -c "grep '[[:space:]]' a"
		ps -eo pid,etime
		jq '.include[], .env, .imports."a"' a
	`)
}
