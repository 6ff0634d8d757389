package setup

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// node is a JSON value with the space and comments around it.
type node struct {
	*hujson.Value               // nil if it is absent
	name          string        // in an object
	lead          *hujson.Extra // what comes before it, or before its name
	indent, unit  string
}

func (n node) size() int {
	if n.Value != nil {
		switch v := n.Value.Value.(type) {
		case *hujson.Object:
			return len(v.Members)
		case *hujson.Array:
			return len(v.Elements)
		}
	}
	return 0
}

func (n node) child(i int) node {
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		m := &object.Members[i]
		return node{&m.Value, m.Name.Value.(hujson.Literal).String(), &m.Name.BeforeExtra, n.indent + n.unit, n.unit}
	}
	element := &n.Value.Value.(*hujson.Array).Elements[i]
	return node{element, "", &element.BeforeExtra, n.indent + n.unit, n.unit}
}

func (n node) member(name string) node {
	for i := range n.size() {
		if m := n.child(i); m.name == name {
			return m
		}
	}
	return node{}
}

func (n node) ensure(name, empty string) node {
	if m := n.member(name); m.Value == nil {
		n.add(name, jsontext.Value(empty))
	} else if m.Value.Value.Kind() == 'n' {
		m.replace(jsontext.Value(empty))
	}
	return n.member(name)
}

func (n node) decoded() value {
	v, _ := jsonFormat{comments: true}.decode(n.Pack()) // the whole file has been decoded
	return v
}

// replace leaves a value that already means the same as it was typed.
func (n node) replace(data jsontext.Value) {
	if fresh, _ := (jsonFormat{}).decode(data); n.Value.Value != nil && reflect.DeepEqual(fresh, n.decoded()) {
		return
	}
	_ = data.Indent(jsontext.WithIndentPrefix(n.indent), jsontext.WithIndent(n.unit)) // gate made it, so it is valid
	parsed, _ := hujson.Parse(data)
	n.Value.Value = parsed.Value
}

// tail is what comes before the closing bracket.
func (n node) tail() *hujson.Extra {
	if object, ok := n.Value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &n.Value.Value.(*hujson.Array).AfterExtra
}

func comments(extra hujson.Extra) string { return strings.TrimRight(string(extra), " \t\r\n") }

func (n node) add(name string, data jsontext.Value) {
	lead := hujson.Extra(comments(*n.tail()) + "\n" + n.indent + n.unit)
	*n.tail() = hujson.Extra("\n" + n.indent)
	switch v := n.Value.Value.(type) {
	case *hujson.Object:
		key := hujson.Value{BeforeExtra: lead, Value: hujson.String(name)}
		v.Members = append(v.Members, hujson.ObjectMember{Name: key, Value: hujson.Value{BeforeExtra: hujson.Extra(" ")}})
	case *hujson.Array:
		v.Elements = append(v.Elements, hujson.Value{BeforeExtra: lead})
	}
	n.child(n.size() - 1).replace(data)
}

// drop takes out some children, but not the comments before them. It reports whether there were any.
func (n node) drop(unwanted func(node) bool) (dropped bool) {
	for i := 0; i < n.size(); i++ {
		if !unwanted(n.child(i)) {
			continue
		}
		next := n.tail()
		if i+1 < n.size() {
			next = n.child(i + 1).lead
		} else if i > 0 {
			// On the last child, hujson reads any such space as a trailing comma.
			*next, n.child(i-1).AfterExtra = slices.Concat(n.child(i-1).AfterExtra, *next), nil
		}
		if kept := comments(*n.child(i).lead); kept != "" {
			*next = hujson.Extra(kept + "\n" + strings.TrimPrefix(string(*next), "\n"))
		} else if n.size() == 1 && comments(*next) == "" {
			*next = nil
		}
		switch v := n.Value.Value.(type) {
		case *hujson.Object:
			v.Members = slices.Delete(v.Members, i, i+1)
		case *hujson.Array:
			v.Elements = slices.Delete(v.Elements, i, i+1)
		}
		i, dropped = i-1, true
	}
	return dropped
}
