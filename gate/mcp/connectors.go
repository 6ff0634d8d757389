package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"gate/gate"
)

// ConnectorsFile is where in gate's home the connectors are listed.
const ConnectorsFile = "connectors.json"

// Connectors reads the connectors in gate's home, in order of name.
func Connectors(home string) ([]Server, error) {
	path, err := filepath.Abs(filepath.Join(home, ConnectorsFile))
	if err != nil {
		return nil, err
	}
	servers, err := readConnectors(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", gate.Visible(path), err)
	}
	return servers, nil
}

// Connector finds one of the connectors in gate's home.
func Connector(home, name string) (Server, error) {
	servers, err := Connectors(home)
	if err != nil {
		return Server{}, err
	}
	i := slices.IndexFunc(servers, func(s Server) bool { return gate.Normal(s.Name) == gate.Normal(name) })
	if i < 0 {
		return Server{}, fmt.Errorf("there is no connector named %s\n  hint: list it in %s in gate's home, or give a command after --",
			gate.Brief(name, 40), ConnectorsFile)
	}
	return servers[i], nil
}

func readConnectors(path string) ([]Server, error) {
	text, mode, err := readSettings(path)
	if err != nil {
		return nil, err
	} else if mode&0o002 != 0 {
		return nil, errors.New("anyone on this machine may write it\n  hint: chmod 600 it")
	}
	var file struct {
		Servers map[string]entry `json:"mcpServers"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, plainError(text, err)
	} else if file.Servers == nil {
		return nil, errors.New(`it has no mcpServers` + "\n" + `  hint: write {"mcpServers": {"NAME": {"command": "…"}}}`)
	}
	all, seen := servers(file.Servers, func(text string) string { return text }), map[string]bool{}
	for i, s := range all {
		if err := checkConnector(s, file.Servers[s.Name], seen[gate.Normal(s.Name)]); err != nil {
			return nil, fmt.Errorf("%s: %w", gate.Brief(s.Name, 40), err)
		}
		seen[gate.Normal(s.Name)] = true
		// In the caller's directory, a launcher such as npx would run the agent's code with these credentials.
		all[i].Dir = inside(filepath.Dir(path), cmp.Or(s.Dir, "/"))
		if strings.Contains(s.Command, "/") && s.Dir == "" {
			all[i].Command = inside(filepath.Dir(path), s.Command)
		}
	}
	return all, nil
}

func inside(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func checkConnector(s Server, e entry, repeated bool) error {
	// Other keys are for other programs, but a slip would silently untie a connector from its domain.
	for key := range e.Others {
		if meant, near := gate.Nearest(strings.ToLower(key), "command", "args", "env", "cwd", "domain"); near {
			return fmt.Errorf("unknown key %s\n  hint: did you mean %s?", gate.Brief(key, 40), meant)
		}
	}
	switch {
	case repeated:
		return errors.New("another connector's name differs from this only in case or dashes")
	case s.Command == "":
		return errors.New("it has no command\n  hint: a connector is a program that speaks MCP on stdio; put a bridge in front of a URL")
	}
	return CheckName(s.Name)
}
