package setup

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// value is a piece of JSON, YAML or TOML settings, whose shape is not gate's to choose.
type value struct {
	data    any
	present bool
	path    string
}

func document(data any) value { return value{data: data, present: true} }

func (v value) child(key string, data any, present bool) value {
	return value{data, present, strings.TrimPrefix(v.path+"."+key, ".")}
}

func (v value) at(keys ...string) value {
	for _, key := range keys {
		members, _ := v.data.(map[string]any)
		data, present := members[key]
		v = v.child(key, data, present)
	}
	return v
}

func (v value) keys() []string {
	members, _ := v.data.(map[string]any)
	return slices.Sorted(maps.Keys(members))
}

func (v value) list() (all []value) {
	elements, _ := v.data.([]any)
	for i, data := range elements {
		all = append(all, v.child(strconv.Itoa(i), data, true))
	}
	return all
}

// find returns what is at a dotted path, in which * is any key and # any element.
func (v value) find(path string) (found []value) {
	if path == "" {
		return []value{v}
	}
	key, rest, _ := strings.Cut(path, ".")
	var next []value
	switch key {
	case "#":
		next = v.list()
	case "*":
		for _, key := range v.keys() {
			next = append(next, v.at(key))
		}
	default:
		next = []value{v.at(key)}
	}
	for _, inner := range next {
		if inner.present {
			found = append(found, inner.find(rest)...)
		}
	}
	return found
}

func (v value) kind() string {
	switch v.data.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, int64, uint64, float64:
		return "number"
	case []any:
		return "list"
	case map[string]any, map[any]any:
		return "object"
	}
	return "string"
}

// text is a scalar as it would be typed, and else empty.
func (v value) text() string {
	if kind := v.kind(); kind == "null" || kind == "list" || kind == "object" {
		return ""
	}
	return fmt.Sprint(v.data)
}

func (v value) number() float64 {
	n, _ := strconv.ParseFloat(v.text(), 64)
	return n
}

// oneOf reports whether a scalar, or any element of a list, is among some words.
func (v value) oneOf(words string) bool {
	return slices.ContainsFunc(append(v.list(), v), func(v value) bool { return slices.Contains(strings.Fields(words), strings.ToLower(v.text())) })
}
