package shell

import "slices"

// roles is a set of the words that the data uses to describe a program, an
// option or an operand. docs/shell.md says what each one means.
type roles uint64

// How a program reads its words, and how it is judged.
const (
	free roles = 1 << iota
	loose
	inert
	quiet
	inShell
	isShell
	grouped
	negatable
	unbundled
	ordered
	leading
	apart
	keyed
	keyLetters
	assigns
	dashes
	elsewhere
	container
	posix

	// What a value or an operand is.
	read
	write
	remove
	output
	guessed
	revision
	source
	target
	into
	chdir
	varName
	sedScript
	awkScript
	address
	upload
	method
	command
	line
	other
	ownerCommand
	placeholder

	// What an option, or a program, does besides.
	doubtful
	here
	recursive
	follows
	first
	edits
	links
	symbolic
	moves
	exactly
	parents
	sends
	saves
	noSave
	changes
	away
	also
	between
	clears
	noRun
	interactive
	stdio

	misspelt // a word that is none of these
)

// roleNames is in the order of the constants.
var roleNames = [...]string{
	"free", "loose", "inert", "quiet", "builtin", "shell", "grouped", "negatable", "unbundled", "ordered", "leading", "apart", "keyed", "keyletters",
	"assigns", "dashes", "remote", "container", "posix",

	"read", "write", "delete", "output", "guess", "revision", "source", "target", "into", "chdir", "variable", "sed", "awk",
	"url", "upload", "method", "command", "line", "other", "owner", "placeholder",

	"doubt", "here", "recursive", "follows", "first", "edits", "links", "symbolic", "moves", "exactly", "parents", "sends", "saves", "nosave",
	"changes", "away", "also", "between", "clears", "norun", "interactive", "stdio",
}

// tail marks an operand that takes all the words after it, unless it is the one that repeats.
const tail = command | line | other | ownerCommand

func parseRoles(names []string) (set roles) {
	for _, name := range names {
		if i := slices.Index(roleNames[:], name); i >= 0 {
			set |= 1 << i
		} else if name != "plain" {
			set |= misspelt
		}
	}
	return set
}

func (r roles) has(some roles) bool { return r&some != 0 }
