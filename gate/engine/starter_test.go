package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/engine"
)

// starterProject makes a small project in a home of its own, and returns the
// starter policy's text and a function that gives a fresh view of the project.
func starterProject(t *testing.T) (string, func() gate.Place) {
	t.Helper()
	home := t.TempDir()
	root := filepath.Join(home, "project")
	for _, name := range []string{
		"../.ssh/id", "../other/a", ".env", ".env.example", ".git/config", ".github/workflows/ci.yml",
		"README.md", "main.go", "package.json", "src/app.py", "src/index.ts", "docs/guide.md",
	} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../other", filepath.Join(root, "outside")); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("../../policy.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text), func() gate.Place {
		return gate.Place{Root: root, Home: home, Files: engine.Here().Files, GateHome: home + "/.gate", Policy: home + "/.gate/policy.md"}
	}
}

func decideIn(t *testing.T, policy *gate.Policy, place gate.Place, kind, payload string, tainted bool) gate.Decision {
	t.Helper()
	subject, err := gate.Split(gate.Action{Kind: kind, Payload: []byte(payload), Dir: place.Root}, place)
	if err != nil {
		t.Fatalf("%s: %v", payload, err)
	}
	return gate.Decide(policy.Match(subject), gate.Facts{Now: time.Now(), Session: &gate.Session{Tainted: tainted}})
}

// Each file holds lines of a verdict, a tab and a command.
func TestStarterJudgesCommands(t *testing.T) {
	text, place := starterProject(t)
	policy := gate.Parse("policy.md", []byte(text))
	for _, file := range []string{"starter-commands.txt", "everyday-commands.txt", "everyday-commands-2.txt"} {
		data, err := os.ReadFile(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		autos, total := 0, 0
		for row := range strings.Lines(string(data)) {
			want, line, ok := strings.Cut(strings.TrimSpace(row), "\t")
			if !ok {
				continue
			}
			d := decideIn(t, policy, place(), "shell", line, false)
			if total++; d.Verdict == gate.Auto {
				autos++
			}
			if d.Verdict.String() != want {
				t.Errorf("%s\n\twant %s, got %s: %s", line, want, d.Verdict, d.Reason())
			}
		}
		t.Logf("%s: %d of %d are auto", file, autos, total)
		if total == 0 || strings.HasPrefix(file, "everyday") && autos*100 < total*95 {
			t.Errorf("%s: only %d of %d are auto", file, autos, total)
		}
	}
}

// afterTheWeb holds what an Expect table cannot say: the answers once a session has read a page.
func afterTheWeb(t *testing.T, policy *gate.Policy, place gate.Place) (wrong []string) {
	t.Helper()
	for kind, want := range map[string]gate.Tier{"web.fetch": gate.Ask, "sms.send": gate.Ask, "tool.memory": gate.Ask, "web.search": gate.Auto} {
		tainted := decideIn(t, policy, place, "web.fetch", "", false).Taints
		if decideIn(t, policy, place, kind, "", tainted).Verdict != want {
			wrong = append(wrong, kind)
		}
	}
	return wrong
}

func TestStarterExamplesPinEveryRow(t *testing.T) {
	text, place := starterProject(t)
	starter, lines := gate.Parse("policy.md", []byte(text)), strings.Split(text, "\n")
	failed, wrong := starter.Failed(place(), time.Now()), afterTheWeb(t, starter, place())
	if starter.Broken() || len(failed) > 0 || len(wrong) > 0 {
		t.Fatalf("the starter has problems: %v %v %v", starter.Problems, failed, wrong)
	}
	for _, row := range starter.Rows {
		was := lines[row.Line-1]
		edits := []string{""}
		for tier := gate.Auto; tier < row.Tier; tier++ {
			loosened := strings.Replace(was, "| "+row.Tier.String()+" |", "| "+tier.String()+" |", 1)
			edits = append(edits, strings.Replace(loosened, "| 10 |", "| |", 1))
		}
		if row.Taints {
			edits = append(edits, strings.Replace(was, "| yes |", "| |", 1))
		}
		for _, edit := range edits {
			lines[row.Line-1] = edit
			policy := gate.Parse("policy.md", []byte(strings.Join(lines, "\n")))
			if policy.Broken() {
				t.Fatalf("%q breaks the policy", edit)
			}
			noticed := len(policy.Failed(place(), time.Now())) > 0 || len(afterTheWeb(t, policy, place())) > 0
			if !noticed && (edit != "" || !asksAnyway(t, policy, place(), row, was)) {
				t.Errorf("no example notices when %s becomes %q", was, edit)
			}
		}
		lines[row.Line-1] = was
	}
}

// asksAnyway reports whether all that a deleted ask row named still asks, for want of an auto row.
func asksAnyway(t *testing.T, policy *gate.Policy, place gate.Place, row gate.Row, line string) bool {
	t.Helper()
	payloads := []string{`{"path":"a"}`}
	if _, commands, ok := strings.Cut(line, "| runs "); ok {
		commands, _, _ = strings.Cut(commands, " |")
		payloads = strings.Split(commands, ", ")
	} else if slices.ContainsFunc(row.Kinds, func(kind string) bool { return !gate.Guarded(kind) }) {
		return false
	}
	for _, kind := range row.Kinds {
		for _, star := range []string{"file", "note", "tool"} {
			for _, payload := range payloads {
				if decideIn(t, policy, place, strings.ReplaceAll(kind, "*", star), payload, false).Verdict != row.Tier {
					return false
				}
			}
		}
	}
	return true
}
