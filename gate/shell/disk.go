package shell

import (
	"path"
	"slices"
	"strings"
)

// made is a name that an earlier command in the line put on the disk.
type made struct {
	path   string
	origin string // what it was linked, moved or copied from, if anything
	link   bool
}

const maxMade = 256

// absolute joins without cleaning, since ".." after a link matters.
func absolute(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	if name == "" || name == "." {
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + strings.TrimPrefix(name, "./")
}

func (s *splitter) look(name string) File {
	if !s.spend(diskCost) {
		return File{}
	}
	return s.env.Files.Look(name)
}

func (s *splitter) exists(name string) bool {
	clean := path.Clean(name)
	return s.look(name).Exists || slices.ContainsFunc(s.made, func(m made) bool {
		return m.path == clean || m.origin != "" && isBelow(clean, m.path)
	})
}

func isBelow(name, dir string) bool {
	return len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir)
}

// entries lists dir as it will be once the commands so far have run.
func (s *splitter) entries(dir string) (entries []Entry) {
	for _, source := range append(s.origins(dir, true), dir) {
		if !s.spend(diskCost) {
			return entries
		}
		listed, err := s.env.Files.List(source)
		if err != nil {
			s.giveUp()
		}
		if s.spend(len(listed) * entryCost) {
			entries = append(entries, listed...)
		}
	}
	parent := strings.TrimSuffix(path.Clean(dir), "/")
	for _, m := range s.made {
		if isBelow(m.path, parent) {
			name, _, deeper := strings.Cut(m.path[len(parent)+1:], "/")
			if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name }) {
				entries = append(entries, Entry{Name: name, Dir: deeper, Link: !deeper})
			}
			s.spend(len(entries))
		}
	}
	return entries
}

// remember notes a new name, so that later globs and paths take it into account.
func (s *splitter) remember(m made) {
	m.path = path.Clean(m.path)
	switch {
	case slices.Contains(s.made, m):
	case len(s.made) < maxMade:
		s.made = append(s.made, m)
	case m.origin != "" || strings.HasPrefix(path.Base(m.path), "-"):
		s.giveUp()
	}
}

// origins returns the other places that name leads to through a link which the
// line itself makes, moves or copies. With all, plain copies count too.
func (s *splitter) origins(name string, all bool) (others []string) {
	for i := len(s.made) - 1; i >= 0; i-- {
		m := s.made[i]
		if m.origin == "" || !s.spend(len(name)*(1+len(others))) {
			continue
		}
		for _, known := range append(slices.Clip(others), name) {
			rest, ok := cutDir(known, m.path)
			if other := m.origin + rest; ok && (all || m.link || s.leavesThroughLink(m.origin, rest)) {
				others = append(others, other)
			}
		}
	}
	return others
}

// cutDir returns what follows in name once it has passed through dir.
func cutDir(name, dir string) (rest string, ok bool) {
	if !strings.Contains(name, path.Base(dir)) {
		return "", false
	}
	for end := 1; end <= len(name); end++ {
		if (end == len(name) || name[end] == '/') && path.Clean(name[:end]) == dir {
			return name[end:], true
		}
	}
	return "", false
}

func (s *splitter) leavesThroughLink(origin, rest string) bool {
	parent, base := path.Split(path.Clean(origin))
	return s.look(origin+rest).Real != path.Join(s.look(parent).Real, base, rest) ||
		slices.ContainsFunc(s.made, func(m made) bool {
			_, through := cutDir(origin+rest, m.path)
			return m.link && through
		})
}

// walk visits everything below dir, down to depth levels, without following links.
func (s *splitter) walk(dir, typed string, depth int, visit func(typed string, entry Entry)) {
	if depth == 0 {
		return
	}
	for _, entry := range s.entries(absolute(dir, typed)) {
		name := strings.TrimSuffix(typed, "/") + "/" + entry.Name
		visit(name, entry)
		if entry.Dir && !entry.Link {
			s.walk(dir, name, depth-1, visit)
		}
	}
}
