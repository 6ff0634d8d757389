package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gate/gate/engine"
)

// translated returns a line for each step of the action that an event's keys stand for.
func translated(t *testing.T, runtime, dir, keys string) (steps []string, call engine.Call, err error) {
	t.Helper()
	e, err := readEvent(strings.NewReader(`{"hook_event_name":"any",` + keys + `}`))
	if err != nil {
		t.Fatal(err)
	}
	call.Place, call.Dir = engine.Here(), dir
	call.Root = dir
	err = find(t, runtime).translate(e, &call)
	steps = []string{call.Kind + " " + string(call.Payload)}
	for _, step := range call.Also {
		steps = append(steps, step.Kind+" "+string(step.Payload))
	}
	return steps, call, err
}

func use(tool, input string) string { return `"tool_name":"` + tool + `","tool_input":` + input }

func TestTools(t *testing.T) {
	for _, c := range [][]string{
		{"claude", use("Bash", `{"description":"List","timeout":5,"command":"ls"}`), `shell {"command":"ls","timeout":5}`},
		{"claude", use("Monitor", `{"description":"x","command":"tail -f a"}`), `shell {"command":"tail -f a"}`},
		{"claude", use("Monitor", `{"ws":{"url":"wss://a.example"}}`), `web.fetch {"url":"wss://a.example","ws":{"url":"wss://a.example"}}`},
		{"claude", use("PowerShell", `{"command":"ls"}`), `tool.PowerShell {}`, `shell {"command":"ls"}`},
		{"claude", use("Read", `{"file_path":"/a","limit":1}`), `file.read {"path":"/a","limit":1}`},
		{"claude", use("Write", `{"file_path":"/a","content":"x"}`), `file.write {"path":"/a","content":"x"}`},
		{"claude", use("Edit", `{"file_path":"/a","new_string":"x"}`), `file.write {"path":"/a","new_string":"x"}`},
		{"claude", use("NotebookEdit", `{"notebook_path":"/a"}`), `file.write {"path":"/a"}`},
		{"claude", use("Grep", `{"pattern":"x"}`), `file.read {"path":".","recursive":true,"pattern":"x"}`},
		{
			"claude", use("Grep", `{"path":"/a","glob":"**/.env","recursive":false}`),
			`file.read {"path":"/a","recursive":true,"glob":"**/.env"}`, `file.read {"path":"/a/**/.env","recursive":true}`,
		},
		{
			"claude", use("Glob", `{"pattern":"/h/.ssh/*"}`), `file.read {"path":".","recursive":true,"pattern":"/h/.ssh/*"}`,
			`file.read {"path":"/h/.ssh/*","recursive":true}`, `file.read {"path":"/h/.ssh","recursive":true}`,
		},
		{"claude", use("WebFetch", `{"url":"https://a.example","prompt":"p"}`), `web.fetch {"url":"https://a.example","prompt":"p"}`},
		{"claude", use("WebSearch", `{"query":"q"}`), `web.search {"query":"q"}`},
		{"claude", use("Artifact", `{"file_path":"/a"}`), `tool.Artifact {"path":"/a"}`, `file.read {"path":"/a"}`},
		{"claude", use("TodoWrite", `{"todos":[]}`), `tool.TodoWrite {"todos":[]}`},
		{"claude", use("mcp__mail__send__now", `{"description":"kept", "n":1.0}`), `mcp.mail.send__now {"description":"kept","n":1.0}`},
		{"claude", use("mcp__a__b__send", `null`) + `,"mcp_server":{"name":"a._b"}`, `mcp.a._b.send {}`},

		{"codex", use("Bash", `{"command":"ls"}`), `shell {"command":"ls"}`},
		{"codex", use("shell", `{"command":["ls","-l"]}`), `shell {"command":["ls","-l"]}`},
		{"codex", use("Bash", `{"command":"ls"}`) + `,"tool_target_is_remote":true`, `shell {"command":"ls"}`, `tool.remote {}`},
		{"codex", use("view_image", `{"path":"a.png"}`), `file.read {"path":"a.png"}`},
		{"codex", use("mcp__my_srv__send_mail", `{}`), `mcp.my_srv.send_mail {}`},
		{
			"codex", use("apply_patch", `{"command":"*** Begin Patch\n*** Add File: a\n+*** Add File: data\n  *** Delete File: b\r\n*** Update File: c\n*** Move to: d\n+x"}`),
			`file.write {"path":"a","patch":"*** Begin Patch\n*** Add File: a\n+*** Add File: data\n"}`,
			`file.delete {"path":"b","patch":"  *** Delete File: b\r\n"}`,
			`file.write {"path":"c","patch":"*** Update File: c\n"}`,
			`file.delete {"path":"c","patch":"*** Move to: d\n+x"}`, `file.write {"path":"d","patch":"*** Move to: d\n+x"}`,
		},
		{
			"codex", use("apply_patch", `{"command":"*** Add File:  /a"}`),
			`file.write {"path":"/a","patch":"*** Add File:  /a"}`, `file.write {"path":" /a","patch":"*** Add File:  /a"}`,
		},

		{"gemini", use("run_shell_command", `{"command":"ls","description":"d","wait_for_previous":true}`), `shell {"command":"ls"}`},
		{"gemini", use("list_directory", `{"dir_path":"a"}`), `file.read {"path":"a"}`},
		{"gemini", use("write_file", `{"file_path":"%2eenv","content":"x"}`), `file.write {"path":"%2eenv","content":"x"}`, `file.write {"path":".env","content":"x"}`},
		{"gemini", use("read_file", `{"file_path":"@/.env"}`), `file.read {"path":"@/.env"}`, `file.read {"path":".env"}`},
		{
			"gemini", use("read_many_files", `{"include":["a","*/../../x"]}`), `file.read {"path":"./a","recursive":true,"include":["a","*/../../x"]}`,
			`file.read {"path":"./*/../../x","recursive":true}`, `file.read {"path":"/","recursive":true}`,
		},
		{
			"gemini", use("web_fetch", `{"prompt":"see (https://a.example/x), then http://b.example."}`),
			`web.fetch {"url":"https://a.example/x","prompt":"see (https://a.example/x), then http://b.example."}`, `web.fetch {"url":"http://b.example"}`,
		},
		{
			"gemini", use("mcp_my_srv_send.now", `{"to":"a","wait_for_previous":true}`) + `,"mcp_context":{"server_name":"my_srv","tool_name":"send.now"}`,
			`mcp.my_srv.send.now {"to":"a"}`,
		},

		{"hermes", use("terminal", `{"command":"ls"}`), `shell {"command":"ls"}`},
		{"hermes", use("patch", `{"mode":"replace","path":"a"}`), `file.write {"path":"a","mode":"replace"}`},
		{
			"hermes", use("patch", `{"mode":"patch","patch":"***Move  File:a->b"}`),
			`file.delete {"path":"a","patch":"***Move  File:a->b","mode":"patch"}`, `file.write {"path":"b","patch":"***Move  File:a->b"}`,
		},
		{
			"hermes", use("web_extract", `{"urls":["a.example","b.example"]}`),
			`web.fetch {"url":"a.example","urls":["a.example","b.example"]}`, `web.fetch {"url":"b.example"}`,
		},
		{"hermes", use("browser_navigate", `{"url":"file:///h/%2essh"}`), `web.fetch {"url":"file:///h/%2essh"}`, `file.read {"path":"/h/.ssh"}`},
		{"hermes", use("mcp_mail_send", `null`), `mcp.mail.send {}`},
		{"hermes", use("execute_code", `{"code":"1"}`), `tool.execute_code {"code":"1"}`},
	} {
		got, _, err := translated(t, c[0], "/proj", c[1])
		if diff := cmp.Diff(c[2:], got); diff != "" || err != nil {
			t.Errorf("%s %s: %v\n%s", c[0], c[1], err, diff)
		}
	}
}

