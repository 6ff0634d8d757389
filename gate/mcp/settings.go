package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"gate/gate"
)

// SettingsFiles lists where Claude Code, Codex, Gemini CLI and Hermes Agent may
// keep MCP servers: for this user, and for the project in dir.
func SettingsFiles(dir string) (users, projects []string) {
	for _, place := range [...]struct{ variable, usual, file, project string }{
		{"CLAUDE_CONFIG_DIR", "", ".claude.json", ".mcp.json"},
		{"CODEX_HOME", ".codex", "config.toml", ".codex/config.toml"},
		{"GEMINI_CLI_HOME", "", ".gemini/settings.json", ".gemini/settings.json"},
		{"HERMES_HOME", ".hermes", "config.yaml", ""},
	} {
		users = append(users, filepath.Join(cmp.Or(os.Getenv(place.variable), filepath.Join(os.Getenv("HOME"), place.usual)), place.file))
		if project := filepath.Join(dir, place.project); place.project != "" && !slices.Contains(users, project) {
			projects = append(projects, project)
		}
	}
	return users, projects
}

// settings is the part of a runtime's settings that lists servers.
type settings struct {
	Servers  map[string]entry `json:"mcpServers" toml:"mcp_servers" yaml:"mcp_servers"`
	Projects map[string]struct {
		Servers map[string]entry `json:"mcpServers"`
	} `json:"projects" toml:"-" yaml:"-"`
}

// Configured reads the servers that a settings file offers to a session in dir.
// Its name says whether it is TOML, YAML or JSON.
func Configured(path, dir string) ([]Server, error) {
	var file settings
	text, _, err := readSettings(path)
	if err == nil {
		err = file.decode(filepath.Ext(path), text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", gate.Visible(path), err)
	}
	all := servers(file.Servers, expand)
	for _, project := range slices.Sorted(maps.Keys(file.Projects)) {
		if strings.HasPrefix(dir+"/", strings.TrimSuffix(project, "/")+"/") {
			all = append(all, servers(file.Projects[project].Servers, expand)...)
		}
	}
	return all, nil
}

func (s *settings) decode(extension string, text []byte) error {
	switch strings.ToLower(extension) {
	case ".toml":
		err := toml.Unmarshal(text, s)
		if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := wrong.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	case ".yaml", ".yml":
		return yaml.Unmarshal(text, s)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	// Gemini CLI allows comments. What is wrong beyond them is worded below, with nothing quoted.
	if plain, err := hujson.Standardize(append(text, '\n')); err == nil {
		text = plain
	}
	return plainError(text, json.Unmarshal(text, s))
}

// expand fills in ${NAME} and ${NAME:-fallback}, and a value that is all $NAME,
// as the runtimes do. What is not set stays, since it may be meant for a shell.
func expand(text string) string {
	if name, ok := strings.CutPrefix(text, "$"); ok && os.Getenv(name) != "" {
		return os.Getenv(name)
	}
	pieces := strings.Split(text, "${")
	for i := 1; i < len(pieces); i++ {
		reference, rest, closed := strings.Cut(pieces[i], "}")
		name, fallback, optional := strings.Cut(reference, ":-")
		if value, set := os.LookupEnv(name); closed && (set || optional) {
			pieces[i] = cmp.Or(value, fallback) + rest
		} else {
			pieces[i] = "${" + pieces[i]
		}
	}
	return strings.Join(pieces, "")
}
