package setup

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gate/gate"
	"gate/gate/hook"
)

// Level is how much a finding matters.
type Level int

// The levels. Only a failure means that calls may go unjudged, or all be refused.
const (
	OK Level = iota
	Warning
	Failure
)

// Finding is one thing that the owner should know. Its text may be several lines, and is not safe to print.
type Finding struct {
	Level Level
	Text  string
}

// exam is a look at one runtime.
type exam struct {
	*Target
	findings []Finding
	config   value
	own      placed // gate's entry for tool calls
	command  Command
}

func (e *exam) add(level Level, hint, format string, args ...any) {
	text := strings.TrimSpace(fmt.Sprintf(format, args...))
	if hint != "" {
		text += "\nhint: " + hint
	}
	e.findings = append(e.findings, Finding{level, text})
}

func (e *exam) again() string { return "run gate install " + e.Name }

// Used reports whether this user has run the runtime at all.
func (t *Target) Used() bool {
	_, err := os.Stat(t.dir)
	return err == nil
}

// Installed reports whether gate's hook is in a runtime, or once was.
func (t *Target) Installed() bool {
	if skill, err := readFile(t.skillPath()); err == nil && skill.isOwn() {
		return true
	}
	f, err := readFile(t.Settings())
	if err != nil {
		return false
	}
	settings, err := t.decode(f)
	if err != nil {
		return bytes.Contains(f.text, []byte("hook "+t.Name))
	}
	return slices.ContainsFunc(t.events(), func(event string) bool { return len(t.ownHooks(settings, event)) > 0 })
}

func (t *Target) ownHooks(settings value, event string) []placed {
	return slices.DeleteFunc(t.format.hooks(settings, event), func(p placed) bool { return !t.owns(p.value) })
}

// Review finds what in the settings keeps the hook from running. It does not start the hook.
func (t *Target) Review() []Finding {
	e := &exam{Target: t}
	e.review()
	return e.findings
}

// Examine is Review, and then tries the hook itself. p is the policy that source gives, if that could be read.
func (t *Target) Examine(source Source, p *gate.Policy) []Finding {
	e := &exam{Target: t}
	if !e.review() {
		return e.findings
	}
	e.canary()
	e.binary()
	e.exposure(source)
	if e.command.Source != source {
		e.add(Warning, "to check its skill and its log, give gate doctor the same", "the hook was installed with another GATE_HOME, GATE_SOCKET or policy than this run has")
	} else if p != nil && !p.Broken() {
		e.freshness(p)
	}
	return e.findings
}

// review reports whether there is a hook.
func (e *exam) review() bool {
	f, err := readFile(e.Settings())
	if err == nil {
		e.config, err = e.decode(f)
	}
	if err != nil {
		e.add(Failure, "mend the file", "%s cannot be read, so no hook in it runs: %v", e.Settings(), err)
		return false
	}
	own := e.ownHooks(e.config, e.Before)
	if f.bom && !e.format.allowsBOM() {
		e.add(Failure, e.again(), "%s starts with a byte order mark, which %s cannot read", f.path, e.Title)
	}
	for _, wrong := range mistyped(e.config, e.schema) {
		e.add(Failure, "mend that value", "%s: %s; %s may skip the whole file for that, and the hook with it", f.path, wrong, e.Title)
	}
	if len(own) == 0 {
		e.add(Failure, e.again(), "the hook is not installed: %s has no %s entry for gate", f.path, e.Before)
		return false
	}
	e.own = own[0]
	e.checkEntry()
	for _, event := range e.events() {
		if n := len(e.ownHooks(e.config, event)); n == 0 {
			e.add(Warning, e.again(), "the hook is stale: it is not called on %s", event)
		} else if n > 1 && event == e.Before {
			e.add(Failure, e.again(), "the hook is installed %d times, and one of them would spend the approval that the next needs", n)
		}
	}
	e.checkSwitches()
	if e.consent != nil {
		e.consent(e)
	}
	if e.caveat != "" {
		e.add(Warning, "", "%s", e.caveat)
	}
	return true
}

