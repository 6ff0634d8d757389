package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"gate/gate/engine"
)

func (a *app) policyFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.policy, "policy", "", "use the policy in `FILE`, not the home's ($GATE_POLICY)")
}

// home is gate's home, as an absolute path.
func home() (string, error) {
	if dir := os.Getenv("GATE_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, ".gate"), nil
	}
	return "", errors.New("neither GATE_HOME nor HOME says where gate's home is")
}

// engine opens the local home.
func (a *app) engine() (*engine.Engine, error) {
	dir, err := home()
	if err != nil {
		return nil, err
	}
	policy := flagOrEnv(a.policy, "GATE_POLICY")
	if policy != "" {
		policy, err = filepath.Abs(policy)
	}
	return engine.New(dir, policy), err
}

func flagOrEnv(value, variable string) string {
	if value != "" {
		return value
	}
	return os.Getenv(variable)
}

// checker is where the agent commands put their questions.
func (a *app) checker() engine.Checker {
	e, err := a.engine()
	if err != nil {
		return unreachable{err}
	}
	return e
}

// unreachable answers every call with a fault.
type unreachable struct{ cause error }

func (u unreachable) Check(_ context.Context, call engine.Call) (engine.Answer, error) {
	return engine.Failed(call.Kind, u.cause), nil
}
