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

func decideShell(t *testing.T, policy *gate.Policy, place gate.Place, line string) gate.Decision {
	t.Helper()
	subject, err := gate.Split(gate.Action{Kind: "shell", Payload: []byte(line), Dir: place.Root}, place)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return gate.Decide(policy.Match(subject), gate.Facts{Now: time.Now(), Session: &gate.Session{}})
}

// Each file holds lines of a verdict, a tab and a command.
func TestStarterJudgesCommands(t *testing.T) {
	text, place := starterProject(t)
	policy := gate.Parse("policy.md", []byte(text))
	for _, file := range []string{"starter-commands.txt", "everyday-commands.txt"} {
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
			d := decideShell(t, policy, place(), line)
			if total++; d.Verdict == gate.Auto {
				autos++
			}
			if d.Verdict.String() != want {
				t.Errorf("%s\n\twant %s, got %s: %s", line, want, d.Verdict, d.Reason())
			}
		}
		t.Logf("%s: %d of %d are auto", file, autos, total)
		if total == 0 || file == "everyday-commands.txt" && autos*100 < total*95 {
			t.Errorf("%s: only %d of %d are auto", file, autos, total)
		}
	}
}

func TestStarterExamplesPinItsShellAndFileRows(t *testing.T) {
	text, place := starterProject(t)
	starter, lines := gate.Parse("policy.md", []byte(text)), strings.Split(text, "\n")
	if failed := starter.Failed(place(), time.Now()); starter.Broken() || len(failed) > 0 {
		t.Fatalf("the starter has problems: %v %v", starter.Problems, failed)
	}
	for _, row := range starter.Rows {
		if !slices.ContainsFunc(row.Kinds, func(kind string) bool { return kind == "shell" || strings.HasPrefix(kind, "file.") }) {
			continue
		}
		was := lines[row.Line-1]
		var edits []string
		if row.Tier > gate.Auto {
			loosened := strings.Replace(was, "| "+row.Tier.String()+" |", "| "+(row.Tier-1).String()+" |", 1)
			edits = append(edits, strings.Replace(loosened, "| 10 |", "| |", 1))
		}
		if row.Earn == 0 { // with no row, a build still asks
			edits = append(edits, "")
		}
		for _, edit := range edits {
			lines[row.Line-1] = edit
			policy := gate.Parse("policy.md", []byte(strings.Join(lines, "\n")))
			if policy.Broken() || len(policy.Failed(place(), time.Now())) == 0 {
				t.Errorf("no example notices when %s becomes %q", was, edit)
			}
		}
		lines[row.Line-1] = was
	}
}
