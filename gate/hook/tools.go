package hook

import (
	"strings"

	"gate/gate"
)

const kindSearch = "web.search"

// tool says how a built-in tool's arguments become an action. Each string but
// names and kind is the name of an argument. A tool that is not listed is
// tool.NAME, with its arguments as they are.
type tool struct {
	names string
	kind  string // empty for tool.NAME, which then does each of the things below as well

	command, path, url string // renamed to these

	dir        string // where the command runs
	search     string // the directory that is searched, if not the working one
	globs      string // patterns that pick the files to read
	patch      string // a patch in the apply_patch format
	links      string // text, or a list, whose every URL is fetched
	finds      string // unless it is empty, a path that is not there is looked for below the working directory
	commentary string // the model's own account of the call

	keepsDir bool // a cd lasts into later calls, whose events do not show it
}

var claudeTools = []tool{
	{names: "Bash", kind: gate.KindShell, command: "command", commentary: "description"},
	{names: "Monitor", kind: gate.KindShell, command: "command", links: "ws", commentary: "description"},
	// Its syntax is not the shell's, so it needs a row of its own as well.
	{names: "PowerShell", command: "command", commentary: "description"},
	{names: "Read LS", kind: gate.KindRead, path: "file_path"},
	{names: "NotebookRead", kind: gate.KindRead, path: "notebook_path"},
	{names: "LSP", kind: gate.KindRead, path: "filePath"},
	{names: "Glob", kind: gate.KindRead, search: "path", globs: "pattern"},
	{names: "Grep", kind: gate.KindRead, search: "path", globs: "glob"},
	{names: "Edit Write MultiEdit", kind: gate.KindWrite, path: "file_path"},
	{names: "NotebookEdit", kind: gate.KindWrite, path: "notebook_path"},
	{names: "WebFetch", kind: gate.KindFetch, url: "url"},
	{names: "WebSearch", kind: kindSearch},
	{names: "Artifact", path: "file_path"},
	{names: "Workflow", path: "scriptPath"},
}

var codexTools = []tool{
	{names: "Bash shell shell_command local_shell", kind: gate.KindShell, command: "command", dir: "workdir", commentary: "description"},
	{names: "exec_command", kind: gate.KindShell, command: "cmd", dir: "workdir", commentary: "justification"},
	{names: "apply_patch", kind: gate.KindWrite, patch: "command"},
	{names: "view_image", kind: gate.KindRead, path: "path"},
	{names: "web_search", kind: kindSearch},
}

var geminiTools = []tool{
	{names: "run_shell_command", kind: gate.KindShell, command: "command", dir: "dir_path", commentary: "description"},
	{names: "read_file", kind: gate.KindRead, path: "file_path"},
	{names: "list_directory", kind: gate.KindRead, path: "dir_path"},
	{names: "read_many_files", kind: gate.KindRead, globs: "include"},
	{names: "glob", kind: gate.KindRead, search: "dir_path", globs: "pattern"},
	{names: "grep_search search_file_content", kind: gate.KindRead, search: "dir_path", globs: "include_pattern"},
	{names: "write_file", kind: gate.KindWrite, path: "file_path"},
	{names: "replace", kind: gate.KindWrite, path: "file_path", finds: "old_string"},
	{names: "web_fetch", kind: gate.KindFetch, url: "url", links: "prompt"},
	{names: "google_web_search", kind: kindSearch},
}

var hermesTools = []tool{
	{names: "terminal", kind: gate.KindShell, command: "command", dir: "workdir", keepsDir: true},
	{names: "read_file", kind: gate.KindRead, path: "path"},
	{names: "search_files", kind: gate.KindRead, search: "path", globs: "file_glob"},
	{names: "write_file", kind: gate.KindWrite, path: "path"},
	{names: "patch", kind: gate.KindWrite, path: "path", patch: "patch"},
	{names: "web_extract", kind: gate.KindFetch, url: "url", links: "urls"},
	{names: "browser_navigate", kind: gate.KindFetch, url: "url"},
	{names: "web_search x_search", kind: kindSearch},
}

func (r *Runtime) tool(name string) tool {
	for _, t := range r.tools {
		if listed(t.names, name) {
			return t
		}
	}
	return tool{}
}

// ToolsOf names the built-in tools whose calls are of a kind that fits.
func (r *Runtime) ToolsOf(fits func(kind string) bool) (names []string) {
	for _, t := range r.tools {
		if t.kind != "" && fits(t.kind) {
			names = append(names, strings.Fields(t.names)[0])
		}
	}
	return names
}
