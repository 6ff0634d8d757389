package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/hook"
	"gate/gate/hook/setup"
)

func installCommand() command {
	return command{
		name: "install", args: hook.Names, summary: "put gate's hook and skill in a runtime's settings", owner: true,
		about: `It keeps all else in the settings, and may be run again. The hook is given
these flags, and GATE_HOME and GATE_SOCKET as they are now.`,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			compile := flags.Bool("compile", false, "also turn never rows into the runtime's own deny rules")
			remove := flags.Bool("remove", false, "take out the hook, the skill and those rules")
			who, wait := a.callerFlags(flags), waitFlag(flags, 0)
			return func(args []string) error {
				if err := wantArgs(flags, 1, 1); err != nil {
					return err
				}
				target, err := findTarget(args[0])
				switch {
				case err != nil:
					return err
				case *remove && *compile:
					return badCallf("--remove and --compile cannot go together")
				case *wait < 0:
					return badCallf("--wait must not be negative")
				case *remove:
					return a.uninstall(target)
				}
				c, err := a.hookLine(who, *wait)
				if err != nil {
					return err
				}
				return a.install(target, c, *compile)
			}
		},
	}
}

func findTarget(name string) (*setup.Target, error) {
	if _, err := hook.Find(name); err != nil {
		return nil, badCall{err}
	}
	return setup.Find(name)
}

// source is where this run's answers come from, as a hook in another directory must be told.
func (a *app) source() (s setup.Source, err error) {
	s = setup.Source{Home: os.Getenv("GATE_HOME"), Policy: flagOrEnv(a.policy, "GATE_POLICY"), Socket: os.Getenv("GATE_SOCKET")}
	if remote() {
		_, err = a.client()
	}
	for _, path := range []*string{&s.Home, &s.Policy, &s.Socket} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return s, err
}

func (a *app) hookLine(who *caller, wait time.Duration) (c setup.Command, err error) {
	call, err := who.call(engine.ViaHook)
	if err != nil {
		return c, err
	}
	// GATE_SESSION names this shell's session, and not those to come.
	c = setup.Command{Domain: call.Domain, Agent: call.Agent, Session: who.session, Unattended: call.Unattended, Wait: wait}
	if c.Source, err = a.source(); err == nil {
		c.Binary, err = os.Executable()
	}
	return c, err
}

func (a *app) install(target *setup.Target, c setup.Command, compile bool) error {
	p, err := a.currentPolicy()
	if err != nil {
		p.Break(err.Error(), "the server must be up, and its policy whole")
	}
	change, err := target.Install(c, p, compile)
	if err != nil {
		return err
	}
	if err := a.apply(change, "The hook is installed already, and nothing has changed."); err != nil {
		return err
	}
	out := newPage(a.stdout)
	findings := target.Review()
	if p.Broken() {
		findings = append(findings, setup.Finding{Level: setup.Failure, Text: "every tool call is refused until this is mended: " + p.Locate(p.Problems[0])})
	}
	for _, f := range findings {
		if f.Level > setup.OK {
			a.finding(out, [...]string{setup.Warning: "note", setup.Failure: "to do"}[f.Level], f)
		}
	}
	out.line("Restart " + target.Title + ", and check the hook with: gate doctor")
	return out.Flush()
}

func (a *app) uninstall(target *setup.Target) error {
	change, err := target.Remove()
	if err != nil {
		return err
	}
	if files := change.Files(); len(files) > 0 {
		show := func(int) string {
			text := "gate will no longer judge the tool calls of " + target.Title + ". Its hook, skill and deny rules go from:\n"
			for _, path := range files {
				text += "  " + gate.Visible(path) + "\n"
			}
			return text
		}
		if err := confirm(show, "Remove them?"); err != nil {
			return err
		}
	}
	return a.apply(change, "gate is not installed in "+target.Title+", and nothing has changed.")
}

func (a *app) apply(change *setup.Change, unchanged string) error {
	out := newPage(a.stdout)
	if len(change.Files()) == 0 {
		out.line(unchanged)
	}
	err := change.Apply(func(verb, path string) { out.line(verb + " " + gate.Visible(path)) })
	for _, note := range change.Notes {
		a.finding(out, "note", setup.Finding{Level: setup.Warning, Text: note})
	}
	return errors.Join(err, out.Flush())
}

func (a *app) finding(out page, label string, f setup.Finding) {
	label = paint(a.stdout, [...]gate.Tier{gate.Auto, gate.Ask, gate.Never}[f.Level], label) + ": "
	for line := range strings.SplitSeq(f.Text, "\n") {
		out.line(label + printable(strings.TrimSpace(line)))
		label = "  "
	}
}
