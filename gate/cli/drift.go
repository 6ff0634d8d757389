package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"gate/exitcode"
	"gate/gate"
	"gate/gate/mcp"
)

func driftCommand() command {
	return command{
		name: "drift", args: "[FILE…]", summary: "find MCP tools that can write, and that no row names", owner: true,
		about: "It starts the servers in each settings FILE, or else gate's connectors and the servers\n" +
			"that Claude Code, Codex, Gemini CLI and Hermes have for this user. A project's own\n" +
			"servers are started only if you name their file, since anyone may have written it.\n" +
			"It prints rows to paste, and exits 1 if there are any or a server cannot be listed.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			a.policyFlag(flags)
			limit := flags.Duration("timeout", 20*time.Second, "give each server `TIME` to list its tools")
			return func(files []string) error {
				policy, err := a.currentPolicy()
				if err != nil {
					return err
				} else if policy.Broken() {
					return errors.New(policy.Locate(policy.Problems[0]))
				}
				s := new(survey)
				if err := s.gather(files); err != nil {
					return err
				}
				s.list(*limit)
				return a.reportDrift(s, mcp.NewDrift(policy))
			}
		},
	}
}

// survey is the configured servers, and what came of listing each one's tools.
type survey struct {
	servers []*surveyed
	unread  []error // settings files
}

type surveyed struct {
	mcp.Server
	file  string
	start func(mcp.Server) *exec.Cmd
	tools []mcp.Tool
	err   error

	unvetted bool // its command came with the project, from an agent or a stranger, and is not run
}

func (s *survey) gather(files []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	var projects []string
	given := len(files) > 0
	if !given {
		gateHome, err := home()
		if err != nil {
			return err
		}
		files, projects = mcp.SettingsFiles(dir)
		files = slices.Concat(files, []string{filepath.Join(gateHome, mcp.ConnectorsFile)}, projects)
	}
	for _, file := range files {
		servers, start, err := serversIn(file, dir)
		switch {
		case err != nil && (given || !errors.Is(err, fs.ErrNotExist)):
			s.unread = append(s.unread, err)
		case given && len(servers) == 0:
			s.unread = append(s.unread, fmt.Errorf("%s: it lists no server under mcpServers or mcp_servers", file))
		}
		for _, server := range servers {
			server.Name = proxiedName(server)
			if !slices.ContainsFunc(s.servers, func(known *surveyed) bool { return reflect.DeepEqual(known.Server, server) }) {
				s.servers = append(s.servers, &surveyed{Server: server, file: file, start: start, unvetted: slices.Contains(projects, file)})
			}
		}
	}
	return nil
}

// serversIn also returns how the file's servers are started in earnest, so that they offer the same tools now.
func serversIn(file, dir string) ([]mcp.Server, func(mcp.Server) *exec.Cmd, error) {
	if _, err := os.Stat(file); err == nil && filepath.Base(file) == mcp.ConnectorsFile {
		servers, err := mcp.Connectors(filepath.Dir(file))
		return servers, mcp.Server.Isolated, err
	}
	servers, err := mcp.Configured(file, dir)
	return servers, mcp.Server.Inheriting, err
}

// proxiedName is the name in a server's kinds: for one behind gate mcp, the name given there.
func proxiedName(s mcp.Server) string {
	self, _ := os.Executable()
	if (filepath.Base(s.Command) == "gate" || s.Command == self) && len(s.Args) > 0 && s.Args[0] == "mcp" {
		if flags, _ := new(app).prepare(mcpCommand()); flags.Parse(s.Args[1:]) == nil && flags.NArg() > 0 {
			return flags.Arg(0)
		}
	}
	return s.Name
}

func (s *survey) list(limit time.Duration) {
	ctx, stop := untilSignal()
	defer stop()
	var all sync.WaitGroup
	const atOnce = 4
	slots := make(chan struct{}, atOnce)
	for _, server := range s.servers {
		if server.Command == "" || server.unvetted {
			continue
		}
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not list its tools within %s", limit))
			defer cancel()
			server.tools, server.err = mcp.Tools(ctx, server.start(server.Server))
		})
	}
	all.Wait()
}

// reportDrift keeps stdout to what can be appended to a policy.
func (a *app) reportDrift(s *survey, drift *mcp.Drift) error {
	for _, err := range s.unread {
		a.warn(err.Error())
	}
	var cells []string
	tools, failed := 0, len(s.unread) > 0
	for _, server := range s.servers {
		where := gate.Brief(server.Name, 60) + " (" + gate.Visible(server.file) + "): "
		unnamed := drift.Unnamed(server.Name, server.tools)
		switch whole, gated := drift.Whole(server.Name); {
		case server.err != nil:
			a.warn(where + server.err.Error())
			failed = true
		case server.Command == "" && !gated:
			a.warn(where + "not checked, as it has no command to start; a row for all its tools covers it")
			unnamed = []string{whole}
		case server.unvetted && !gated:
			a.warn(where + "not started, as it comes with the project\n  hint: read that file, and if you trust it, name it: gate drift " + gate.Visible(server.file))
			failed = true
		case len(unnamed) > 0:
			a.warn(where + "no row names " + counted(len(unnamed), "tool", "tools") + " that can write")
		}
		cells, tools = append(cells, unnamed...), tools+len(server.tools)
	}
	out := newPage(a.stdout)
	switch {
	case len(cells) > 0:
		slices.Sort(cells)
		out.line("\n| Kind | Tier |\n|---|---|")
		for _, cell := range slices.Compact(cells) {
			out.line("| " + cell + " | ask |")
		}
	case failed:
	case len(s.servers) == 0:
		out.line("No MCP server is configured.")
		return out.Flush()
	default:
		out.line(fmt.Sprintf("No drift in %s with %s.", counted(len(s.servers), "server", "servers"), counted(tools, "tool", "tools")))
		return out.Flush()
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return exit(exitcode.Failure)
}
