package gate

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"gate/gate/shell"
)

// files is a small file system: each path holds "dir", "file", or where it links to.
type files map[string]string

var machine = files{
	"/h": "dir", "/h/p": "dir", "/h/p/src": "dir", "/h/p/a.txt": "file", "/h/p/prod.db": "file",
	"/h/p/.git": "dir", "/h/p/.git/hooks": "dir", "/h/p/.env": "file",
	"/h/p/.gemini": "dir", "/h/p/.gemini/settings.json": "file",
	"/h/.ssh": "dir", "/h/.ssh/id": "file", "/h/.ssh/config": "/h/dots/ssh", "/h/out": "dir", "/h/out/deep": "dir",
	"/h/p/keys": "/h/.ssh", "/h/p/out": "/h/out", "/h/p/in": "/h/p/src/a/b", "/h/back": "/h/p/a.txt", "/h/p/loop": "?",
	"/h/.gate": "dir", "/h/.gate/policy.md": "/h/sync/rules.md", "/h/.codex": "dir", "/h/.codex/hooks.json": "/h/dots/hooks",
}

func (f files) Look(name string) shell.File {
	at := "/"
	for piece := range strings.SplitSeq(name, "/") {
		if at = path.Join(at, piece); f[at] == "?" {
			return shell.File{}
		} else if strings.HasPrefix(f[at], "/") {
			at = f[at]
		}
	}
	return shell.File{Real: at, Exists: f[at] != "" || at == "/", Dir: f[at] == "dir" || at == "/"}
}

func (f files) List(dir string) (entries []shell.Entry, _ error) {
	for name, what := range f {
		if path.Dir(name) == f.Look(dir).Real {
			entries = append(entries, shell.Entry{Name: path.Base(name), Dir: what == "dir", Link: what[0] == '/'})
		}
	}
	slices.SortFunc(entries, func(a, b shell.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

var here = Place{Root: "/h/p", Home: "/h", Files: machine, GateHome: "/h/.gate", Policy: "/h/.gate/policy.md", Protected: []string{"/opt/bin/gate"}}

// saturday is a Saturday, at 23:30.
var saturday = time.Date(2027, 1, 2, 23, 30, 0, 0, time.UTC)

const whenHeader = "| Kind | Tier | When |\n|---|---|---|\n"

// rows makes a policy of rows under a header, by default Kind, Tier and When.
func rows(t testing.TB, lines ...string) *Policy {
	t.Helper()
	src := whenHeader
	if strings.HasPrefix(lines[0], "Kind") {
		src, lines = lines[0]+"\n-|-\n", lines[1:]
	}
	p := Parse("p.md", []byte(src+"| "+strings.Join(lines, " |\n| ")+" |\n"))
	if p.Broken() {
		t.Fatalf("%q: %s", lines, p.Locate(p.Problems[0]))
	}
	return p
}

func match(t testing.TB, p *Policy, a Action) *Match {
	t.Helper()
	a.Dir = here.Root
	s, err := Split(a, here)
	if err != nil {
		t.Fatal(err)
	}
	return p.Match(s)
}

func decide(t testing.TB, p *Policy, kind, payload string) Decision {
	t.Helper()
	return Decide(match(t, p, Action{Kind: kind, Payload: Bytes(payload)}), Facts{Now: saturday})
}

// verdicts checks steps of the form "VERDICT KIND PAYLOAD".
func verdicts(t *testing.T, p *Policy, steps ...string) {
	t.Helper()
	for _, step := range steps {
		want, rest, _ := strings.Cut(step, " ")
		kind, payload, _ := strings.Cut(rest, " ")
		if d := decide(t, p, kind, payload); d.Verdict.String() != want {
			t.Errorf("%s: got %s: %s", step, d.Verdict, d.Reason())
		}
	}
}
