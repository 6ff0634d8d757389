package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"gate/gate"
)

// maxInput leaves ample room for the other keys; a payload meets its own limit later.
const maxInput = gate.MaxPayload + 1<<20

// event is what a runtime writes to its hook.
type event struct {
	name, session string
	cwd           string
	workspace     string // where the session started, if the event says

	tool, toolUse   string
	input           object
	server, mcpTool string // as they are before the runtime makes one name of them
	reviewOnly      bool   // nothing will run
	remote          bool   // it runs on another machine
	hasTurn         bool   // Codex sent it, whichever runtime the hook was told of
}

func readEvent(stdin io.Reader) (*event, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxInput {
		return nil, gate.ErrTooLarge
	}
	o, err := readObject(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err != nil {
		return nil, err
	}
	f := fields{err: o.distinct()}
	context := f.object(o, "mcp_context")
	e := &event{
		name: f.text(o, "hook_event_name"), session: f.text(o, "session_id"),
		cwd: f.text(o, "cwd"), workspace: f.text(o, "workspace_cwd"),
		tool: f.text(o, "tool_name"), toolUse: f.text(o, "tool_use_id"), input: f.object(o, "tool_input"),
		server: f.text(context, "server_name"), mcpTool: f.text(context, "tool_name"),
		reviewOnly: string(o.get("review_only")) == "true", remote: string(o.get("tool_target_is_remote")) == "true",
		hasTurn: o.get("turn_id") != nil,
	}
	if e.server == "" {
		e.server = f.text(f.object(o, "mcp_server"), "name")
	}
	for _, dir := range []string{e.cwd, e.workspace} {
		if dir != "" && !path.IsAbs(dir) {
			f.fail(fmt.Errorf("the directory %q is not absolute", gate.Brief(dir, 200)))
		}
	}
	if e.name == "" {
		f.fail(errors.New("it has no hook_event_name"))
	}
	return e, f.err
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
