package hook

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// addMCP adds a call to an MCP server. A server may read a relative path from a
// folder of its own, often the home, so one that leads somewhere there is judged there too.
func (t *translation) addMCP(kind string) {
	t.add(kind, t.input)
	atHome, differs := slices.Clone(t.input), false
	for i, m := range t.input {
		if key := strings.ToLower(m.key); !strings.Contains(key, "path") && key != "source" && key != "destination" {
			continue
		}
		var names []string
		for _, name := range t.input.texts(m.key) {
			if t.leadsHome(name) {
				name, differs = t.call.Home+"/"+name, true
			}
			names = append(names, string(quote(name)))
		}
		switch list := strings.Join(names, ","); m.value.Kind() {
		case '"':
			atHome[i].value = jsontext.Value(list)
		case '[':
			atHome[i].value = jsontext.Value("[" + list + "]")
		}
	}
	if differs {
		t.add(kind, atHome)
	}
}

// leadsHome reports whether a relative path starts with a name that the home
// has, and that is hidden or that the working directory lacks.
func (t *translation) leadsHome(name string) bool {
	first, _, _ := strings.Cut(path.Clean(name), "/")
	if first == "" || first == "." || first == ".." || t.call.Home == "" || t.call.Home == t.call.Dir {
		return false
	}
	return t.call.Files.Look(t.call.Home+"/"+first).Exists && (first[0] == '.' || !t.call.Files.Look(t.call.Dir+"/"+first).Exists)
}

// mcpKind returns mcp.SERVER.TOOL for a call to an MCP server.
func (e *event) mcpKind() (kind string, ok bool) {
	if e.server != "" && e.mcpTool != "" {
		return "mcp." + e.server + "." + e.mcpTool, true
	}
	// A server's name may itself hold the separator.
	if name, ok := strings.CutPrefix(e.tool, "mcp__"+strings.Map(toolLetter, e.server)+"__"); ok && e.server != "" {
		return "mcp." + e.server + "." + name, true
	}
	for _, separator := range []string{"__", "_"} {
		if rest, ok := strings.CutPrefix(e.tool, "mcp"+separator); ok {
			return "mcp." + strings.Replace(rest, separator, ".", 1), true
		}
	}
	return "", false
}

// toolLetter is what Claude Code makes of a character in a tool's name.
func toolLetter(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}
