// Package shell splits a command line into the things that it would do. It
// never runs anything, and sees the file system only through Files.
package shell

import (
	"strconv"
	"strings"
	"unicode"
)

// Files is the file system of the machine where an action runs. Paths are
// absolute, and may hold "..".
type Files interface {
	// Look follows the links in path from left to right, as the kernel does.
	Look(path string) File
	// List reads a directory. It fails on one that is too large to judge; a
	// directory that is missing or closed to the caller is empty.
	List(dir string) ([]Entry, error)
}

// File is what a path leads to.
type File struct {
	Real   string `json:"real"` // with no links, a missing tail included; empty if that cannot be known
	Exists bool   `json:"exists,omitzero"`
	Dir    bool   `json:"dir,omitzero"`
}

// Entry is one name in a directory.
type Entry struct {
	Name string `json:"name"`
	Dir  bool   `json:"dir,omitzero"`
	Link bool   `json:"link,omitzero"`
}

// Env is where a command line starts.
type Env struct {
	Dir   string
	Home  string
	Files Files
}

// Op is what a part does.
type Op int

// The things that a command line can do.
const (
	Run Op = iota
	Read
	Write
	Delete
	Fetch
	Send
)

// Word is one word of a command, after quotes and expansions.
type Word struct {
	Text    string // as typed, if Unknown
	Unknown bool   // its value exists only at run time

	form form
}

// form is what else is known about a word.
type form uint8

const (
	wild       form = 1 << iota // some of it could be any text
	many                        // it could be any number of words
	dashed                      // its unknown start could make it an option
	globbed                     // a glob matched it
	variable                    // it holds a variable that the line itself set
	resplit                     // bash splits it at blanks, and zsh does not
	piped                       // it names the pipe of a process substitution
	assignment                  // it is a NAME=value that stands alone
)

func (w Word) is(f form) bool { return w.form&f != 0 }

// with returns a word that is as well known as w and has another text.
func (w Word) with(text string) Word {
	w.Text = text
	return w
}

func unknownWord(text string) Word { return Word{Text: text, Unknown: true, form: wild | dashed} }

// Part is one thing that a command line does, to be judged alone.
type Part struct {
	Op        Op
	Words     []Word // Run: the program and its arguments
	Dir       string // Run: where it runs; empty if that is not known
	Path      string // Read, Write, Delete: absolute but not cleaned, since ".." after a link matters
	Recursive bool   // Read, Write, Delete: everything below Path too
	URL       string // Fetch, Send

	Free   bool   // needs no auto row, but still meets the stricter ones
	Owner  bool   // an owner command of gate, or gate hook
	Doubt  string // what could not be worked out; the answer is then at least ask
	Script bool   // a source command, whose Doubt ends when an auto row names the file

	home    string // what ~ means in a row that is read against Words
	synonym []Word // the same command under another name, for the stricter rows
}

// String is the part on one line. Words are quoted only where they need it.
func (p Part) String() string {
	switch p.Op {
	case Run:
		quoted := make([]string, len(p.Words))
		for i, w := range p.Words {
			quoted[i] = w.String()
		}
		return strings.Join(quoted, " ")
	case Fetch, Send:
		return p.Op.String() + " " + Word{Text: p.URL}.String()
	}
	if p.Recursive {
		return p.Op.String() + " " + Word{Text: p.Path}.String() + " and below"
	}
	return p.Op.String() + " " + Word{Text: p.Path}.String()
}

func (o Op) String() string {
	return [...]string{"run", "read", "write", "delete", "fetch", "send"}[o]
}

func (w Word) String() string {
	switch {
	case strings.ContainsFunc(w.Text, func(r rune) bool { return !unicode.IsPrint(r) }):
		escaped := strconv.Quote(w.Text)
		return "$'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`) + "'"
	case w.Unknown || w.Text != "" && !strings.ContainsAny(w.Text, " '\"\\$`|&;<>()*?#"):
		return w.Text
	}
	return "'" + strings.ReplaceAll(w.Text, "'", `'\''`) + "'"
}
