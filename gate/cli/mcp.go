package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"gate/gate/engine"
	"gate/gate/mcp"
)

func mcpCommand() command {
	return command{
		name: "mcp", args: "NAME [-- CMD…]", summary: "stand in front of an MCP server, and check each tool call",
		about: "A call to TOOL has the kind mcp.NAME.TOOL, and its arguments are the payload.\n" +
			"With no command, NAME is a connector in connectors.json in gate's home.\n\n" +
			"  gate mcp files -- mcp-server-filesystem ~/notes",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			who, wait := a.callerFlags(flags), waitFlag(flags, 0)
			return func(args []string) error {
				if dash := flags.ArgsLenAtDash(); dash < 0 && len(args) != 1 || dash >= 0 && (dash != 1 || len(args) == 1) {
					return wantArgs(flags, 1, 0)
				} else if err := mcp.CheckName(args[0]); err != nil {
					return badCall{err}
				}
				call, err := who.call(engine.ViaMCP)
				if err != nil {
					return err
				} else if call.Session == "" {
					call.Session = mcp.Session()
				}
				proxy := &mcp.Proxy{Name: args[0], Call: call, Wait: *wait, Warn: a.warn}
				if len(args) == 1 && remote() {
					return a.reachConnector(args[0], call, *wait)
				} else if len(args) == 1 {
					return a.localConnector(proxy)
				}
				return a.front(proxy, exec.Command(args[1], args[2:]...))
			}
		},
	}
}

// localConnector starts a connector from the local home.
func (a *app) localConnector(proxy *mcp.Proxy) error {
	dir, err := home()
	if err != nil {
		return err
	}
	connector, err := mcp.Connector(dir, proxy.Name)
	if err != nil {
		return err
	}
	proxy.Name = connector.Name
	if proxy.Call, err = connector.Tie(proxy.Call); err != nil {
		return badCall{err}
	}
	return a.front(proxy, connector.Isolated())
}

// untilSignal ends when gate is told to stop. A server is in a process group of
// its own, so gate must live to pass that on, even with its stdout closed.
func untilSignal() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}

// front runs a proxy on stdin and stdout, and exits as its server did.
func (a *app) front(proxy *mcp.Proxy, server *exec.Cmd) error {
	ctx, stop := untilSignal()
	defer stop()
	proxy.Checker, server.Stderr = a.checker(), a.stderr
	err := proxy.Run(ctx, a.stdin, a.stdout, server)
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.Exited() {
		a.warn(err.Error())
		return exit(ended.ExitCode())
	}
	return err
}
