package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonFormat is JSON, with what a runtime allows beyond it. Its hooks come in groups, each with a matcher.
type jsonFormat struct{ comments, bom bool }

func (j jsonFormat) allowsBOM() bool { return j.bom }

func (j jsonFormat) decode(text []byte) (value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return document(map[string]any{}), nil
	}
	tree, err := parseJSON(text)
	if err != nil {
		return value{}, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if !j.comments && !tree.IsStandard() || hasTrailingComma(&tree) {
		return value{}, errors.New("it has a comment or a trailing comma that the runtime does not allow")
	}
	tree.Standardize()
	var data any
	err = json.Unmarshal(tree.Pack(), &data, jsontext.AllowInvalidUTF8(true))
	return document(data), err
}

// parseJSON leaves text as it is, and takes a last comment that no newline ends.
func parseJSON(text []byte) (hujson.Value, error) {
	tree, err := hujson.Parse(append(bytes.Clone(text), '\n'))
	tree.AfterExtra = bytes.TrimSuffix(tree.AfterExtra, []byte("\n"))
	return tree, err
}

func hasTrailingComma(tree *hujson.Value) bool {
	for v := range tree.All() {
		if n := (node{Value: v}); n.size() > 0 && n.child(n.size()-1).AfterExtra != nil {
			return true
		}
	}
	return false
}

func (jsonFormat) hooks(settings value, event string) (all []placed) {
	for i, group := range settings.at("hooks", event).list() {
		for k, entry := range group.at("hooks").list() {
			all = append(all, placed{value: entry, matcher: group.at("matcher"), place: fmt.Sprintf("%d:%d", i, k)})
		}
	}
	return all
}

type group struct {
	Matcher string  `json:"matcher,omitzero"`
	Hooks   []entry `json:"hooks"`
}

func (jsonFormat) setHook(text []byte, t *Target, event string, want *entry) ([]byte, error) {
	return editList(text, "hooks", event, func(groups node) (removed bool) {
		var fresh group
		if want != nil {
			if fresh.Hooks = []entry{*want}; event != t.Start {
				fresh.Matcher = "*"
			}
		}
		ours := func(n node) bool { return t.owns(n.decoded()) }
		removed = groups.drop(func(g node) bool {
			entries := g.member("hooks")
			// Codex ties its trust in a hook to the hook's place, so gate's keeps the one it has.
			if want != nil && entries.size() == 1 && ours(entries.child(0)) {
				want = nil
				g.replace(encode(fresh))
				return false
			}
			return entries.drop(ours) && entries.size() == 0
		})
		if want != nil {
			groups.add("", encode(fresh))
		}
		return removed
	})
}

func encode[T group | string](v T) jsontext.Value {
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // each of these types has an encoding
	return data
}

// editList changes the list at outer.inner, and no other byte. What holds the
// list is made if need be, and goes if edit says that it took out its last element.
func editList(text []byte, outer, inner string, edit func(list node) (removed bool)) ([]byte, error) {
	source := text
	if len(bytes.TrimSpace(text)) == 0 {
		source = []byte("{}\n")
	}
	tree, err := parseJSON(source)
	if err != nil {
		return nil, err
	}
	root := node{Value: &tree, unit: "  "}
	if root.size() > 0 {
		_, space, _ := strings.Cut(string(*root.child(0).lead), "\n")
		root.unit = cmp.Or(space[:len(space)-len(strings.TrimLeft(space, " \t"))], root.unit)
	}
	holder := root.ensure(outer, "{}")
	if holder.Value.Value.Kind() != '{' || holder.ensure(inner, "[]").Value.Value.Kind() != '[' {
		return nil, fmt.Errorf("%s is not an object whose %s is a list", outer, inner)
	}
	list := holder.member(inner)
	if removed := edit(list); list.size() == 0 {
		if !removed {
			return text, nil
		}
		holder.drop(func(n node) bool { return n.name == inner })
		root.drop(func(n node) bool { return n.name == outer && n.size() == 0 })
	}
	return tree.Pack(), nil
}
