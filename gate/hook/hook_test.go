package hook

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

func find(t testing.TB, name string) *Runtime {
	t.Helper()
	r, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// hookFor returns a hook that answers from some rows, and is run in /proj.
func hookFor(t testing.TB, runtime, rows string) Hook {
	home := t.TempDir()
	write(t, home+"/policy.md", "| Kind | Tier | When |\n|---|---|---|\n"+rows+"\n")
	h := Hook{Runtime: find(t, runtime), Checker: engine.New(home, ""), Call: engine.Call{Place: engine.Here(), Via: engine.ViaHook}}
	h.Call.Dir = "/proj"
	return h
}

func (h Hook) send(event, keys string) Reply {
	return h.Answer(strings.NewReader(`{"hook_event_name":"` + event + `","session_id":"s",` + keys + `}`))
}

func blocked(r Reply) bool { return r.Code == exitBlock && r.Stderr != "" }

func TestEachVerdictInEachDialect(t *testing.T) {
	for _, r := range Runtimes {
		h := hookFor(t, r.Name, "| tool.a | auto |\n| tool.h | hold |\n| tool.n | never |")
		if reply := h.send(r.Before, use("a", "{}")); reply != (Reply{}) {
			t.Errorf("%s: auto is not silence: %+v", r.Name, reply)
		}
		for tool, want := range map[string]string{"h": "move on", "n": "Drop it", "unknown": "gate approve", "gate.canary": "canary"} {
			reply := h.send(r.Before, use(tool, "{}"))
			switch {
			case tool == "unknown" && r.Name == "claude":
				if reply.Code != 0 || !strings.Contains(reply.Stdout, `"permissionDecision":"ask"`) || !jsontext.Value(reply.Stdout).IsValid() {
					t.Errorf("no prompt: %+v", reply)
				}
			case !blocked(reply) || !strings.Contains(reply.Stderr, want):
				t.Errorf("%s %s: %+v", r.Name, tool, reply)
			case (r.Name == "hermes") != (reply.Stdout != ""):
				t.Errorf("%s %s: stdout is %q", r.Name, tool, reply.Stdout)
			}
		}
	}
}

func TestCodexIsNeverToldToAsk(t *testing.T) {
	if reply := hookFor(t, "claude", "| tool.a | ask |").send("PreToolUse", `"turn_id":"t",`+use("a", "{}")); !blocked(reply) {
		t.Errorf("%+v", reply)
	}
}

func TestBadInputBlocks(t *testing.T) {
	const good = `"hook_event_name":"PreToolUse","tool_name":"a"`
	h := hookFor(t, "claude", "| * | auto |")
	if reply := h.Answer(strings.NewReader("\uFEFF{" + good + "}\r\n")); reply != (Reply{}) {
		t.Fatalf("%+v", reply)
	}
	for _, input := range []string{
		"", "null", "[]", "{}", "junk", "{" + good, "{" + good + "}{}", `{"tool_name":"a"}`,
		"{" + good + `,"tool_name":"b"}`, "{" + good + `,"Tool_Name":"b"}`, "{" + good + `,"tool_input":{"a":{"b":1,"b":2}}}`,
		"{" + good + `,"tool_input":"ls"}`, "{" + good + `,"cwd":"relative"}`, "{" + good + `,"session_id":1}`,
		"{" + good + `,"tool_input":{"a":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}}",
		"{" + good + "}" + strings.Repeat(" ", maxInput),
		`{"hook_event_name":"BeforeTool","tool_name":"a"}`, `{"hook_event_name":"PreToolUse","tool_name":"*"}`,
	} {
		if reply := h.Answer(strings.NewReader(input)); !blocked(reply) {
			t.Errorf("%.100s: %+v", input, reply)
		}
	}
	// To block a Stop would keep the agent going for ever.
	if reply := h.Answer(strings.NewReader(`{"hook_event_name":"Stop"}`)); reply != (Reply{}) {
		t.Errorf("%+v", reply)
	}
}

type checker func(context.Context) engine.Answer

func (c checker) Check(ctx context.Context, _ engine.Call) (engine.Answer, error) { return c(ctx), nil }

func TestAnEditLeadsTheModelToTheOwnersVersion(t *testing.T) {
	for payload, want := range map[string]string{"{\n \"command\": \"make a\"\n}": `names: {"command":"make a"}`, "": "gate pending k7m2qx"} {
		edited := engine.Answer{ID: "k7m2qx", Edited: true, Verdict: gate.Ask, Reason: "get it with gate take k7m2qx", Payload: gate.Bytes(payload)}
		h := Hook{Runtime: find(t, "claude"), Checker: checker(func(context.Context) engine.Answer { return edited })}
		reply := h.send("PreToolUse", use("Bash", `{"command":"make"}`))
		if !blocked(reply) || !strings.Contains(reply.Stderr, want) || strings.Contains(reply.Stderr, "gate take k7m2qx") {
			t.Errorf("%+v", reply)
		}
	}
}

func TestPanicBlocks(t *testing.T) {
	h := Hook{Runtime: find(t, "claude"), Checker: checker(func(context.Context) engine.Answer { panic("oops") })}
	if reply := h.send("PreToolUse", use("a", "{}")); !blocked(reply) || !strings.Contains(reply.Stderr, "oops") {
		t.Errorf("%+v", reply)
	}
}

func TestDeadlineBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := checker(func(ctx context.Context) engine.Answer { <-ctx.Done(); return engine.Answer{} })
		h, start := Hook{Runtime: find(t, "gemini"), Checker: stuck, Wait: time.Minute}, time.Now()
		if reply := h.send("BeforeTool", use("a", "{}")); !blocked(reply) || time.Since(start) != h.Wait+Deadline {
			t.Errorf("a stuck check: %+v after %s", reply, time.Since(start))
		}
		stdin, open := io.Pipe()
		start = time.Now()
		if reply := h.Answer(stdin); !blocked(reply) || time.Since(start) != Deadline {
			t.Errorf("a stuck stdin: %+v after %s", reply, time.Since(start))
		}
		_ = open.Close()
	})
}

func TestNoCdOrArgumentMovesTheRoot(t *testing.T) {
	t.Setenv("CLAUDE_PROJECT_DIR", "")
	t.Setenv("GEMINI_PROJECT_DIR", "")
	for _, c := range []struct{ runtime, elsewhere, inside string }{
		{"claude", `"cwd":"/other",` + use("Write", `{"file_path":"a"}`), use("Write", `{"file_path":"/proj/a"}`)},
		{"codex", `"cwd":"/other",` + use("Bash", `{"command":"echo >a"}`), use("Bash", `{"command":"echo >a"}`)},
		{"gemini", `"cwd":"/proj",` + use("run_shell_command", `{"command":"echo >a","dir_path":"/other"}`), use("write_file", `{"file_path":"a"}`)},
		{"hermes", `"cwd":"/proj",` + use("terminal", `{"command":"echo >a","workdir":"../other"}`), use("write_file", `{"path":"a"}`)},
	} {
		h := hookFor(t, c.runtime, "| shell | auto | runs echo |\n| file.write | auto | path under . |")
		if reply := h.send(h.Runtime.Before, c.elsewhere); reply == (Reply{}) {
			t.Errorf("%s: a write elsewhere is auto", c.runtime)
		}
		if reply := h.send(h.Runtime.Before, c.inside); reply != (Reply{}) {
			t.Errorf("%s: %+v", c.runtime, reply)
		}
	}
}

func TestHermesToolsRunWhereItsTerminalDoes(t *testing.T) {
	t.Setenv("TERMINAL_CWD", "/closed")
	h := hookFor(t, "hermes", "| file.write | auto |\n| file.write | never | path under /closed |")
	if reply := h.send("pre_tool_call", `"cwd":"/proj",`+use("write_file", `{"path":"a"}`)); !blocked(reply) {
		t.Errorf("%+v", reply)
	}
}

func TestAnMCPServerMayReadAPathFromTheHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{".ssh/a", "tax/a", "src/a", "proj/src/a", "proj/.ssh/a"} {
		write(t, home+"/"+name, "")
	}
	h := hookFor(t, "codex", "| mcp.fs.* | auto | path under . |\n| mcp.fs.* | never | path under ~/.ssh |")
	h.Call.Dir = home + "/proj"
	for input, want := range map[string]string{
		`{"path":"./.ssh/id"}`:           "gate: never",
		`{"path":["new","tax/b"]}`:       "gate: ask",
		`{"path":"src/a","query":"tax"}`: "",
	} {
		if reply := h.send("PreToolUse", use("mcp__fs__put", input)); !strings.HasPrefix(reply.Stderr, want) || blocked(reply) != (want != "") {
			t.Errorf("%s: %+v", input, reply)
		}
	}
}

func FuzzHookInput(f *testing.F) {
	for i, r := range Runtimes {
		for _, t := range r.tools {
			input := `{"command":"ls","file_path":"@a%2f","path":"a","patch":"*** Move File: a -> b","prompt":"http://a","include":["*/.."]}`
			f.Add(uint8(i), `{"hook_event_name":"`+r.Before+`","cwd":"/proj",`+use(strings.Fields(t.names)[0], input)+`}`)
		}
		f.Add(uint8(i), `{"hook_event_name":"`+r.Start+`","session_id":"s"}`)
	}
	h := hookFor(f, "claude", "| *, shell, file.delete | auto |\n| x | sometimes |")
	f.Fuzz(func(t *testing.T, runtime uint8, input string) {
		h.Runtime, h.Call.Place = &Runtimes[int(runtime)%len(Runtimes)], engine.Here()
		reply := h.Answer(strings.NewReader(input))
		if strings.HasPrefix(reply.Stderr, "gate: internal error") || strings.HasPrefix(reply.Stderr, "gate: the hook had no answer") {
			t.Fatal(reply.Stderr)
		}
		if reply.Stdout != "" && !jsontext.Value(reply.Stdout).IsValid() {
			t.Fatalf("stdout is not JSON: %s", reply.Stdout)
		}
		if e, err := readEvent(strings.NewReader(input)); (err != nil || e.name == h.Runtime.Before) && !blocked(reply) {
			t.Fatalf("a broken policy did not block: %+v", reply)
		}
	})
}
