package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"gate/exitcode"
	"gate/gate"
	"gate/gate/hook"
	"gate/gate/hook/setup"
	"gate/gate/store"
)

func doctorCommand() command {
	return command{
		name: "doctor", args: "[RUNTIME…]", summary: "check that each installed hook is at work", owner: true,
		about: `Run it as the agent's user, in the project. It sends a canary through each hook
as installed, and exits 1 if one is missing, disabled, untrusted or stale.`,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			a.policyFlag(flags)
			seen := new(moment)
			flags.Var(seen, "seen", "also fail if no decision was logged within `TIME`, such as 24h or 7d")
			return func(args []string) error { return a.doctor(args, seen.Time) }
		},
	}
}

func (a *app) doctor(names []string, since time.Time) error {
	for _, name := range names {
		if _, err := findTarget(name); err != nil {
			return err
		}
	}
	source, err := a.source()
	if err != nil {
		return err
	}
	out, failures := newPage(a.stdout), 0
	report := func(subject string, findings ...setup.Finding) {
		for _, f := range findings {
			if f.Text = subject + ": " + f.Text; f.Level == setup.Failure {
				failures++
			}
			a.finding(out, [...]string{"ok", "warning", "FAIL"}[f.Level], f)
		}
	}
	p, _ := a.currentPolicy() // the canary shows a fault in the policy that the hook uses
	examined := false
	for _, runtime := range hook.Runtimes {
		target, err := setup.Find(runtime.Name)
		switch named := slices.Contains(names, runtime.Name); {
		case !named && len(names) > 0:
		case err != nil:
			return err
		case named || target.Installed():
			examined = true
			report(runtime.Name, target.Examine(source, p)...)
		case target.Used():
			report(runtime.Name, setup.Finding{Level: setup.Warning, Text: "the hook is not installed\nhint: run gate install " + runtime.Name})
		}
	}
	serves := false
	if !since.IsZero() {
		var finding setup.Finding
		finding, serves = a.seen(since)
		report("log", finding)
	}
	// A server's own user has the log, and no hooks.
	if !examined && !serves {
		report("hooks", setup.Finding{Level: setup.Failure, Text: "no hook is installed for this user\nhint: run gate install " + hook.Names})
	}
	if failures == 0 {
		out.line("No problems.")
		return out.Flush()
	}
	out.line(counted(failures, "problem.", "problems."))
	if err := out.Flush(); err != nil {
		return err
	}
	return exit(exitcode.Failure)
}

// seen looks for a decision other than a canary's, and reports whether the log is a server's.
func (a *app) seen(since time.Time) (finding setup.Finding, serves bool) {
	e, err := a.engine()
	if remote() {
		err = errors.New("the log is the server's\nhint: run gate doctor --seen as the server's user, without GATE_SOCKET")
	}
	var last time.Time
	if err == nil {
		progress, done := a.progress()
		err = e.Records(progress, func(r *store.Record, _ []byte) error {
			if serves = serves || r.Event == store.Serve; r.Event == store.Decision && gate.Normal(r.Action.Kind) != gate.KindCanary {
				last = r.Time
			}
			return nil
		})
		done()
	}
	switch {
	case err != nil:
		return setup.Finding{Level: setup.Failure, Text: err.Error()}, serves
	case last.Before(since):
		return setup.Finding{Level: setup.Failure, Text: fmt.Sprintf("no decision has been logged in %s since %s", e.Store.LogPath(), stamp(since))}, serves
	}
	return setup.Finding{Text: "the last decision was at " + stamp(last)}, serves
}