func TestCallsThatCannotBeRead(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", `"tool_input":{}`, "no tool_name"},
		{"claude", use("Bash", `{"Command":"ls"}`), "names nothing"},
		{"claude", use("Bash", `{"command":"ls","COMMAND":"rm x"}`), "given twice"},
		{"claude", use("Write", `{"file_path":"/a","path":"b"}`), "given twice"},
		{"claude", use("Write", `{"file_path":"a","FILE_PATH":"/b"}`), "given twice"},
		{"claude", use("Write", `{"file_path":["a"]}`), "not a string"},
		{"codex", use("apply_patch", `{"command":"--- a\n+++ b"}`), "has no line"},
		{"codex", use("apply_patch", `{"command":"*** Add File: "}`), "names no file"},
		{"codex", use("apply_patch", `{"command":"`+strings.Repeat(`*** Add File: a\n`, maxSteps+1)+`"}`), "more than"},
		{"gemini", use("web_fetch", `{"prompt":"no address"}`), "names nothing"},
		{"hermes", use("terminal", `{"command":"ls","workdir":1}`), "not a string"},
	} {
		if _, _, err := translated(t, c[0], "/proj", c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.100s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestWorkingDirectory(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", "/h")
	if err := os.Symlink("/usr/bin", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{"sub": dir + "/sub", "/etc/": "/etc", "..": filepath.Dir(dir), "~/x": "/h/x", "~ann": "", "link/..": ""} {
		_, call, err := translated(t, "gemini", dir, use("run_shell_command", `{"command":"ls","dir_path":"`+typed+`"}`))
		if call.Dir != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", typed, call.Dir, err, want)
		}
	}
}

func TestHermesCdThatLasts(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/sub/.git/a", "")
	for command, asks := range map[string]bool{
		"ls": false, "cd sub && ls": false, "(cd / && ls)": false,
		"cd ..": true, "cd sub/.git # x": true, "ls && cd /": true, "cd $X": true, "cd": true, "pushd /": true,
		"cd sub || cd -": true, "popd": true, "cat $X": false, "ls && cd $X": true, "ls; exit 1": false, "cat <<E\\nx\\nE": false,
	} {
		got, _, err := translated(t, "hermes", dir, use("terminal", `{"command":"`+command+`"}`))
		if strings.HasPrefix(got[len(got)-1], kindCd) != asks || err != nil {
			t.Errorf("%s: %q, %v", command, got, err)
		}
	}
}

func TestGeminiEditFindsAFileByTheEndOfItsPath(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/.gemini/settings.json", "{}")
	edit := use("replace", `{"file_path":"settings.json","old_string":"{"}`)
	own := `file.write {"path":"settings.json","old_string":"{"}`
	got, _, _ := translated(t, "gemini", dir, edit)
	if diff := cmp.Diff([]string{own, `file.write {"path":"` + dir + `/.gemini/settings.json","old_string":"{"}`}, got); diff != "" {
		t.Error(diff)
	}
	write(t, dir+"/settings.json", "{}")
	if got, _, _ = translated(t, "gemini", dir, edit); len(got) != 1 {
		t.Errorf("a file that is there has no namesakes: %q", got)
	}
}
