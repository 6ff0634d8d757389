package hook

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

// maxSteps is the most files and URLs that one call may name.
const maxSteps = 10_000

// kindRemote is a further step of a call that runs on another machine, whose files gate cannot see.
const kindRemote = "tool.remote"

// translation is one tool call on its way to being an action.
type translation struct {
	fields
	tool
	runtime *Runtime
	call    *engine.Call
	input   object
	steps   []step
}

type step struct {
	kind    string
	payload object
}

// translate fills in the action of a call whose Dir is the event's.
func (r *Runtime) translate(e *event, call *engine.Call) error {
	t := translation{runtime: r, call: call, input: e.input.without(r.commentary)}
	switch kind, isMCP := e.mcpKind(); {
	case e.tool == "":
		return errors.New("it has no tool_name")
	case e.tool == gate.KindCanary:
		t.add(gate.KindCanary, t.input)
	case isMCP:
		t.add(kind, t.input)
	default:
		t.tool = r.tool(e.tool)
		t.builtIn(e.tool)
	}
	if e.remote {
		t.add(kindRemote, nil)
	}
	if t.err != nil {
		return fmt.Errorf("%s: %w", gate.Brief(e.tool, 80), t.err)
	}
	call.Kind, call.Payload = t.steps[0].kind, t.steps[0].payload.bytes()
	for _, s := range t.steps[1:] {
		call.Also = append(call.Also, gate.Step{Kind: s.kind, Payload: s.payload.bytes()})
	}
	return nil
}

func (t *translation) add(kind string, payload object) {
	if len(t.steps) == maxSteps {
		t.fail(fmt.Errorf("it names more than %d files or URLs; split it up", maxSteps))
		return
	}
	t.steps = append(t.steps, step{kind, payload})
}

// builtIn makes a step of each thing that the tool is to act on. The first
// also carries the other arguments, so that an approval is bound to them all.
func (t *translation) builtIn(name string) {
	t.fail(t.input.distinct())
	t.input = t.input.without(t.commentary)
	if t.kind == "" || t.kind == kindSearch {
		t.add(cmp.Or(t.kind, "tool."+name), nil)
	}
	if dir := t.text(t.input, t.dir); dir != "" {
		t.call.Dir = t.workingDir(dir)
	}
	t.addPatch()
	if command := t.take(t.command, "command"); command != nil {
		t.add(gate.KindShell, object{{"command", command}})
		if t.keepsDir {
			t.addCd(unquote(command))
		}
	}
	t.addFile()
	t.addSearch()
	t.addURLs()
	if len(t.steps) == 0 {
		t.fail(fmt.Errorf("its %s names nothing to act on", cmp.Or(t.command, t.path, t.patch, t.globs, t.links, t.url)))
		return
	}
	// Each step of a write without a patch is a reading of its one path, which gets the same text.
	carriers := t.steps[:1]
	if t.kind == gate.KindWrite && t.patch == "" {
		carriers = t.steps
	}
	for i := range carriers {
		carriers[i].payload = append(carriers[i].payload, t.input...)
	}
	t.fail(t.steps[0].payload.distinct())
}

// take removes from the arguments the one that a payload holds under another name.
func (t *translation) take(argument, name string) jsontext.Value {
	if argument == "" {
		return nil
	}
	if t.input.get(argument) == nil {
		argument = name
	}
	value := t.input.get(argument)
	if name != "command" || value.Kind() != '[' {
		t.text(t.input, argument)
	}
	t.input = t.input.without(argument)
	return value
}

func (t *translation) addURLs() {
	var urls []string
	if url := t.take(t.url, "url"); url != nil {
		urls = append(urls, unquote(url))
	}
	for _, text := range t.input.texts(t.links) {
		if t.input.get(t.links).Kind() == '[' {
			urls = append(urls, text)
		} else {
			urls = append(urls, links(text)...)
		}
	}
	for _, url := range urls {
		t.add(gate.KindFetch, object{{"url", quote(url)}})
		// A browser opens these too.
		if scheme, file, _ := strings.Cut(strings.TrimSpace(url), ":"); strings.EqualFold(scheme, "file") {
			t.addPath(gate.KindRead, unescaped(strings.TrimPrefix(strings.TrimPrefix(file, "//"), "localhost")), false)
		}
	}
}

// links returns the URLs in prose.
func links(text string) (urls []string) {
	// These are JavaScript's spaces. To end a URL at any other would hide the host behind it.
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\uFEFF' }) {
		if !strings.Contains(word, "://") {
			continue
		}
		word = strings.TrimRight(strings.TrimLeft(word, "([<\"'`"), ".,;:!?)]>\"'`")
		urls = append(urls, word)
		// What is run together may be taken for several.
		for _, inner := range strings.Split(word, ",http")[1:] {
			urls = append(urls, "http"+inner)
		}
	}
	return urls
}
