package shell

import (
	"path"
	"strings"
)

// effect is what makes two parts of one command the same.
type effect struct {
	op     Op
	target string
}

// maxPath is the longest name that a kernel opens.
const maxPath = 4096

// add records an effect, once for each command.
func (s *splitter) add(part Part) {
	part.Free = part.Free || part.Op == Read
	key := effect{part.Op, part.Path + part.URL}
	if i, ok := s.seen[key]; ok {
		s.parts[i].Recursive = s.parts[i].Recursive || part.Recursive
		s.parts[i].Free = s.parts[i].Free && part.Free
		return
	}
	if s.effects[part.Op] >= maxEffects {
		s.doubt("the command names more files or addresses than gate will judge")
		return
	}
	if s.seen == nil {
		s.seen = map[effect]int{}
	}
	s.effects[part.Op] += 1 + len(key.target)/128 // a long path costs more to resolve
	s.seen[key] = len(s.parts)
	s.parts = append(s.parts, part)
}

// touch records that the file which w names is read, written or deleted.
func (s *splitter) touch(op Op, w Word, recursive bool) {
	s.touchAs(Part{Op: op, Recursive: recursive}, w)
}

// touchAs adds a copy of part for each place that w may name. An unknown word
// is taken as typed, so that ~/.ssh/$KEY still meets a row for ~/.ssh.
func (s *splitter) touchAs(part Part, w Word) {
	if w.Text == "" || w.is(piped) || s.boxed {
		return
	}
	if s.effects[part.Op] >= maxEffects || len(w.Text) > maxPath {
		s.doubt("the command names more files, or longer ones, than gate will judge")
		return
	}
	for _, name := range s.places(w.Text) {
		if s.isStream(name, part.Op) {
			continue
		}
		if s.remote && part.Op != Read {
			s.doubt(brief(w.Text) + " is changed on another machine")
		}
		for _, part.Path = range append([]string{name}, s.origins(name, false)...) {
			s.add(part)
		}
		if part.Op == Write {
			s.remember(made{path: name})
		}
	}
}

// places returns name as seen from each directory that the shell may be in.
func (s *splitter) places(name string) []string {
	if strings.HasPrefix(name, "/") {
		return []string{name}
	}
	if s.lost {
		s.doubt("the directory is known only at run time")
	}
	places := make([]string, 0, len(s.dirs))
	for i, dir := range s.dirs {
		if i == 0 || s.spend(entryCost+len(dir)) {
			places = append(places, absolute(dir, name))
		}
	}
	return places
}

// isStream reports whether name is no file at all. It doubts the names that
// lead somewhere else for the command than they do for gate.
func (s *splitter) isStream(name string, op Op) bool {
	switch {
	case !strings.Contains(name, "/dev/") && !strings.Contains(name, "/proc/"):
		return false
	case name == "/dev/null" && op != Delete:
		return true
	case op == Read && hasWord("/dev/stdin /dev/fd/0 /dev/stdout /dev/stderr", name):
		return true
	case op == Write && !s.shuffled && hasWord("/dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2", name):
		return true
	}
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' || !s.spend(end) {
			continue
		}
		for _, glob := range [...]string{"/dev/fd", "/dev/std*", "/proc/*/cwd", "/proc/*/root", "/proc/*/fd"} {
			if Glob(glob, path.Clean(name[:end])) {
				s.doubt(brief(name) + " depends on the process that opens it")
				return false
			}
		}
	}
	return false
}

// guess reads every way in which an argument of a program that gate does not
// model could name a file: whole, after = or @, in a list, or joined to a short option.
func (s *splitter) guess(w Word, recursive bool) {
	names := []string{w.Text}
	if isOption(w.Text) {
		names[0] = ""
		if i := strings.IndexAny(w.Text, "./"); i > 0 && !strings.Contains(w.Text[:i], "=") && w.Text[1] != '-' {
			names[0] = w.Text[i:]
		}
	}
	for _, mark := range [...]string{"=", "@", ":", "file://"} {
		if _, name, ok := strings.Cut(w.Text, mark); ok && !strings.HasPrefix(name, "//") {
			names = append(names, name)
		}
	}
	if !strings.ContainsAny(w.Text, " \t\n") && !strings.Contains(w.Text, "://") && len(w.Text) <= maxPath {
		for name := range strings.FieldsFuncSeq(w.Text, func(r rune) bool { return r == ':' || r == ',' || r == '=' }) {
			if name != w.Text && (name[0] == '/' || name[0] == '~') { // as in docker -v ~/a:/b
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if rest, ok := strings.CutPrefix(name, "~/"); ok { // many programs expand it themselves
			name = s.env.Home + "/" + rest
		}
		if s.couldBeFile(name) {
			s.touch(Read, w.with(name), recursive)
		}
	}
}

// couldBeFile tells a name from a sentence, a script or an address.
func (s *splitter) couldBeFile(name string) bool {
	if len(name) > maxPath {
		return false
	}
	if !strings.ContainsAny(name, " \t\n") && !strings.Contains(name, "://") {
		return true
	}
	for _, place := range s.places(name) {
		if s.exists(place) {
			return true
		}
	}
	return false
}
