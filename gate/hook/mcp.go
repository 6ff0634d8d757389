package hook

import (
	"context"
	"path"
	"slices"
	"strings"

	"gate/gate"
	"gate/gate/engine"
)

// mcpDir is where the relative paths of an MCP call are read from. A server may use a
// folder of its own, often the home, so that counts if the table is stricter there.
func (h Hook) mcpDir(ctx context.Context, call engine.Call, input object) string {
	leadsHome := func(name string) bool {
		first, _, _ := strings.Cut(path.Clean(name), "/")
		return first != "" && first != "." && first != ".." && call.Files.Look(call.Home+"/"+first).Exists &&
			(first[0] == '.' || !call.Files.Look(call.Dir+"/"+first).Exists)
	}
	namesHome := func(m member) bool {
		key := strings.ToLower(m.key)
		return (strings.Contains(key, "path") || key == "source" || key == "destination") && slices.ContainsFunc(input.texts(m.key), leadsHome)
	}
	verdictIn := func(dir string) gate.Tier {
		there := call
		there.Op, there.Dir = engine.OpExplain, dir
		return h.ask(ctx, there, 0).Verdict
	}
	if call.Home != "" && slices.ContainsFunc(input, namesHome) && verdictIn(call.Home) > verdictIn(call.Dir) {
		return call.Home
	}
	return call.Dir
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
