package cli

import (
	"errors"

	"github.com/spf13/pflag"

	"gate/gate/hook/setup"
)

func skillCommand() command {
	return command{
		name: "skill", summary: "print a SKILL.md that teaches an agent the policy",
		about: "gate install writes it where a runtime finds it. For another, save it as gate/SKILL.md among its skills.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			a.policyFlag(flags)
			return func([]string) error {
				if err := wantArgs(flags, 0, 0); err != nil {
					return err
				}
				p, err := a.currentPolicy()
				if err != nil {
					return err
				} else if p.Broken() {
					return errors.New(p.Locate(p.Problems[0]))
				}
				_, err = a.stdout.WriteString(setup.Skill(p))
				return err
			}
		},
	}
}
