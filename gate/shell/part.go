// Package shell splits a command line into the things that it would do. It
// never runs anything, and sees the file system only through Files.
package shell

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
}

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
}
