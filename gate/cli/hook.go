package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"gate/gate/engine"
	"gate/gate/hook"
)

func hookCommand() command {
	return command{
		name: "hook", args: hook.Names, summary: "answer a runtime's tool call, read from stdin", owner: true, gates: true,
		about: `A runtime runs this; gate install sets that up. It exits 0 with no objection, or
to hand an ask to Claude Code's own prompt. On all else, faults too, it exits 2.`,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, wait := a.callerFlags(flags), waitFlag(flags, 0)
			// The flags after the runtime's name are parsed once it is known how to refuse a bad one.
			flags.SetInterspersed(false)
			return func(args []string) error {
				return a.reply(a.hook(flags, args, who, wait))
			}
		},
	}
}

func (a *app) hook(flags *pflag.FlagSet, args []string, who *caller, wait *time.Duration) hook.Reply {
	runtime, err := hook.Find(append(args, "")[0])
	if err != nil {
		return runtime.Fault(err)
	}
	if err := flags.Parse(args[1:]); err != nil {
		return runtime.Fault(fmt.Errorf("%w\n  hint: see gate help hook", err))
	} else if flags.NArg() > 0 {
		return runtime.Fault(wantArgs(flags, 0, 0))
	} else if isTerminal(a.stdin) {
		return runtime.Fault(errors.New("stdin is a terminal, and not a runtime's event\n  hint: gate explain tries an action by hand"))
	}
	call, err := who.call(engine.ViaHook)
	if err != nil {
		return runtime.Fault(err)
	}
	return hook.Hook{Runtime: runtime, Checker: a.checker(), Call: call, Wait: *wait}.Answer(a.stdin)
}

func (a *app) reply(reply hook.Reply) error {
	if reply.Stderr != "" {
		_, _ = a.stderr.WriteString(reply.Stderr + "\n")
	}
	// Were an ask lost here, exit 0 would let the tool run.
	if reply.Stdout != "" {
		if err := a.say(reply.Stdout); err != nil {
			return badCall{err}
		}
	}
	return exit(reply.Code)
}
