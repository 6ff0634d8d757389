// Package hook puts a runtime's tool calls to gate, and answers in the
// runtime's own dialect.
package hook

import (
	"fmt"
	"slices"
	"strings"

	"gate/gate"
)

// Runtime is what gate knows about how one agent runtime talks to a hook.
type Runtime struct {
	Name, Title string

	Before string   // the event that comes before a tool runs
	Start  string   // the event that begins a session
	Ran    []string // the events that show that a tool ran; only a runtime that has a prompt needs them
	idle   string   // its other events, on which gate has nothing to say

	rootVariable string // holds the directory that the session started in
	dirVariable  string // holds the directory that tools run in, where an event's cwd is only the runtime's own
	cwdMoves     bool   // an event's cwd follows cd, or a tool's argument

	// Prompts is set if ask may go to the runtime's own prompt. Codex runs the
	// tool on ask, and Gemini CLI hangs on it when it has no terminal.
	Prompts  bool
	refusal  string // JSON around the reason, where exit 2 alone may not do
	greeting string // JSON around the text for the start of a session

	commentary string                // an argument that it adds to every tool
	readings   func(string) []string // what else it may take a path to mean
	tools      []tool
}

const usualGreeting = `{"systemMessage":%s,"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":%[1]s}}`

// Runtimes are those that gate has a hook for.
var Runtimes = [...]Runtime{{
	Name: "claude", Title: "Claude Code",
	Before: "PreToolUse", Start: "SessionStart", Ran: []string{"PostToolUse", "PostToolUseFailure"},
	idle:         "SessionEnd UserPromptSubmit PermissionRequest Notification Stop SubagentStart SubagentStop PreCompact PostCompact",
	rootVariable: "CLAUDE_PROJECT_DIR", cwdMoves: true,
	Prompts: true, greeting: usualGreeting,
	tools: claudeTools,
}, {
	Name: "codex", Title: "Codex",
	Before: "PreToolUse", Start: "SessionStart",
	idle:     "PostToolUse SessionEnd UserPromptSubmit PermissionRequest Stop SubagentStart SubagentStop PreCompact PostCompact",
	cwdMoves: true,
	greeting: usualGreeting,
	tools:    codexTools,
}, {
	Name: "gemini", Title: "Gemini CLI",
	Before: "BeforeTool", Start: "SessionStart",
	idle:         "AfterTool SessionEnd BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection Notification PreCompress",
	rootVariable: "GEMINI_PROJECT_DIR",
	greeting:     usualGreeting,
	commentary:   "wait_for_previous", readings: geminiReadings,
	tools: geminiTools,
}, {
	Name: "hermes", Title: "Hermes Agent",
	Before: "pre_tool_call", Start: "on_session_start",
	idle:        "post_tool_call on_session_end pre_llm_call post_llm_call",
	dirVariable: "TERMINAL_CWD",
	refusal:     `{"action":"block","message":%s}`, greeting: `{"context":%s}`,
	tools: hermesTools,
}}

// Names lists the runtimes as a usage line does.
const Names = "claude|codex|gemini|hermes"

// Find returns the runtime of that name.
func Find(name string) (*Runtime, error) {
	for i := range Runtimes {
		if Runtimes[i].Name == name {
			return &Runtimes[i], nil
		}
	}
	return nil, fmt.Errorf("unknown runtime %q\n  hint: name one of %s", gate.Brief(name, 40), strings.ReplaceAll(Names, "|", ", "))
}

// listed reports whether name is one of the words in list.
func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }
