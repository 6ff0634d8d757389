// Package cli is gate's command line. It translates arguments into calls, and
// answers into text and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"gate/exitcode"
	"gate/gate"
)

// command is one entry in the table from which help, completion and dispatch all work.
type command struct {
	name, args, summary string
	about               string
	owner               bool
	// gates marks a command whose exit 0 means "go ahead", and so whose --help must not exit 0.
	gates bool
	// setup declares the flags, and returns what runs once they are parsed.
	setup func(*app, *pflag.FlagSet) func(args []string) error
}

// app is what every command works with.
type app struct {
	stdin          *os.File
	stdout, stderr *os.File
	starter        []byte
	policy         string // --policy
}

// exit ends a command, which has said all it needs to, with a code.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// badCall is an error in how gate was called.
type badCall struct{ error }

// badCallf puts the start of each of args, made safe, in place of a %s.
func badCallf(format string, args ...string) error {
	pieces := strings.Split(format, "%s")
	for i, arg := range args {
		pieces[i] += gate.Brief(arg, 200)
	}
	return badCall{errors.New(strings.Join(pieces, ""))}
}

// Main runs gate, and returns its exit code.
func Main(args []string, starter []byte) (code int) {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, starter: starter}
	// A panic would exit 2, which tells a caller that the fault was its own.
	defer func() {
		if cause := recover(); cause != nil {
			a.warn(fmt.Sprintf("internal error: %v\n%s", cause, debug.Stack()))
			code = exitcode.Ask
		}
	}()
	err := a.dispatch(args)
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	a.warn(err.Error())
	if _, ok := errors.AsType[badCall](err); ok {
		return exitcode.BadCall
	}
	return exitcode.Failure
}

// warn writes a message to stderr, where a failure to write has nowhere else to go.
func (a *app) warn(message string) {
	lines := strings.Split(strings.TrimSuffix(message, "\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	_, _ = io.WriteString(a.stderr, "gate: "+strings.Join(lines, "\n")+"\n")
}

// printable is gate.Visible for text that may have been through it already.
func printable(line string) string {
	return strings.ReplaceAll(gate.Visible(line), "⟨U+27E8⟩", "⟨")
}

// say writes a line to stdout.
func (a *app) say(line string) error {
	_, err := io.WriteString(a.stdout, line+"\n")
	return err
}

func find(name string) (command, bool) {
	all := commands()
	i := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if i < 0 {
		return command{}, false
	}
	return all[i], true
}

func (a *app) dispatch(args []string) error {
	switch {
	case len(args) == 0:
		return badCall{errors.New("name a command\n\n" + overview())}
	case len(args) == 1 && (args[0] == "--help" || args[0] == "-h"):
		return a.say(overview())
	case len(args) == 1 && (args[0] == "--version" || args[0] == "version"):
		return a.say("gate " + version())
	case len(args) > 2 && args[0] == "--policy":
		args = slices.Concat(args[2:3], args[:2], args[3:])
	case len(args) > 1 && strings.HasPrefix(args[0], "--policy="):
		args = slices.Concat(args[1:2], args[:1], args[2:])
	}
	c, ok := find(args[0])
	if !ok {
		return unknownCommand(args[0])
	}
	flags, run := a.prepare(c)
	err := flags.Parse(args[1:])
	switch {
	case errors.Is(err, pflag.ErrHelp) && c.gates:
		return badCall{errors.New(usage(c, flags))}
	case errors.Is(err, pflag.ErrHelp):
		return a.say(usage(c, flags))
	case err != nil:
		return badCallf("%s\n  hint: see gate help %s; put -- before a word that starts with a dash", err.Error(), c.name)
	}
	if c.gates {
		// Most decisions are then over before the first collection would start.
		debug.SetGCPercent(300)
	}
	return run(flags.Args())
}

func (a *app) prepare(c command) (*pflag.FlagSet, func([]string) error) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	flags.SortFlags = false
	return flags, c.setup(a, flags)
}

func unknownCommand(name string) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	if near, ok := gate.Nearest(name, names...); ok {
		return badCallf("unknown command %s\n  hint: did you mean gate %s?", name, near)
	}
	if strings.HasPrefix(name, "-") {
		return badCallf("unknown flag %s\n  hint: the command comes first, as in gate check --json KIND", name)
	}
	return badCallf("unknown command %s\n  hint: to check that kind of action, run gate check %s; gate help lists the commands", name, name)
}

// wantArgs refuses too few or too many arguments.
func wantArgs(flags *pflag.FlagSet, least, most int) error {
	if n := flags.NArg(); n < least || n > most {
		c, _ := find(flags.Name())
		hint := "see gate help " + c.name
		if n > most && strings.Contains(c.args, "[PAYLOAD]]") {
			hint = "quote a payload that holds spaces; " + hint
		}
		return badCall{fmt.Errorf("usage: %s\n  hint: %s", strings.TrimSpace("gate "+c.name+" "+c.args), hint)}
	}
	return nil
}
