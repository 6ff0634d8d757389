package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

// release is set by the release script.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	} else if release == "" {
		return "development build"
	}
	return release
}

func helpCommand() command {
	return command{
		name: "help", args: "[COMMAND]", summary: "show how to use gate, or one command",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return func(args []string) error {
				if err := wantArgs(flags, 0, 1); err != nil {
					return err
				} else if len(args) == 0 {
					return a.say(overview())
				}
				c, ok := find(args[0])
				if !ok {
					return unknownCommand(args[0])
				}
				its, _ := a.prepare(c)
				return a.say(usage(c, its))
			}
		},
	}
}

const exitCodes = `Exit codes of a check:
   0  auto   do it
  10  ask    needs the owner's yes; wait, or try again later
  20  hold   parked for the owner; move on
  30  never  drop it
   2         a bad call; read any other code as ask`

func overview() string {
	var agent, owner strings.Builder
	for _, c := range commands() {
		list := &agent
		if c.owner {
			list = &owner
		}
		fmt.Fprintf(list, "  %-11s %s\n", c.name, c.summary)
	}
	return "gate answers auto, ask, hold or never for an agent's action, from its owner's table.\n\n" +
		"For agents:\n" + agent.String() + "\nFor the owner:\n" + owner.String() + "\n" + exitCodes +
		"\n\nThe policy is policy.md in $GATE_HOME, by default ~/.gate. Start with gate init.\ngate help COMMAND says more."
}

func usage(c command, flags *pflag.FlagSet) string {
	text := strings.TrimSpace("usage: gate "+c.name+" "+c.args) + "\n\n" + strings.ToUpper(c.summary[:1]) + c.summary[1:] + "."
	if c.about != "" {
		text += "\n\n" + c.about
	}
	if flags.HasFlags() {
		text += "\n\nFlags:\n" + strings.TrimRight(flags.FlagUsages(), "\n")
	}
	return text
}
