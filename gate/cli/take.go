package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"gate/exitcode"
	"gate/gate"
	"gate/gate/engine"
)

func takeCommand() command {
	return command{
		name: "take", args: "[ID]", summary: "spend an approval, and print the approved payload", gates: true,
		about: "It exits like check, and gives the verdict on stderr. With no id it lists what can be taken.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, asJSON := a.callerFlags(flags), jsonFlag(flags)
			return func(args []string) error {
				call, err := who.call("take")
				if err := errors.Join(err, wantArgs(flags, 0, 1)); err != nil {
					return err
				} else if len(args) == 0 {
					return a.listReady(call, *asJSON)
				}
				call.Op, call.ID = engine.OpTake, args[0]
				answer, err := a.await(call, 0)
				if err != nil {
					return err
				}
				code := a.report(a.stderr, answer, *asJSON)
				if _, err := a.stdout.Write(answer.Payload); err != nil && len(answer.Payload) > 0 {
					return err
				}
				return code
			}
		},
	}
}

func (a *app) listReady(call engine.Call, asJSON bool) error {
	call.Op = engine.OpList
	answer, err := a.await(call, 0)
	switch {
	case err != nil:
		return err
	case answer.Fault != "":
		return a.report(a.stderr, answer, false)
	case asJSON:
		return a.say(jsonLine(answer.Ready))
	}
	out := newPage(a.stdout)
	for _, ready := range answer.Ready {
		out.line(ready.ID + "  " + ready.Kind + "  " + ready.Summary)
	}
	return out.Flush()
}

func runCommand() command {
	return command{
		name: "run", args: "KIND [PAYLOAD] -- CMD…", summary: "check an action, wait for the owner, and on auto run a command", gates: true,
		about: "CMD gets the approved payload on stdin, and is part of what is approved.\n" +
			"gate exits with CMD's code if it ran, and else like check.\n\n  gate run email.send -- ./send-mail < mail.json",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, wait := a.callerFlags(flags), waitFlag(flags, 10*time.Minute)
			return func(args []string) error {
				dash := flags.ArgsLenAtDash()
				if dash < 1 || dash > 2 || dash == len(args) {
					return wantArgs(flags, 1, 0)
				}
				call, err := who.call(engine.ViaRun)
				if call.Command = args[dash:]; err == nil {
					err = a.readAction(&call, args[:dash])
				}
				if err != nil {
					return err
				}
				return a.run(call, *wait)
			}
		},
	}
}

func (a *app) run(call engine.Call, wait time.Duration) error {
	cmd := exec.Command(call.Command[0], call.Command[1:]...)
	// An approval is not spent on a command that cannot start.
	if _, err := exec.LookPath(call.Command[0]); err != nil {
		return badCall{err}
	}
	answer, err := a.await(call, wait)
	if err == nil && answer.Edited {
		call.Op, call.ID = engine.OpTake, answer.ID
		answer, err = a.await(call, 0)
		call.Payload = answer.Payload
	}
	if err != nil {
		return err
	} else if answer.Verdict != gate.Auto {
		return a.report(a.stderr, answer, false)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(call.Payload), a.stdout, a.stderr
	return runToEnd(cmd)
}

// runToEnd runs a command, passes signals on to it, and returns its exit code as a shell would.
func runToEnd(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have ended already
		}
	}()
	err := cmd.Wait()
	ended, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exit(128 + status.Signal())
	}
	return exit(ended.ExitCode())
}

func proposeCommand() command {
	return command{
		name: "propose", args: "< NEW.md", summary: "suggest a new policy to the owner", gates: true,
		about: fmt.Sprintf("The owner sees a diff, and only approval writes it. It exits %d once the policy is\nwhat was proposed, and else like check.", exitcode.Auto),
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, asJSON, wait := a.callerFlags(flags), jsonFlag(flags), waitFlag(flags, 0)
			return func([]string) error {
				call, err := who.call("propose")
				if err := errors.Join(err, wantArgs(flags, 0, 0)); err != nil {
					return err
				}
				call.Op = engine.OpPropose
				if call.Payload, err = a.readStdin(gate.MaxPolicy, fmt.Errorf("the policy is larger than %d MiB", gate.MaxPolicy>>20)); err != nil {
					return err
				}
				answer, err := a.await(call, *wait)
				if err != nil {
					return err
				}
				return a.report(a.stdout, answer, *asJSON)
			}
		},
	}
}
