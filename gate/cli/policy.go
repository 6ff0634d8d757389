package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"gate/exitcode"
	"gate/gate"
	"gate/gate/engine"
)

func initCommand() command {
	return command{
		name: "init", summary: "write the starter policy", owner: true,
		about: "It makes gate's home if need be, and never overwrites a policy.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 0, 0, func(e *engine.Engine, _ []string) error {
				if err := os.MkdirAll(e.Store.Home, 0o700); err != nil {
					return err
				}
				f, err := os.OpenFile(e.Policy, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
				if errors.Is(err, fs.ErrExist) {
					return fmt.Errorf("%s exists, and is left as it is\n  hint: gate lint checks it", e.Policy)
				} else if err != nil {
					return err
				}
				_, err = f.Write(a.starter)
				if err := errors.Join(err, f.Close()); err != nil {
					return errors.Join(err, os.Remove(e.Policy))
				}
				return a.say("wrote " + gate.Visible(e.Policy) + "\nRead it, make it yours, and try: gate check email.send 'hello'")
			})
		},
	}
}

// currentPolicy is the policy that checks are answered from, wherever that is.
func (a *app) currentPolicy() (*gate.Policy, error) {
	checker := a.checker()
	if e, local := checker.(*engine.Engine); local {
		return e.Load(), nil
	}
	answer, err := a.await(engine.Call{Op: engine.OpPolicy}, 0)
	p := gate.Parse(answer.Policy, answer.Payload)
	// The fault may be in the server or the file, where the text does not show it.
	if answer.Fault != "" && (len(answer.Payload) == 0 || !p.Broken()) {
		err = errors.New(answer.Fault)
	}
	return p, err
}

func lintCommand() command {
	return command{
		name: "lint", args: "[FILE]", summary: "report a policy's errors, overruled rows and failed examples",
		about: "It exits 1 on an error or a failed example. An overruled row is only a warning.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			a.policyFlag(flags)
			return func(args []string) error {
				if err := wantArgs(flags, 0, 1); err != nil {
					return err
				} else if len(args) == 1 {
					a.policy = args[0]
				}
				e, err := a.linter()
				if err != nil {
					return err
				} else if len(args) == 1 {
					return a.lint(e.Load(), e)
				}
				p, err := a.currentPolicy()
				if err != nil {
					return err
				}
				return a.lint(p, e)
			}
		},
	}
}

func (a *app) lint(p *gate.Policy, e *engine.Engine) error {
	failures := p.Problems
	if !p.Broken() {
		failures = e.FailedExamples(p, engine.Here(), time.Now())
	}
	all := slices.Clone(failures)
	for _, warning := range p.Overruled() {
		warning.Cause = "warning: " + warning.Cause
		all = append(all, warning)
	}
	slices.SortStableFunc(all, func(a, b gate.Problem) int { return cmp.Compare(a.Line, b.Line) })
	out := newPage(a.stdout)
	for _, problem := range all {
		out.line(p.Locate(problem))
	}
	verdict, code := "ok", exitcode.Auto
	if len(failures) > 0 {
		verdict, code = counted(len(failures), "problem", "problems"), exitcode.Failure
	}
	out.line(fmt.Sprintf("%s: %s, %s, %s", p.At(0), counted(len(p.Rows), "row", "rows"), counted(len(p.Examples), "example", "examples"), verdict))
	if err := out.Flush(); err != nil {
		return err
	}
	return exit(code)
}

func diffCommand() command {
	return command{
		name: "diff", args: "NEW.md", summary: "list the logged decisions that another policy would change", owner: true,
		about: "Paths are read as they are now, and limits are left out.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			since := sinceFlag(flags)
			return a.ownerAct(flags, 1, 1, func(e *engine.Engine, args []string) error {
				path, err := filepath.Abs(args[0])
				if err != nil {
					return err
				}
				other := engine.New(e.Store.Home, path).Load()
				if other.Broken() {
					return errors.New(other.Locate(other.Problems[0]))
				}
				return a.diff(e, other, since.Time)
			})
		},
	}
}

func (a *app) diff(e *engine.Engine, other *gate.Policy, since time.Time) error {
	out := newPage(a.stdout)
	progress, done := a.progress()
	n, err := e.Diff(other, since, progress, func(c engine.Changed) error {
		r := c.Record
		out.line(fmt.Sprintf("%s  %s → %s  %s  %s\n    %s", stamp(r.Time), gate.Visible(r.Table), c.Verdict, engine.Name(r.Action), engine.Summary(r.Action), c.Reason))
		return nil
	})
	if done(); err == nil {
		out.line(fmt.Sprintf("%d of %s would change.", n.Changed, counted(n.All, "decision", "decisions")))
	}
	if n.Abridged > 0 {
		out.line(fmt.Sprintf("%d had long text that the log holds only by digest, so clauses on that text could not be tried.", n.Abridged))
	}
	return errors.Join(err, out.Flush())
}
