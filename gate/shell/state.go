package shell

import "slices"

// Past these, the directory or a further variable counts as unknown.
const (
	maxDirs      = 8
	maxVariables = 48
)

// state is what is known about the shell at one point of a script. Its slices
// are never changed in place, so a copy is a snapshot.
type state struct {
	dirs     []string // where it may be
	lost     bool     // it may also be somewhere else
	previous []string // where "cd -" may lead; nil if that is not known
	vars     []binding
	args     []Word // $0, $1 and so on; nil if they are not known
	exited   bool
}

// binding is a variable with a value that is known, or known to be a number.
type binding struct {
	name  string
	value Word
}

// outcome holds the states after a command has succeeded and has failed.
type outcome struct{ ok, failed state }

func (st state) either() outcome { return outcome{st, st} }

func (o outcome) merged() state { return o.ok.merge(o.failed) }

func (st state) get(name string) (Word, bool) {
	for _, b := range st.vars {
		if b.name == name {
			return b.value, true
		}
	}
	return Word{}, false
}

func (st *state) set(name string, value Word) {
	st.forget(name)
	if !value.is(wild) && len(st.vars) < maxVariables {
		st.vars = append(slices.Clip(st.vars), binding{name, value})
	}
}

func (st *state) forget(name string) {
	if _, ok := st.get(name); ok {
		st.vars = slices.DeleteFunc(slices.Clone(st.vars), func(b binding) bool { return b.name == name })
	}
}

// forgetAll keeps only HOME, which cannot be changed without doubt.
func (st *state) forgetAll() {
	st.vars = slices.DeleteFunc(slices.Clone(st.vars), func(b binding) bool { return b.name != "HOME" })
	st.args, st.previous = nil, nil
}

// dir is the working directory, or "" if there is more than one that it may be.
func (st state) dir() string {
	if st.lost || len(st.dirs) > 1 {
		return ""
	}
	return st.dirs[0]
}

// merge returns what holds whichever of two paths the script took.
func (st state) merge(other state) state {
	switch {
	case st.exited:
		return other
	case other.exited:
		return st
	}
	dirs, complete := union(st.dirs, other.dirs)
	st.dirs, st.lost = dirs, st.lost || other.lost || !complete
	if !same(st.previous, other.previous) {
		st.previous = nil
	}
	if !same(st.args, other.args) {
		st.args = nil
	}
	if !same(st.vars, other.vars) {
		st.vars = common(st.vars, other)
	}
	return st
}

func common(vars []binding, other state) (kept []binding) {
	for _, b := range vars {
		switch value, ok := other.get(b.name); {
		case ok && value == b.value:
			kept = append(kept, b)
		case ok && isNumber(value) && isNumber(b.value):
			kept = append(kept, binding{b.name, someNumber("$" + b.name)})
		}
	}
	return kept
}

func (st state) equal(other state) bool {
	return st.lost == other.lost && same(st.dirs, other.dirs) && same(st.previous, other.previous) &&
		same(st.vars, other.vars) && same(st.args, other.args)
}

// same is slices.Equal, but quick for the usual case of one shared snapshot.
func same[T comparable](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// union adds more to dirs, and reports whether there was room for them all.
func union(dirs, more []string) (all []string, complete bool) {
	for _, dir := range more {
		if slices.Contains(dirs, dir) {
			continue
		}
		if len(dirs) == maxDirs {
			return dirs, false
		}
		dirs = append(slices.Clip(dirs), dir)
	}
	return dirs, true
}
