package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// The limits on a command line. One that passes them is refused whole.
const (
	MaxBytes = 1 << 20
	MaxDepth = 64
)

// The reasons for which Split refuses a line.
var (
	ErrTooLong = errors.New("the command is longer than 1 MiB")
	ErrTooDeep = errors.New("the command is nested more than 64 deep")
)

// What a line may cost beyond its own text, in units of roughly one byte
// handled. Braces, globs, loops and functions all draw on the one budget, so
// they cannot multiply each other.
const (
	budget    = 4 << 20
	wordCost  = 256  // a word that an expansion makes
	entryCost = 64   // a directory entry that is compared with a glob
	diskCost  = 1024 // a call to Files
	rerunCost = 16   // a byte of script that is read a second time

	maxEffects = 10_000 // of each Op: the caller resolves every path
	manyParts  = 10_000 // past these, a command that is repeated is listed only once
)

// splitter walks a script as a shell would, and collects its parts.
type splitter struct {
	env   Env
	parts []Part
	err   error

	state         // what holds at this point of the script
	src    string // the script that positions refer to
	stdin  input
	jumps  []state // where break, continue and return left from
	fed    bool    // inside a script that its shell reads from standard input
	remote bool    // inside a command for another machine
	boxed  bool    // and that is a container, whose files no row is about

	functions map[string][]*function
	later     []*function // code that may run at any time: traps, and functions that nothing calls
	visited   []string    // every directory that the shell may have been in
	made      []made      // what earlier commands put on the disk
	shuffled  bool        // /dev/stdout may have become a file that was opened for reading

	calls   int // how many functions are running
	depth   int
	passed  int // bytes and words that one command has handed to another
	left    int // of the budget
	effects [Send + 1]int
	seen    map[effect]int  // the parts of the current command
	listed  map[string]bool // the commands past manyParts
	doubted map[string]bool
}

// Split returns what line would do. It fails only on a line over the limits;
// whatever cannot be worked out is a part with Doubt.
func Split(line string, env Env) ([]Part, error) {
	if len(line) > MaxBytes {
		return nil, ErrTooLong
	}
	s := follow(line, env)
	if s.err != nil {
		return nil, s.err
	}
	return s.parts, nil
}

func follow(line string, env Env) *splitter {
	s := &splitter{env: env, left: budget}
	s.dirs = []string{env.Dir}
	if !strings.HasPrefix(env.Dir, "/") {
		s.dirs, s.lost = []string{"/"}, true
	}
	s.visited = s.dirs
	if env.Home != "" {
		s.set("HOME", Word{Text: env.Home})
	}
	s.script(line)
	s.runLater()
	return s
}

// doubt records something that cannot be worked out, once for each reason.
func (s *splitter) doubt(reason string) {
	if s.doubted[reason] {
		return
	}
	if s.doubted == nil {
		s.doubted = map[string]bool{}
	}
	s.doubted[reason] = true
	s.parts = append(s.parts, Part{Free: true, Doubt: reason})
}

// spend draws on the budget, and reports whether there was enough.
func (s *splitter) spend(cost int) bool {
	s.left -= cost
	if s.left < 0 {
		s.doubt("the command expands to more than gate will follow")
	}
	return s.left >= 0
}

// giveUp ends all expansion, when some other cap is passed.
func (s *splitter) giveUp() {
	s.left = -1
	s.spend(0)
}

// handOver accounts for a script or a list of words that one command gives to
// another. It has its own allowance, so that no glob can hide what a later
// wrapper runs.
func (s *splitter) handOver(size int) bool {
	s.passed += size
	if s.passed > MaxBytes {
		s.giveUp()
	}
	return s.passed <= MaxBytes
}

// dropRepeat forgets a command that has added only itself to a very long list
// which holds it already.
func (s *splitter) dropRepeat(from int) {
	if from < manyParts || len(s.parts) != from+1 {
		return
	}
	part := s.parts[from]
	key := part.String() + "\x00" + part.Dir + "\x00" + part.Doubt + strconv.FormatBool(part.Free)
	if s.listed[key] {
		s.parts = s.parts[:from]
	} else if s.listed == nil {
		s.listed = map[string]bool{key: true}
	} else {
		s.listed[key] = true
	}
}

// nested runs f one level deeper.
func (s *splitter) nested(f func()) {
	if s.depth == MaxDepth {
		s.err = ErrTooDeep
	}
	if s.err != nil {
		return
	}
	s.depth++
	f()
	s.depth--
}

// isolated runs f as a subshell does: its directory and variables end with it.
func (s *splitter) isolated(f func()) {
	before, jumps := s.state, s.jumps
	s.jumps = slices.Clip(jumps)
	f()
	s.state, s.jumps = before, jumps
}

// brief shortens text that is quoted in a reason.
func brief(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
