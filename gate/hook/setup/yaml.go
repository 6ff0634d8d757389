package setup

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlFormat is edited by lines, since to encode a whole file again would lose its layout.
type yamlFormat struct{}

func (yamlFormat) allowsBOM() bool { return true }

func (yamlFormat) decode(text []byte) (value, error) {
	var data any
	if err := yaml.Unmarshal(text, &data); err != nil || data != nil {
		return document(data), err
	}
	return document(map[string]any{}), nil
}

func (yamlFormat) hooks(settings value, event string) (all []placed) {
	for _, entry := range settings.at("hooks", event).list() {
		all = append(all, placed{value: entry, matcher: entry.at("matcher")})
	}
	return all
}

var errLayout = errors.New("its hooks are not a plain mapping of events to lists, which is all that gate can edit")

func (y yamlFormat) setHook(text []byte, t *Target, event string, want *entry) ([]byte, error) {
	before, _ := y.decode(text)
	own, rest := y.apart(before, t, event)
	var wanted []any
	if want != nil {
		if err := yaml.Unmarshal([]byte(strings.Join(yamlLines([]entry{*want}, ""), "\n")), &wanted); err != nil {
			return nil, err
		}
	}
	if reflect.DeepEqual(own, wanted) {
		return text, nil
	}
	edited := editYAML(text, t, event, want)
	// The parser has the last word on whether just that has changed.
	after, err := y.decode(edited)
	if ownAfter, restAfter := y.apart(after, t, event); err != nil || !reflect.DeepEqual(ownAfter, wanted) || !reflect.DeepEqual(restAfter, rest) {
		return nil, errLayout
	}
	return edited, nil
}

// apart splits settings into gate's entries for an event, and all else by its path.
func (yamlFormat) apart(settings value, t *Target, event string) (own []any, rest map[string][]any) {
	rest = map[string][]any{}
	for _, v := range slices.Concat(settings.find("*"), settings.find("hooks.*")) {
		if v.data != nil && (v.path != "hooks" || v.kind() != "object") && (v.path != "hooks."+event || v.kind() != "list") {
			rest[v.path] = []any{v.data}
		}
	}
	for _, entry := range settings.at("hooks", event).list() {
		if t.owns(entry) {
			own = append(own, entry.data)
		} else {
			rest["#"] = append(rest["#"], entry.data)
		}
	}
	return own, rest
}

func editYAML(text []byte, t *Target, event string, want *entry) []byte {
	l := lines(strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"))
	if len(text) == 0 {
		l = nil
	}
	hooks := l.open(-1, "hooks")
	list := l.open(hooks, event)
	for _, at := range slices.Backward(l.children(list)) {
		if item := l.decode(at).list(); len(item) == 1 && t.owns(item[0]) {
			l = slices.Delete(l, at, l.end(at))
		}
	}
	if want != nil {
		l = slices.Insert(l, l.end(list), yamlLines([]entry{*want}, l.inner(list))...)
	}
	for _, at := range []int{list, hooks} {
		if len(l.children(at)) == 0 && !strings.Contains(l[at], "#") {
			l = slices.Delete(l, at, at+1)
		}
	}
	return []byte(strings.Join(append(l, ""), "\n"))
}

func yamlLines(data any, indent string) []string {
	text, _ := yaml.Marshal(data) // what is wrong shows when the result is checked
	return strings.Split(indent+strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n"+indent), "\n")
}

// lines is YAML in block style. A key or an item is known by its line, and the whole file by -1.
type lines []string

// depth orders lines by nesting, and is -1 for one with no content. A list may stand at its key's indent.
func (l lines) depth(at int) int {
	if at < 0 {
		return -1
	}
	text := strings.TrimLeft(l[at], " ")
	switch depth := 2 * (len(l[at]) - len(text)); {
	case strings.TrimSpace(text) == "" || text[0] == '#' || strings.HasPrefix(l[at], "---") || strings.HasPrefix(l[at], "..."):
		return -1
	case strings.HasPrefix(text+" ", "- "):
		return depth + 1
	default:
		return depth
	}
}

// end is the line after the last that belongs to at.
func (l lines) end(at int) int {
	end := at + 1
	for i := end; i < len(l) && (l.depth(i) < 0 || l.depth(i) > l.depth(at)); i++ {
		if l.depth(i) >= 0 || at < 0 && !strings.HasPrefix(l[i], "...") {
			end = i + 1
		}
	}
	return end
}

func (l lines) children(at int) (all []int) {
	for i, end := at+1, l.end(at); i < end; i++ {
		if l.depth(i) >= 0 {
			all = append(all, i)
			i = l.end(i) - 1
		}
	}
	return all
}

// inner is the indent of at's children.
func (l lines) inner(at int) string {
	if all := l.children(at); len(all) > 0 {
		return strings.Repeat(" ", l.depth(all[0])/2)
	} else if at < 0 {
		return ""
	}
	return strings.Repeat(" ", l.depth(at)/2+2)
}

func (l lines) decode(at int) value {
	v, _ := yamlFormat{}.decode([]byte(strings.Join(l[at:l.end(at)], "\n")))
	return v
}

// open returns the line of a key, which it adds or puts in block style if need be.
func (l *lines) open(parent int, key string) int {
	indent := l.inner(parent)
	for _, at := range l.children(parent) {
		name, rest, _ := strings.Cut((*l)[at], ":")
		if strings.Trim(name, ` "'`) != key {
			continue
		}
		inline, _, _ := strings.Cut(rest, " #")
		if held := l.decode(at).at(key); strings.TrimSpace(inline) != "" && held.present && held.text() == "" {
			block := []string{name + ":"}
			for _, line := range (*l)[at:l.end(at)] {
				if _, comment, ok := strings.Cut(line, " # "); ok {
					block[0] += " # " + comment
				}
			}
			if len(held.keys())+len(held.list()) > 0 {
				block = append(block, yamlLines(held.data, indent+"  ")...)
			}
			*l = slices.Replace(*l, at, l.end(at), block...)
		}
		return at
	}
	at := l.end(parent)
	*l = slices.Insert(*l, at, indent+key+":")
	return at
}
