package gate

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gate/table"
)

// location is one path of a payload, in each form that it could be taken to mean.
type location struct {
	real []string // with links resolved; an auto row needs them all
	all  []string // those, and the path as typed
}

// absolute anchors a path at dir or the home. It does not clean it, since what
// ".." means depends on the links before it.
func (pl *Place) absolute(name, dir string) (string, bool) {
	switch first, rest, _ := strings.Cut(name, "/"); {
	case name == "" || strings.ContainsRune(name, 0):
		return "", false
	case first == "":
		return name, true
	case first == "~" || first == "$HOME" || first == "${HOME}":
		return pl.Home + "/" + rest, pl.Home != ""
	case first[0] == '~' && first != name:
		return "", false // another user's home
	}
	return dir + "/" + name, dir != ""
}

// fromURL returns the path of a file: URL, and any other name as it is.
func fromURL(name string) string {
	const scheme = "file:/"
	if len(name) < len(scheme) || !strings.EqualFold(name[:len(scheme)], scheme) {
		return name
	}
	name = name[len("file:"):]
	if rest, found := strings.CutPrefix(name, "//"); found {
		name = rest
		if local, found := strings.CutPrefix(rest, "localhost/"); found {
			name = "/" + local
		}
	}
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// locate works out the forms of a path in a part's payload.
func (pl *Place) locate(name string, pt *part) (l location, ok bool) {
	name = fromURL(name)
	full, ok := pl.absolute(name, pt.dir)
	// A tool may fetch a path that is a URL. A command's own paths are absolute by now.
	if scheme, _, isURL := strings.Cut(name, "://"); !ok || isURL && !strings.Contains(scheme, "/") {
		return l, false
	}
	// Some tools clean a path before the kernel sees it, and some do not.
	typed := path.Clean(full)
	l.real = []string{pl.Files.Look(full).Real}
	if typed != full {
		l.real = add(l.real, pl.Files.Look(typed).Real)
	}
	l.all = add(slices.Clone(l.real), typed)
	if !slices.Equal(l.all, []string{typed}) {
		// The last name may be a link: that is what gets removed, not its target.
		dir, base := path.Split(strings.TrimRight(full, "/"))
		entry := path.Join(pl.Files.Look(dir).Real, base)
		if l.all = add(l.all, entry); pt.kind == KindDelete {
			l.real = add(l.real, entry)
		}
	}
	return l, !slices.Contains(l.real, "") && !inVariable(name)
}

// inVariable reports whether a path starts like $TMPDIR/, which only some tools expand.
func inVariable(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && strings.HasPrefix(first, "$") && first == strings.ToUpper(first) && first != "$HOME" && first != "${HOME}"
}

func add(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// locations returns the paths that a field holds.
func (pl *Place) locations(pt *part, f *field) []location {
	if f.located {
		return f.locations
	}
	f.located = true
	for _, v := range f.values {
		l, ok := pl.locate(v.text, pt)
		f.unreadable = f.unreadable || !ok
		f.locations = append(f.locations, l)
	}
	return f.locations
}

// respelled returns the other ways in which a rule could hold a name. Its quotes
// have been made straight, and a file system may take accents in either form.
func respelled(name string, broad bool) []string {
	if table.ASCII(name) {
		return nil
	} else if name = straightQuotes(name); broad {
		return []string{name, norm.NFC.String(name), norm.NFD.String(name)}
	}
	return []string{name}
}

// within reports whether name is dir, or below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// target is a path or a glob that a rule names.
type target struct {
	dirs  []string // what comes before any *, resolved and then as typed
	rest  string   // the remainder of a glob, from its slash on
	loose string   // the glob at any depth, if the rule gave no place
}

func (pl *Place) target(value string) (t target) {
	if value = fromURL(value); strings.HasPrefix(value, "*") {
		return target{loose: value}
	}
	full, ok := pl.absolute(value, pl.Root)
	if !ok {
		return t
	}
	// The search is in the rule's own text, as the root may hold a star too.
	if star := strings.IndexByte(value, '*'); star >= 0 {
		cut := strings.LastIndexByte(full[:len(full)-len(value)+star], '/')
		full, t.rest = full[:cut+1], strings.TrimSuffix(full[cut:], "/")
	}
	t.dirs = add([]string{pl.Files.Look(full).Real}, path.Clean(full))
	if !strings.ContainsAny(value[:1], "/~$") && !strings.HasPrefix(value+"/", "./") && !strings.HasPrefix(value+"/", "../") {
		t.loose = "*/" + value
	}
	return t
}

// holds reports whether a path is the target or, with under set, inside it.
func (t target) holds(name string, under, wide bool) bool {
	fits := func(pattern, text string) bool {
		return Glob(pattern, text) || under && Glob(strings.TrimSuffix(pattern, "/")+"/*", text)
	}
	if t.loose != "" && (t.dirs == nil || wide && !under) && fits(t.loose, name) {
		return true
	}
	for i, dir := range t.dirs {
		if (wide || i == 0) && within(name, dir) && fits(t.rest, strings.TrimSuffix(name[len(strings.TrimSuffix(dir, "/")):], "/")) {
			return true
		}
	}
	return false
}

// below reports whether a recursive operation on dir reaches the target.
func (t target) below(dir string, under bool, pl *Place) bool {
	if t.holds(dir+"/\x00", under, true) {
		return true
	}
	for _, own := range t.dirs {
		if own != dir && within(own, dir) && (under || t.rest != "" || pl.Files.Look(own).Exists) {
			return true
		}
	}
	// For a glob such as */.git/hooks/*, look for its directories right below dir.
	names, _, _ := strings.Cut(strings.TrimLeft(t.loose, "*"), "*")
	for strings.HasPrefix(names, "/") && len(names) > 1 {
		inner := path.Join(dir, names)
		if t.holds(inner+"/\x00", under, true) && pl.Files.Look(inner).Dir {
			return true
		}
		names = names[strings.IndexByte(names[1:]+"/", '/')+1:]
	}
	return false
}
