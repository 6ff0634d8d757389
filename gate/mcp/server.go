package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gate/gate"
	"gate/gate/engine"
)

// Server is an MCP server as a settings file describes it.
type Server struct {
	Name, Command string // Command is empty for a server that is reached by URL
	Args          []string
	Env           map[string]string
	Dir, Domain   string
}

// Tie returns who is asking, and from where, when call reaches this connector.
func (s Server) Tie(call engine.Call) (engine.Call, error) {
	if s.Domain != "" && call.Domain != "" && gate.Normal(s.Domain) != gate.Normal(call.Domain) {
		return call, fmt.Errorf("the connector %s belongs to the domain %s, not %s", s.Name, gate.Visible(s.Domain), gate.Brief(call.Domain, 40))
	}
	// A path in an argument is read where the connector runs; the . of a rule stays the caller's.
	call.Root, call.Dir, call.Home = cmp.Or(call.Root, call.Dir), s.Dir, cmp.Or(s.Env["HOME"], os.Getenv("HOME"))
	call.Domain, call.Connector = cmp.Or(s.Domain, call.Domain), true
	return call, nil
}

// Isolated is the connector's process. Beside its own variables it gets only
// those that any program needs, and it has no controlling terminal.
func (s Server) Isolated() *exec.Cmd {
	var env []string
	for _, name := range [...]string{"PATH", "HOME", "LANG", "TMPDIR"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	cmd := s.command(env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Inheriting is the server's process as a runtime starts it, with this one's variables too.
func (s Server) Inheriting() *exec.Cmd { return s.command(os.Environ()) }

func (s Server) command(inherited []string) *exec.Cmd {
	cmd := exec.Command(s.program(), s.Args...)
	// A nil Env would stand for all of this process's variables.
	cmd.Dir, cmd.Env = s.Dir, append([]string{}, inherited...)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		cmd.Env = append(cmd.Env, name+"="+s.Env[name])
	}
	return cmd
}

// program looks for a bare command in the server's own PATH, if it sets one.
func (s Server) program() string {
	for _, dir := range filepath.SplitList(s.Env["PATH"]) {
		if filepath.IsAbs(dir) && !strings.Contains(s.Command, "/") {
			if found, err := exec.LookPath(filepath.Join(dir, s.Command)); err == nil {
				return found
			}
		}
	}
	return s.Command
}
