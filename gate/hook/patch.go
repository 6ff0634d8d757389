package hook

import (
	"errors"
	"strings"
	"unicode"

	"gate/gate"
)

// header is a line of a patch that names a file.
type header struct {
	verb  string // such as "add file" or "move to"
	names string
	at    int // where the line starts
}

// headers finds each line that any runtime could take for one. Their parsers
// differ on spaces, and one line too many only makes the answer stricter.
func headers(patch string) (found []header) {
	at := 0
	for line := range strings.Lines(patch) {
		marked, ok := strings.CutPrefix(strings.TrimLeftFunc(line, blank), "***")
		if verb, names, named := strings.Cut(marked, ":"); ok && named {
			switch verb = strings.ToLower(strings.Join(strings.FieldsFunc(verb, blank), " ")); verb {
			case "add file", "update file", "delete file", "move to", "move file":
				found = append(found, header{verb, strings.TrimSuffix(strings.TrimSuffix(names, "\n"), "\r"), at})
			}
		}
		at += len(line)
	}
	return found
}

// blank is a space to Rust or to Python.
func blank(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// addPatch adds a step for each file of a patch, with that file's share of the text.
func (t *translation) addPatch() {
	patch := unquote(t.take(t.patch, "patch"))
	found := headers(patch)
	if len(found) == 0 && patch != "" {
		t.fail(errors.New("the patch has no line such as *** Update File: NAME"))
	}
	for i, h := range found {
		start, end := h.at, len(patch)
		if i == 0 {
			start = 0
		}
		if i+1 < len(found) {
			end = found[i+1].at
		}
		text := patch[start:end]
		switch from, to, _ := strings.Cut(h.names, "->"); h.verb {
		case "delete file":
			t.addPatched(gate.KindDelete, h.names, text)
		case "move file":
			t.addPatched(gate.KindDelete, strings.TrimSuffix(from, " "), text)
			t.addPatched(gate.KindWrite, to, text)
		case "move to":
			if i > 0 {
				t.addPatched(gate.KindDelete, found[i-1].names, text)
			}
			fallthrough
		default:
			t.addPatched(gate.KindWrite, h.names, text)
		}
	}
}

func (t *translation) addPatched(kind, name, text string) {
	trimmed := strings.TrimFunc(name, blank)
	if trimmed == "" {
		t.fail(errors.New("a header of the patch names no file"))
	}
	t.add(kind, object{{"path", quote(trimmed)}, {"patch", quote(text)}})
	// One runtime keeps spaces around a name that another drops.
	if typed := strings.TrimPrefix(name, " "); typed != trimmed {
		t.add(kind, object{{"path", quote(typed)}, {"patch", quote(text)}})
	}
}
