package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"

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
