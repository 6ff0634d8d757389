package gate

import (
	"fmt"
	"strings"

	"gate/gate/shell"
	"gate/table"
)

// Place is where an action runs, and what it may not touch there.
type Place struct {
	Root      string // what . means in a rule
	Home      string
	Files     shell.Files
	GateHome  string
	Policy    string
	Protected []string // more files that may be read but not changed
}

// Subject is an action, split into the parts that are judged alone.
type Subject struct {
	place         Place
	domain, agent string
	parts         []*part
	targets       map[*clause][]target
}

// part is an action, or one thing that its command line does.
type part struct {
	kind      string // in its Normal spelling
	guarded   []word
	verbs     []verb
	payload   *payload
	dir       string
	line      *part       // the command line that it comes from
	source    *shell.Part // set with line
	free      bool        // it needs no auto row
	recursive bool
	doubt     string
	protected string // why gate refuses it, whatever the table says
	memo      memo
}

// verb is a value of a payload that says what is done, with a guarded word.
type verb struct {
	field string
	at    int // its node
}

// Split reads an action's payloads, and what its command line does. An error
// means a bad call.
func Split(a Action, place Place) (*Subject, error) {
	for _, name := range []string{a.Domain, a.Agent, a.Session} {
		if len(name) > maxName {
			return nil, fmt.Errorf("a domain, agent or session is longer than %d bytes", maxName)
		}
	}
	s := &Subject{place: place, domain: Normal(a.Domain), agent: Normal(a.Agent)}
	for _, step := range append([]Step{{a.Kind, a.Payload}}, a.Also...) {
		if err := s.add(step, a.Dir); err != nil {
			return nil, err
		}
	}
	guard := guard{Place: &s.place}
	for _, pt := range s.parts {
		guard.judge(pt)
	}
	return s, nil
}

func (s *Subject) add(step Step, dir string) error {
	if err := CheckKind(step.Kind); err != nil {
		return err
	}
	p, err := parsePayload(step.Payload)
	if err != nil {
		return err
	}
	pt := &part{kind: Normal(step.Kind), guarded: guardedWords(step.Kind), payload: p, dir: dir, doubt: p.doubt, verbs: guardedVerbs(p)}
	s.parts = append(s.parts, pt)
	if pt.kind == KindShell {
		return s.addCommands(pt, step.Payload)
	}
	pt.recursive = pt.kind == KindDelete
	p.find(0, "recursive", func(at int) { pt.recursive = pt.recursive || p.nodes[at].kind != 'f' })
	return nil
}

// guardedVerbs finds the fields in which a payload, not its kind, says what is done.
func guardedVerbs(p *payload) (verbs []verb) {
	for _, name := range [...]string{"method", "action", "operation"} {
		p.findDeep(name, func(at int) {
			note := func(at int) {
				guarded := false
				if p.isScalar(at) {
					words(unmask(p.scalar(at)), func(w word) { guarded = guarded || alwaysGuarded(w.text) })
				}
				if guarded {
					verbs = append(verbs, verb{name, at})
				}
			}
			note(at)
			p.find(at, "type", note)
			p.find(at, "name", note)
		})
	}
	return verbs
}

// effectKinds gives the kind of each thing that a command line does.
var effectKinds = [...]string{
	shell.Run: KindShell, shell.Read: KindRead, shell.Write: KindWrite,
	shell.Delete: KindDelete, shell.Fetch: KindFetch, shell.Send: KindSend,
}

// addCommands adds what a command line does. The line itself then needs no
// auto row, but still meets the stricter ones.
func (s *Subject) addCommands(line *part, src []byte) error {
	line.free = true
	commands := commandLines(line.payload, src)
	if line.payload.isScalar(0) {
		line.payload = fieldPayload("command", line.payload.scalar(0))
	}
	if strings.TrimSpace(strings.Join(commands, "")) == "" {
		line.doubt = "the payload holds no command"
	}
	for _, name := range [...]string{"args", "env", "cwd"} {
		for _, v := range line.payload.field(name, true).values {
			if name != "cwd" || v.text != "." && v.text != line.dir {
				line.doubt = "the payload's " + name + " changes what the command does; write it into the command"
			}
		}
	}
	var guarded [len(effectKinds)][]word
	for _, command := range commands {
		found, err := shell.Split(command, shell.Env{Dir: line.dir, Home: s.place.Home, Files: s.place.Files})
		if err != nil {
			return err
		}
		for i := range found {
			from := &found[i]
			if guarded[from.Op] == nil {
				guarded[from.Op] = append([]word{}, guardedWords(effectKinds[from.Op])...)
			}
			pt := &part{
				kind: effectKinds[from.Op], guarded: guarded[from.Op], dir: line.dir, line: line, source: from,
				free: from.Free, recursive: from.Recursive, doubt: from.Doubt,
			}
			switch from.Op {
			case shell.Run:
				pt.payload, pt.verbs = fieldPayload("command", from.String()), line.verbs
				pt.free = pt.free || len(from.Words) == 0 && from.Doubt != ""
			case shell.Fetch, shell.Send:
				pt.payload = fieldPayload("url", from.URL)
			default:
				pt.payload = fieldPayload("path", from.Path)
			}
			s.parts = append(s.parts, pt)
		}
	}
	return nil
}

// commandLines returns every line that a payload could be taken to run.
func commandLines(p *payload, src []byte) (lines []string) {
	if p.plain {
		return []string{p.scalar(0)}
	} else if p.isScalar(0) {
		// To a shell, a JSON string is a word in quotes, inside which $(…) still runs.
		return []string{p.scalar(0), string(table.Decode(src))}
	}
	if p.raw != "" {
		lines = append(lines, p.raw)
	}
	for at := range p.children(0) {
		if !strings.EqualFold(p.key(at), "command") {
			continue
		}
		var argv []string
		for arg := range p.children(at) {
			argv = append(argv, "'"+strings.ReplaceAll(p.scalar(arg), "'", `'\''`)+"'")
		}
		if p.isScalar(at) {
			lines = append(lines, p.scalar(at))
		} else if p.nodes[at].kind == '[' {
			lines = append(lines, strings.Join(argv, " "))
		}
	}
	return lines
}

// String names a part in a message.
func (pt *part) String() string {
	switch {
	case pt.source != nil && pt.kind == KindShell && len(pt.source.Words) == 0:
		return KindShell
	case pt.source != nil && pt.kind == KindShell:
		return quoted(pt.payload.scalar(1))
	case pt.source != nil:
		return pt.kind + " " + quoted(pt.payload.scalar(1))
	}
	if paths := pt.payload.field("path", false).values; len(paths) == 1 {
		return Visible(pt.kind) + " " + quoted(paths[0].text)
	}
	return Visible(pt.kind)
}
