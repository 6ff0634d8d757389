package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/pflag"

	"gate/gate/chat"
	"gate/gate/engine"
	"gate/gate/mcp"
	"gate/gate/server"
)

// serving holds the flags of gate serve.
type serving struct{ socket, group, domain, agent, notify string }

func serveCommand() command {
	return command{
		name: "serve", args: "--socket PATH", summary: "answer agents through a socket, and send you their cards", owner: true,
		about: "Run it as a user of its own, and give agents GATE_SOCKET=PATH. They can then ask,\n" +
			"but not reach the policy, the log, or a connector's credentials. Cards go to the chat\n" +
			"that gate pair has set up, if any.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			var s serving
			flags.StringVar(&s.socket, "socket", "", "listen at `PATH` ($GATE_SOCKET)")
			flags.StringVar(&s.group, "group", "", "let in the members of `GROUP`, a name or a number")
			flags.StringVar(&s.domain, "domain", "", "make every call in the domain `NAME` ($GATE_DOMAIN)")
			flags.StringVar(&s.agent, "agent", "", "make every call as the agent `NAME` ($GATE_AGENT)")
			flags.StringVar(&s.notify, "notify", "", "run the shell command `CMD` for each card and notice, with that on stdin")
			return a.ownerAct(flags, 0, 0, func(e *engine.Engine, _ []string) (err error) {
				if s.socket = flagOrEnv(s.socket, "GATE_SOCKET"); s.socket == "" {
					return badCallf("name the socket\n  hint: gate serve --socket /run/gate/gate.sock")
				} else if s.socket, err = filepath.Abs(s.socket); err != nil {
					return err
				}
				return a.serve(e, s)
			})
		},
	}
}

func (a *app) serve(e *engine.Engine, s serving) error {
	ctx, stop := untilSignal()
	defer stop()
	desk := &chat.Desk{Owner: e, Home: e.Store.Home, Warn: a.warn}
	paired, err := desk.AddTelegram()
	if err != nil {
		return err
	} else if s.notify != "" {
		desk.AddCommand(s.notify)
	}
	listener, err := server.Listen(s.socket, s.group)
	if err != nil {
		return err
	}
	srv := &server.Server{
		Checker: e, Home: e.Store.Home, Domain: flagOrEnv(s.domain, "GATE_DOMAIN"), Agent: flagOrEnv(s.agent, "GATE_AGENT"),
		Warn: a.warn, Alert: desk.Alert,
	}
	if err := e.Announce(s.socket); err != nil {
		srv.LogFailed(err.Error())
	}
	a.warnOfHome(e)
	a.warn("serving on " + s.socket)
	if !paired && s.notify == "" {
		a.warn("no cards are sent, so requests wait in gate pending; see gate help pair")
	}
	var running sync.WaitGroup
	running.Go(func() { desk.Run(ctx) })
	srv.Serve(ctx, listener)
	running.Wait()
	return nil
}

func (a *app) warnOfHome(e *engine.Engine) {
	if _, fault := e.PolicyText(); fault != "" {
		a.warn(fault)
	}
	if _, err := mcp.Connectors(e.Store.Home); err != nil {
		a.warn(err.Error())
	}
	if info, err := os.Stat(e.Store.Home); err == nil && info.Mode().Perm()&0o077 != 0 {
		a.warn(fmt.Sprintf("warning: other users can look into gate's home\n  hint: chmod 700 %s", e.Store.Home))
	}
}
