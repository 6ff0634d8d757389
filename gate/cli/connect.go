package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gate/gate/engine"
	"gate/gate/server"
)

func (a *app) policyFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.policy, "policy", "", "use the policy in `FILE`, not the home's ($GATE_POLICY)")
}

// home is gate's home, as an absolute path.
func home() (string, error) {
	if dir := os.Getenv("GATE_HOME"); strings.HasPrefix(dir, "~") {
		return "", errors.New("GATE_HOME starts with a ~ that no shell has expanded; write the path in full")
	} else if dir != "" {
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
	return a.engineAt(dir)
}

func (a *app) engineAt(dir string) (_ *engine.Engine, err error) {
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

// checker is where the agent commands put their questions: the server if one is named, whether or not it is up.
func (a *app) checker() engine.Checker {
	if remote() {
		client, err := a.client()
		if err != nil {
			return unreachable{err}
		}
		return client
	}
	e, err := a.engine()
	if err != nil {
		return unreachable{err}
	}
	return e
}

func remote() bool { return os.Getenv("GATE_SOCKET") != "" }

func (a *app) client() (server.Client, error) {
	if flagOrEnv(a.policy, "GATE_POLICY") != "" {
		return server.Client{}, badCallf("a server answers from its own policy, so --policy and GATE_POLICY cannot go with GATE_SOCKET")
	}
	socket, err := filepath.Abs(os.Getenv("GATE_SOCKET"))
	return server.Client{Socket: socket}, err
}

// reachConnector joins stdin and stdout to a connector that the server starts.
func (a *app) reachConnector(name string, call engine.Call, wait time.Duration) error {
	client, err := a.client()
	if err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	return client.Reach(ctx, name, call, wait, a.stdin, a.stdout)
}

// linter is the engine that runs a policy's examples. They change nothing, so a server's client needs no home for it.
func (a *app) linter() (*engine.Engine, error) {
	if _, err := home(); err != nil && remote() {
		return a.engineAt("/home/owner/.gate")
	}
	return a.engine()
}

// unreachable answers every call with a fault, or as a bad call.
type unreachable struct{ cause error }

func (u unreachable) Check(_ context.Context, call engine.Call) (engine.Answer, error) {
	if _, bad := errors.AsType[badCall](u.cause); bad {
		return engine.Answer{}, u.cause
	}
	return engine.Failed(call.Kind, u.cause), nil
}
