package gate

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"gate/table"
)

// field is what a payload holds under one name.
type field struct {
	values     []value
	gaps       bool // the name is absent, at least in one element of a list
	unreadable bool // it also holds something that cannot be read as asked

	name      string
	wide      bool
	located   bool
	locations []location // of the values, once they have been asked for as paths
}

type value struct {
	text   string
	number bool   // written as a JSON number
	fold   string // of text, once it has been asked for
}

// find visits the values at a dotted path below a node. Lists are flattened.
// It reports whether the path, on any branch, led nowhere.
func (p *payload) find(at int, path string, visit func(at int)) (gaps bool) {
	kind, found := p.nodes[at].kind, false
	if path == "" && (kind == '{' || p.isScalar(at)) {
		visit(at)
		return false
	}
	index := 0
	for child := range p.children(at) {
		rest, ok := path, true
		if kind == '{' {
			rest, ok = cutKey(path, p.name(child))
		} else if path != "" && allDigits(path[:1]) {
			if inside, indexed := cutKey(path, strconv.Itoa(index)); indexed {
				rest = inside
			}
			index++
		}
		if ok {
			found, gaps = true, p.find(child, rest, visit) || gaps
		}
	}
	return gaps || !found
}

// findDeep is find from every depth at once.
func (p *payload) findDeep(path string, visit func(at int)) (gaps bool) {
	for at := range p.nodes {
		if rest, ok := cutKey(path, p.name(at)); ok {
			gaps = p.find(at, rest, visit) || gaps
		}
	}
	return gaps
}

// name is a node's key as rules see it. Folding is slow and each lookup reads every key, so it is done once.
func (p *payload) name(at int) string {
	key := p.key(at)
	if table.ASCII(key) {
		return key
	}
	if p.names == nil {
		p.names = make([]string, len(p.nodes))
	}
	if p.names[at] == "" {
		p.names[at] = cmp.Or(fold(key), " ")
	}
	return p.names[at]
}

// cutKey takes a key off the front of a path. A key may itself hold dots.
func cutKey(path, key string) (rest string, ok bool) {
	if key == "" || len(key) > len(path) || !strings.EqualFold(path[:len(key)], key) {
		return "", false
	}
	if len(key) == len(path) {
		return "", true
	}
	return strings.CutPrefix(path[len(key):], ".")
}

// field reads a path: narrowly at that very place, or widely at any depth and
// down into objects.
func (p *payload) field(path string, wide bool) (f field) {
	next := 0 // values before it have been taken, by way of an object around them
	add := func(at int) {
		f.unreadable = f.unreadable || !p.isScalar(at)
		if !wide && !p.isScalar(at) {
			return
		}
		start := max(at, next)
		if p.isScalar(at) {
			start = at
		} else {
			next = max(next, int(p.nodes[at].end))
		}
		for leaf := start; leaf < int(p.nodes[at].end); leaf++ {
			if p.isScalar(leaf) {
				f.values = append(f.values, value{text: p.scalar(leaf), number: p.nodes[leaf].kind == '0'})
			}
		}
	}
	f.gaps = p.find(0, path, add)
	if wide {
		partial := f.gaps && len(f.values) > 0
		f, next = field{}, 0
		f.gaps = p.findDeep(path, add) || partial || len(f.values) == 0
	}
	return f
}

// texts yields every scalar in the payload, and its keys too if asked.
func (p *payload) texts(keys bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		next := func(text string) bool { return text == "" || yield(text) }
		for at := range p.nodes {
			if keys && !p.made && !next(p.key(at)) || p.isScalar(at) && !next(p.scalar(at)) {
				return
			}
		}
		next(p.raw)
	}
}

// paths reads the path of a file kind widely. With none, it may go by another usual name.
func (p *payload) paths() (f field) {
	for _, name := range pathFields {
		other := p.field(name, true)
		if name == "path" && len(other.values) > 0 {
			return other
		}
		f.values, f.unreadable = append(f.values, other.values...), f.unreadable || other.unreadable
	}
	f.gaps = len(f.values) == 0
	return f
}