// checkEntry finds the ways in which an entry lets a tool run unjudged.
func (e *exam) checkEntry() {
	own, want := e.own, e.entry
	command, guarded, _ := e.readCommand(own.commandLine())
	e.command = command
	matcher, timeout := own.matcher.text(), time.Duration(own.at("timeout").number()*float64(e.unit))
	if e.longest > 0 {
		timeout = min(timeout, e.longest)
	}
	for _, hole := range []struct {
		open bool
		what string
	}{
		// Where the matcher is only a regular expression, a lone * is taken as a tool's name.
		{matcher != "" && matcher != ".*" && (matcher != "*" || e.noShell), "its matcher " + matcher + " leaves tools out"},
		{own.at("if").present, "its if leaves calls out"},
		{own.at("async").oneOf("true") || own.at("asyncRewake").oneOf("true"), "it is async, so nothing waits for its answer"},
		{own.at("once").oneOf("true"), "it runs only once"},
		{own.at("type").text() != want.Type, "its type is not command"},
		{want.OnFailure != "" && own.at("onFailure").text() != want.OnFailure, "without onFailure set to block, the tool runs when it times out"},
		{want.FailClosed && own.at("fail_closed").data != true, "without fail_closed, the tool runs when it times out"},
		{!guarded && want.OnFailure == "", "the tool runs when it crashes"},
		{timeout <= e.command.Wait+hook.Deadline && (e.command.Wait > 0 || own.at("timeout").present), "its timeout ends it before gate's own deadline"},
	} {
		if hole.open {
			e.add(Failure, e.again(), "the hook in %s is stale or was changed: %s", e.Settings(), hole.what)
		}
	}
}

// ownName stands for the name of gate's entry, in a list of hooks to skip.
const ownName = "(its name)"

// steering are the variables that decide where a hook gets its answers, or what its shell runs first.
const steering = "GATE_HOME GATE_POLICY GATE_SOCKET HOME BASH_ENV"

func (e *exam) checkSwitches() {
	for _, s := range e.switches {
		if name, ok := strings.CutPrefix(s.path, "$"); ok && document(os.Getenv(name)).oneOf(s.off) {
			e.add(Failure, "unset it", "the hook is disabled by the variable %s", name)
		}
	}
	for _, layer := range e.allLayers() {
		settings, err := e.readLayer(layer.path)
		if err != nil {
			e.add(Warning, "", "cannot tell whether %s switches hooks off: %v", layer.path, err)
		}
		for _, s := range e.switches {
			for _, v := range settings.find(s.path) {
				if (layer.managed || !s.managed) && e.switchesOff(s, v) {
					e.add(Failure, "take that out", "the hook is disabled by %s in %s", v.path, layer.path)
				}
			}
		}
		for _, key := range settings.at("env").keys() {
			if layer.project && slices.Contains(strings.Fields(steering), key) {
				e.add(Failure, "take that out", "the variable %s in %s lets the project choose the hook's policy", key, layer.path)
			}
		}
	}
}

func (e *exam) switchesOff(s toggle, v value) bool {
	if s.off != ownName {
		return v.oneOf(s.off)
	}
	return slices.ContainsFunc(v.list(), func(name value) bool {
		return name.text() != "" && (name.text() == e.own.at("name").text() || name.text() == e.own.at("command").text())
	})
}

// freshness finds what was made from an older policy.
func (e *exam) freshness(p *gate.Policy) {
	settings, err := readFile(e.Settings())
	change := &Change{}
	if err == nil {
		err = e.setSkill(change, []byte(Skill(p)))
	}
	hint := e.again()
	if _, absent := os.Stat(e.rulesPath()); err == nil && absent == nil && e.compiler != nil {
		change.files, hint = append(change.files, settings), hint+" --compile"
		err = e.compile(change, settings, p)
	}
	if err != nil {
		e.add(Warning, "", "%v", err)
	}
	for _, path := range change.Files() {
		e.add(Warning, hint+", with the flags that you gave it before", "%s is stale: it does not match the policy", path)
	}
}
