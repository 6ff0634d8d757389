package shell

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// All that gate knows about programs is in programs/. docs/shell.md gives the format.
var (
	//go:embed programs/builtins.txt
	builtinsText string
	//go:embed programs/wrappers.txt
	wrappersText string
	//go:embed programs/read.txt
	readText string
	//go:embed programs/search.txt
	searchText string
	//go:embed programs/write.txt
	writeText string
	//go:embed programs/git.txt
	gitText string
	//go:embed programs/web.txt
	webText string
)

// program is one entry of the data.
type program struct {
	name     string
	kind     string // the entry's first name, by which code knows the few that need some
	traits   roles
	operands []roles // what each operand is
	repeated int     // the operand that stands for any number of them, or -1
	options  []option
	byName   map[string]int // indexes of options
	checks   []check
	lists    map[string][]string // lines that are plain lists of words
}

// option is one spelling of an option.
type option struct {
	name     string
	group    string // all its spellings, as in "-r,-R,--recursive"
	values   int    // how many words follow it
	optional bool   // it has a value only if one is joined to it
	roles    roles
}

// check doubts the values of an option, or the operands, that match one of the
// globs, or that match none.
type check struct {
	subject string
	unless  bool
	globs   []string
}

var (
	mutex  sync.Mutex
	index  map[string]string   // the text of each entry, by each of its names
	parsed map[string]*program // those that have been needed
)

// lookupProgram returns the entry for a name such as "ls" or "git diff", or nil.
func lookupProgram(name string) *program {
	mutex.Lock()
	defer mutex.Unlock()
	if index == nil {
		index, parsed = indexPrograms(builtinsText, wrappersText, readText, searchText, writeText, gitText, webText), map[string]*program{}
	}
	p, text := parsed[name], index[name]
	if p != nil || text == "" {
		return p
	}
	names, body, _ := strings.Cut(text, "\n")
	kind, _, _ := strings.Cut(names, ", ")
	p = &program{name: strings.Clone(name), kind: kind, repeated: -1}
	p.parse(body)
	p.byName = make(map[string]int, len(p.options))
	for i, o := range slices.Backward(p.options) {
		p.byName[o.name] = i
	}
	parsed[p.name] = p
	return p
}

// indexPrograms finds the entries, which blank lines separate, by their names.
func indexPrograms(texts ...string) map[string]string {
	entries := make(map[string]string, 800)
	for _, text := range texts {
		for block := range strings.SplitSeq(text, "\n\n") {
			for strings.HasPrefix(block, "#") {
				_, block, _ = strings.Cut(block, "\n")
			}
			names, _, _ := strings.Cut(block, "\n")
			for name := range strings.SplitSeq(names, ", ") {
				entries[name] = block
			}
		}
	}
	delete(entries, "")
	return entries
}

// parse reads lines of the form "key: items". A line that is indented twice
// goes on with the key before it.
func (p *program) parse(body string) {
	p.options = slices.Grow(p.options, len(body)/8)
	key := ""
	for line := range strings.Lines(body) {
		items, continued := strings.CutPrefix(line, "\t\t")
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			continue
		}
		if !continued {
			key, items, _ = strings.Cut(line, ": ")
		}
		p.addLine(key, strings.Fields(items))
	}
}

func (p *program) addLine(key string, items []string) {
	switch words := strings.Fields(key); words[0] {
	case "is":
		p.traits |= parseRoles(items)
	case "like":
		_, body, _ := strings.Cut(index[strings.Join(items, " ")], "\n")
		p.parse(body)
	case "operands":
		p.operands, p.repeated = nil, -1
		for i, item := range items {
			item, repeated := strings.CutSuffix(item, "...")
			p.operands = append(p.operands, parseRoles(strings.Split(item, "+")))
			if repeated {
				p.repeated = i
			}
		}
	case "if", "unless":
		p.checks = append(p.checks, check{words[1], words[0] == "unless", items})
	case "list":
		if p.lists == nil {
			p.lists = map[string][]string{}
		}
		p.lists[words[1]] = append(p.lists[words[1]], items...)
	default:
		roles := parseRoles(words)
		for _, item := range items {
			p.addOption(item, roles)
		}
	}
}

// addOption reads items such as -abc, -o,--output= and --color?. Of two
// options with one name, the first stands.
func (p *program) addOption(item string, roles roles) {
	o := option{group: strings.TrimRight(item, "=?"), roles: roles}
	o.values, o.optional = strings.Count(item, "="), strings.HasSuffix(item, "?")
	for o.name = range strings.SplitSeq(o.group, ",") {
		if len(o.name) <= 2 || o.name[1] == '-' || o.name == anyNumber || p.traits.has(unbundled|keyed) {
			p.options = append(p.options, o)
			continue
		}
		for i := 1; i < len(o.name); i++ {
			short := o
			short.name = "-" + o.name[i:i+1]
			short.group = short.name
			p.options = append(p.options, short)
		}
	}
}

// anyNumber is how the data spells an option such as -20.
const anyNumber = "-NUM"

// option finds name, or else the shortest long option that name abbreviates.
func (p *program) option(name string) (found *option, exact bool) {
	if i, ok := p.byName[name]; ok {
		return &p.options[i], true
	}
	if !strings.HasPrefix(name, "--") {
		return nil, false
	}
	for i := range p.options {
		if o := &p.options[i]; strings.HasPrefix(o.name, name) && (found == nil || len(o.name) < len(found.name)) {
			found = o
		}
	}
	return found, false
}

// listed reports whether text matches a glob in one of the entry's lists.
func (p *program) listed(list, text string) bool { return matchesAny(p.lists[list], text) }

func matchesAny(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Glob(glob, text) })
}
