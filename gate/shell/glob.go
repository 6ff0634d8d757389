package shell

import (
	"path"
	"slices"
	"strings"
)

// glob returns the names that a field matches, or the field itself if there
// are none. Where shells differ it takes the most that any of them would match.
func (s *splitter) glob(field string) []Word {
	word := finish(field)
	if word.Unknown || !isGlob(field) {
		return []Word{word}
	}
	if s.lost && !strings.HasPrefix(word.Text, "/") || s.remote || strings.Contains(field, "***/") {
		return []Word{{Text: word.Text, Unknown: true, form: wild | many | dashed}}
	}
	var names []string
	segments := strings.Split(field, "/")
	for _, dir := range s.dirs {
		names = append(names, s.matchPath(dir, segments)...)
	}
	slices.Sort(names)
	var words []Word
	for _, name := range slices.Compact(names) {
		words = append(words, Word{Text: name, form: word.form | globbed})
		s.touch(Read, words[len(words)-1], false) // even echo shows the name
	}
	if s.left < 0 {
		word.Unknown, word.form = true, wild|many|dashed
	}
	if len(words) == 0 || word.Unknown {
		words = append(words, word)
	}
	return words
}

func isGlob(built string) bool {
	open := indexBare(built, "[")
	return indexBare(built, "*?") >= 0 || open >= 0 && indexBare(built[open:], "]") >= 0
}

// matchPath returns the paths, as typed, that segments match from dir.
func (s *splitter) matchPath(dir string, segments []string) []string {
	found := []string{""}
	for i, segment := range segments {
		slash, last := "/", i == len(segments)-1
		if last {
			slash = ""
		}
		var next []string
		for _, prefix := range found {
			if !s.spend(entryCost + len(prefix) + len(segment)) {
				return nil
			}
			if !isGlob(segment) {
				name := prefix + finish(segment).Text + slash
				if !last || s.exists(absolute(dir, name)) {
					next = append(next, name)
				}
				continue
			}
			for _, name := range s.matchNames(absolute(dir, prefix), segment, last) {
				next = append(next, prefix+name+slash)
			}
			if segment == "**" && !last {
				next = append(next, prefix)
			}
		}
		found = next
	}
	return found
}

// matchNames returns what one segment matches in dir. As in zsh, ** reaches
// every depth; as in dash and older bash, .* matches the parent.
func (s *splitter) matchNames(dir, segment string, files bool) (names []string) {
	pattern := matchSyntax(segment)
	dotted := strings.HasPrefix(finish(segment).Text, ".")
	entries := s.entries(dir)
	if dotted {
		entries = append(entries, Entry{Name: "..", Dir: true})
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, ".") && !dotted || !s.spend(len(pattern)) {
			continue
		}
		if ok, _ := path.Match(pattern, entry.Name); ok && (files || entry.Dir || entry.Link) {
			names = append(names, entry.Name)
		}
		if segment == "**" && !files && entry.Dir && !entry.Link {
			for _, below := range s.matchNames(absolute(dir, entry.Name), segment, false) {
				names = append(names, entry.Name+"/"+below)
			}
		}
	}
	return names
}

// matchSyntax rewrites a segment for path.Match. From a bracket that Match
// would read in another way than a shell, the rest matches anything.
func matchSyntax(segment string) string {
	pattern := strings.ReplaceAll(withoutNotes(segment), markQuote, "")
	var out strings.Builder
	for {
		open := indexBare(pattern, "[")
		if open < 0 {
			return out.String() + pattern
		}
		out.WriteString(pattern[:open])
		size := indexBare(pattern[open:], "]")
		class := pattern[open : open+size+1]
		if rest, ok := strings.CutPrefix(class, "[!"); ok {
			class = "[^" + rest
		}
		if _, err := path.Match(class, "a"); err != nil || size < 0 || strings.Contains(class[1:], "[") {
			return out.String() + "*"
		}
		out.WriteString(class)
		pattern = pattern[open+size+1:]
	}
}

// Glob reports whether text fits glob, in which * is any run of characters.
func Glob(glob, text string) bool {
	head, rest, starred := strings.Cut(glob, "*")
	if !starred {
		return glob == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		if head, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

// hasWord reports whether word is in a list that spaces separate.
func hasWord(list, word string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}
