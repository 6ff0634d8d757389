package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
)

func checkCommand() command {
	return command{
		name: "check", args: "[KIND [PAYLOAD]]", summary: "ask whether an action may go ahead", gates: true,
		about: `  gate check email.send < mail.json
  gate check shell 'git push'
  echo '{"kind":"email.send","payload":{"to":"a@b.example"}}' | gate check

` + exitCodes,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, asJSON, wait := a.callerFlags(flags), jsonFlag(flags), waitFlag(flags, 0)
			return func(args []string) error {
				call, err := a.actionCall(flags, who, args)
				if err != nil {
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

func jsonFlag(flags *pflag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

func waitFlag(flags *pflag.FlagSet, usual time.Duration) *time.Duration {
	return flags.Duration("wait", usual, "on ask, wait up to `TIME` for the owner, such as 5m")
}

// actionCall reads the call of a command that takes what check takes.
func (a *app) actionCall(flags *pflag.FlagSet, who *caller, args []string) (engine.Call, error) {
	if err := wantArgs(flags, 0, 2); err != nil {
		return engine.Call{}, err
	}
	call, err := who.call(engine.ViaCheck)
	if err == nil {
		err = a.readAction(&call, args)
	}
	return call, err
}

// await puts a call, and waits up to limit for the owner.
func (a *app) await(call engine.Call, limit time.Duration) (engine.Answer, error) {
	answer, err := engine.Await(context.Background(), a.checker(), call, limit, func(answer engine.Answer) {
		a.warn(fmt.Sprintf("waiting up to %s for the owner to answer request %s", limit, answer.ID))
	})
	if err != nil {
		return answer, badCall{err}
	}
	return answer, nil
}

// report prints an answer, and returns its exit code as an error.
func (a *app) report(to *os.File, answer engine.Answer, asJSON bool) error {
	if answer.Fault != "" {
		a.warn(answer.Fault)
	}
	line := paint(to, answer.Verdict, answer.Verdict.String()) + ": " + answer.Reason
	if answer.ID != "" {
		line += "; request " + answer.ID
	}
	if asJSON {
		answer.Payload = nil
		line = jsonLine(answer)
	}
	// The exit code is the answer. An approval is spent by now, so a closed stdout must not change it.
	_, _ = to.WriteString(line + "\n")
	return exit(answer.Verdict.ExitCode())
}

// jsonLine encodes a value so that it is safe on a terminal too.
func jsonLine[T engine.Answer | []engine.Status | []engine.Ready | *shownRequest](value T) string {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // each of these types has an encoding
	}
	return safeJSON(data)
}

// safeJSON escapes what JSON lets stand but a terminal would act on or hide.
func safeJSON(data []byte) string {
	var out strings.Builder
	for _, r := range string(data) {
		switch {
		case r < 0x7F || r == '⟨' || gate.Visible(string(r)) == string(r):
			out.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&out, `\u%04x\u%04x`, 0xD800+(r-0x10000)>>10, 0xDC00+r&0x3FF)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func explainCommand() command {
	return command{
		name: "explain", args: "[KIND [PAYLOAD]]", summary: "show how each row reads an action, and change nothing", gates: true,
		about: "It takes what check takes, and exits with the table's verdict. It uses no approval.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, asJSON := a.callerFlags(flags), jsonFlag(flags)
			waitFlag(flags, 0)
			return func(args []string) error {
				call, err := a.actionCall(flags, who, args)
				if err != nil {
					return err
				}
				call.Op = engine.OpExplain
				answer, err := a.await(call, 0)
				if err != nil {
					return err
				}
				code := a.report(a.stdout, answer, *asJSON)
				if !*asJSON {
					if _, err := a.stdout.WriteString(a.trace(answer.Parts)); err != nil {
						return err
					}
				}
				return code
			}
		},
	}
}

func (a *app) trace(parts []gate.Traced) string {
	var out strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&out, "\n%s: %s\n", part.Part, paint(a.stdout, part.Verdict, part.Verdict.String()))
		for _, note := range part.Notes {
			fmt.Fprintf(&out, "  %s\n", note)
		}
		for _, row := range part.Rows {
			fmt.Fprintf(&out, "  line %d  %s\n    %s\n", row.Line, row.Row, row.Why)
		}
		if part.Others > 0 {
			fmt.Fprintf(&out, "  %s no say in it\n", counted(part.Others, "other row has", "other rows have"))
		}
	}
	return out.String()
}
