package hook

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

func (t *translation) addFile() {
	value := t.take(t.path, "path")
	name := unquote(value)
	if name == "" {
		return
	}
	kind := cmp.Or(t.kind, gate.KindRead)
	if t.kind == "" {
		t.steps[0].payload = object{{"path", value}}
	}
	t.addPath(kind, name, false)
	if t.text(t.input, t.finds) != "" && !path.IsAbs(name) {
		for _, reading := range t.readings(name) {
			t.addNamesakes(kind, reading)
		}
	}
}

// readings returns a path as typed, and as the runtime may read it.
func (t *translation) readings(name string) []string {
	if t.runtime.readings == nil {
		return []string{name}
	}
	return t.runtime.readings(name)
}

// geminiReadings follows Gemini CLI, whose file tools drop NUL and a leading @, and undo %-escapes.
func geminiReadings(name string) []string {
	all := []string{name}
	bare := strings.ReplaceAll(name, "\x00", "")
	if rest, ok := strings.CutPrefix(bare, "@"); ok {
		all = append(all, cmp.Or(strings.TrimLeft(rest, `/\`), bare))
	}
	for _, reading := range append(all, bare) {
		// It resolves some paths twice.
		for range 2 {
			if reading = unescaped(reading); !slices.Contains(all, reading) {
				all = append(all, reading)
			}
		}
	}
	return all
}

func unescaped(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

func (t *translation) addPath(kind, name string, recursive bool) {
	for _, reading := range t.readings(name) {
		payload := object{{"path", quote(reading)}}
		if recursive {
			payload = append(payload, member{"recursive", jsontext.Value("true")})
		}
		t.add(kind, payload)
	}
}

// These bound the search for a path's namesakes.
const (
	maxVisited   = 2000
	maxNamesakes = 20
)

// addNamesakes adds the files that a tool may settle on when name is not
// there: those below the working directory whose path ends with it.
func (t *translation) addNamesakes(kind, name string) {
	if t.call.Files.Look(t.call.Dir + "/" + name).Exists {
		return
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for dirs, visited := []string{t.call.Dir}, 0; len(dirs) > 0; dirs, visited = dirs[1:], visited+1 {
		entries, err := t.call.Files.List(dirs[0])
		if err != nil || visited == maxVisited || len(t.steps) > maxNamesakes {
			t.fail(errors.New("the file is not at that path; give its full path"))
			return
		}
		for _, entry := range entries {
			if full := dirs[0] + "/" + entry.Name; entry.Dir {
				dirs = append(dirs, full)
			} else if entry.Name == path.Base(name) && strings.HasSuffix(full, name) {
				t.add(kind, object{{"path", quote(full)}})
			}
		}
	}
}

// addSearch adds the directory that a tool searches, and wherever its patterns lead.
func (t *translation) addSearch() {
	dir := "."
	if t.search != "" {
		dir = cmp.Or(unquote(t.take(t.search, "path")), dir)
		t.addPath(gate.KindRead, dir, true)
	}
	if t.globs != "" {
		t.input = t.input.without("recursive")
	}
	for _, pattern := range t.input.texts(t.globs) {
		if pattern == "" || pattern[0] == '!' {
			continue
		}
		if pattern[0] != '/' && pattern[0] != '~' {
			pattern = dir + "/" + pattern
		}
		// As a name, **/.env meets a row on */.env.
		t.addPath(gate.KindRead, pattern, true)
		if base := globBase(pattern); base != pattern && (base != dir || t.search == "") {
			t.addPath(gate.KindRead, base, true)
		}
	}
}

// globBase returns a path below which lies all that a pattern can match.
func globBase(pattern string) string {
	wild := strings.IndexAny(pattern, `*?[{(\`)
	if wild < 0 {
		return pattern
	}
	cut := max(strings.LastIndexByte(pattern[:wild], '/'), 0)
	for _, escape := range []string{"../", "..,", "..}", "{/", ",/"} {
		if strings.Contains(pattern[cut:]+"/", escape) {
			return "/"
		}
	}
	return cmp.Or(pattern[:cut], "/")
}
