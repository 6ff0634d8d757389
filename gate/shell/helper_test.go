package shell

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// disk is a file system in memory. A name that ends in / is a directory, and a
// value is the target of a link.
type disk map[string]string

func (d disk) isDir(name string) bool {
	for known := range d {
		if strings.HasPrefix(known, strings.TrimSuffix(name, "/")+"/") {
			return true
		}
	}
	return false
}

func (d disk) Look(name string) File {
	real := "/"
	for part := range strings.SplitSeq(name, "/") {
		if real = path.Join(real, part); d[real] != "" {
			real = d.Look(absolute(path.Dir(real), d[real])).Real
		}
	}
	_, exists := d[real]
	return File{Real: real, Exists: exists || d.isDir(real), Dir: d.isDir(real)}
}

func (d disk) List(dir string) ([]Entry, error) {
	dir = strings.TrimSuffix(d.Look(dir).Real, "/") + "/"
	if dir == "/huge/" {
		return nil, errors.New("too large")
	}
	entries := map[string]Entry{}
	for known, target := range d {
		if rest, ok := strings.CutPrefix(known, dir); ok && rest != "" {
			name, _, deeper := strings.Cut(rest, "/")
			entries[name] = Entry{Name: name, Dir: deeper, Link: !deeper && target != ""}
		}
	}
	return slices.SortedFunc(maps.Values(entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) }), nil
}

var testEnv = Env{Dir: "/h/p", Home: "/h", Files: disk{
	"/h/.ssh/id": "", "/h/p/a.go": "", "/h/p/b.go": "", "/h/p/.env": "", "/h/p/my notes": "",
	"/h/p/sub/c.go": "", "/h/p/sub/deep/d.txt": "", "/h/p/run.sh": "",
	"/l/keys": "/h/.ssh", "/l/g": "/usr/bin/git", "/l/plain": "", "/usr/bin/git": "", "/huge/": "",
	"/m/deep/keys": "/h/.ssh",
}}

func split(t testing.TB, line string) []Part {
	t.Helper()
	parts, err := Split(line, testEnv)
	if err != nil {
		t.Fatalf("Split(%q): %v", line, err)
	}
	return parts
}

// sketch writes parts so that a test can spell them out. A part that needs no
// row is in brackets, "?" is doubt, and an effect is r, w or d (a capital if
// recursive) with its path, which is relative if it is in the project.
func sketch(parts []Part) string {
	var out []string
	for _, p := range parts {
		text := p.String()
		if p.Path != "" {
			letter := p.Op.String()[:1]
			if p.Recursive {
				letter = strings.ToUpper(letter)
			}
			text = letter + ":" + strings.TrimPrefix(strings.Replace(p.Path+"\x00", "/h/p\x00", ".", 1), "/h/p/")
			text = strings.TrimSuffix(text, "\x00")
		}
		if p.Free && p.Op != Read && text != "" {
			text = "[" + text + "]"
		}
		if p.Owner {
			text += " OWNER"
		}
		if p.Doubt != "" {
			text += "?"
		}
		out = append(out, text)
	}
	return strings.Join(out, "; ")
}

// effects is the sketch of what a line does besides running programs, sorted,
// with one "?" first if any of it is in doubt.
func effects(parts []Part) string {
	var out []string
	for _, p := range parts {
		if p.Doubt != "" {
			out = append(out, "?")
		}
		if p.Op != Run {
			out = append(out, sketch([]Part{p}))
		}
	}
	slices.Sort(out)
	return strings.Join(slices.Compact(out), " ")
}

// checkTable runs a table with one "line  =>  want" on each row. In a line, ⏎ is a
// line break.
func checkTable(t *testing.T, show func([]Part) string, table string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(table)) {
		line, want, ok := strings.Cut(strings.TrimSpace(row), "  =>")
		if !ok {
			t.Fatalf("row %q has no arrow", row)
		}
		line, want = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"), strings.TrimSpace(want)
		if got := show(split(t, line)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", strings.ReplaceAll(line, "\n", "⏎"), got, want)
		}
	}
}

// writes is effects without the reads.
func writes(parts []Part) string {
	return effects(slices.DeleteFunc(parts, func(p Part) bool { return p.Op == Read }))
}

// last is the last command of a line, and "?" if any of the line is in doubt.
func last(parts []Part) string {
	text := ""
	for _, p := range parts {
		if len(p.Words) > 0 {
			text = p.String()
		}
	}
	if inDoubt(parts) {
		text += " ?"
	}
	return text
}

// commands is the sketch of the programs that a line runs.
func commands(parts []Part) string {
	return sketch(slices.DeleteFunc(parts, func(p Part) bool { return p.Op != Run }))
}

// checkDoubt runs a table with one line on each row.
func checkDoubt(t *testing.T, want bool, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		line = strings.TrimSpace(line)
		if parts := split(t, strings.ReplaceAll(line, "⏎", "\n")); inDoubt(parts) != want {
			t.Errorf("%s: doubt is not %t in %s", line, want, sketch(parts))
		}
	}
}
