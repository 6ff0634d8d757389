package mcp

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
)

func names(tools []Tool) string {
	var all []string
	for _, tool := range tools {
		if tool.WriteShaped() {
			tool.Name += "!"
		}
		all = append(all, tool.Name)
	}
	return strings.Join(all, " ")
}

func TestToolsListsEveryPageInBothEras(t *testing.T) {
	for _, revision := range []string{"2024-11-05", oldEra, newEra} {
		tools, err := Tools(t.Context(), self(revision))
		if got := names(tools); err != nil || got != "pay! read search! send! wipe!" {
			t.Errorf("%s: got %q and %v", revision, got, err)
		}
	}
}

// scripted is a server that, for each pair, exits unless the next line holds the first and then prints the second.
func scripted(pairs ...string) *exec.Cmd {
	const script = `while [ $# -gt 0 ] && read -r line; do case $line in *"$1"*) echo "$2";; *) exit 9;; esac; shift 2; done`
	return exec.Command("sh", append([]string{"-c", script, "sh"}, pairs...)...)
}

func greeted(capabilities string, pairs ...string) *exec.Cmd {
	hello := `{"id":1,"result":{"capabilities":` + capabilities + `}}`
	return scripted(append([]string{`"initialize"`, hello, "notifications/initialized", "a banner"}, pairs...)...)
}

func TestToolsMeetsOddServers(t *testing.T) {
	const noMethod = `{"id":2,"error":{"code":-32601,"message":"what?"}}`
	for want, server := range map[string]*exec.Cmd{
		"a! b!": greeted(`{}`,
			"tools/list", `{"id":2,"result":{"tools":[{"name":"a","annotations":{"readOnlyHint":"true"}}],"nextCursor":""}}`,
			`"cursor":""`, `{"id":3,"method":"ping"}`,
			`"result":{}`, `{"id":"r","method":"roots/list"}`,
			"-32601", `{"id":3,"result":{"tools":[{"name":"b","annotations":null}],"nextCursor":null}}`),
		"new!": scripted(
			`"initialize"`, `{"id":1,"error":{"code":-32022}}`,
			"server/discover", `{"id":2,"result":{}}`,
			`protocolVersion":"2026-07-28"`, `{"id":3,"result":{"tools":[{"name":"new"}]}}`),
		"": greeted(`{}`, "tools/list", noMethod),
		"it answered tools/list with an error: what?":     greeted(`{"tools":{}}`, "tools/list", noMethod),
		"it answered tools/list with an error: down":      greeted(`{}`, "tools/list", `{"id":2,"error":{"code":1,"message":"down"}}`),
		"its answer to tools/list is not a list of tools": greeted(`{}`, "tools/list", `{"id":2,"result":{}}`),
		"its list of tools never ends": greeted(`{}`,
			"tools/list", `{"id":2,"result":{"tools":[],"nextCursor":"c"}}`, "cursor", `{"id":3,"result":{"tools":[],"nextCursor":"c"}}`),
		"it ended before it had listed its tools (exit status 4); it said: no ⟨U+001B⟩token": shell(`printf 'no\n\033token' >&2; exit 4`),
	} {
		tools, err := Tools(t.Context(), server)
		got := names(tools)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestToolsGivesUpOnASilentServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Tools(ctx, shell("sleep 3600")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func tool(name string, readOnly bool) (t Tool) {
	if t.Name = name; readOnly {
		t.Annotations.ReadOnly = []byte("true")
	}
	return t
}

func driftOf(t *testing.T, rows string) *Drift {
	t.Helper()
	p := gate.Parse("p.md", []byte("| Kind | Tier |\n|-|-|\n| note | auto |\n"+rows+"\n"))
	if p.Broken() {
		t.Fatalf("%s\n%s", rows, p.Locate(p.Problems[0]))
	}
	return NewDrift(p)
}

func TestWhichRowsNameATool(t *testing.T) {
	tools := []Tool{tool("get_mail", true), tool("list_releases", true), tool("sendMail", true), tool("set_flag", false)}
	const send, set = "mcp.shell.sendMail", "mcp.shell.set_flag"
	for rows, want := range map[string][]string{
		"":                              {send, set},
		"| * | ask |":                   {send, set},
		"| mcp.*, *.*.* | auto |":       {send, set},
		"| mcp.other.* | never |":       {send, set},
		"| mcp.shell.* | auto |":        {send},
		"| *, *.send* | hold |":         {set},
		"| MCP.shell.set-flag | auto |": {send},
		"| mcp.shell.* | ask |":         nil,
	} {
		if diff := cmp.Diff(want, driftOf(t, rows).Unnamed("shell", tools)); diff != "" {
			t.Errorf("%s: %s", rows, diff)
		}
	}
}

func TestOnlyAStrictRowCoversAWholeServer(t *testing.T) {
	for rows, want := range map[string]bool{"| mcp.web.* | ask |": true, "| mcp.web.* | auto |": false, "| mcp.web.s* | ask |": false, "| * | ask |": false} {
		if cell, got := driftOf(t, rows).Whole("web"); got != want || cell != "mcp.web.*" {
			t.Errorf("%s: got %s and %t", rows, cell, got)
		}
	}
}

func TestAPastedRowNamesItsToolAndAllowsNothing(t *testing.T) {
	for _, name := range []string{
		"x | auto |\n| shell | auto", "a, shell", "`x`", "<!-- x", "~~x~~", "__x__", "x\\", "\x1b[2J\u202e", "a or b", "ü.é/ｘ", "x.", "a**b",
		"", "\xff", strings.Repeat("long", 500),
	} {
		tools := []Tool{tool(name, false)}
		cells := driftOf(t, "").Unnamed("s", tools)
		if len(cells) != 1 || gate.Visible(cells[0]) != cells[0] {
			t.Fatalf("%q gives %q", name, cells)
		}
		after := driftOf(t, "| "+cells[0]+" | ask |")
		if rows := after.named.Rows; len(rows) != 2 || len(rows[1].Kinds) != 1 || rows[1].Tier != gate.Ask || after.Unnamed("s", tools) != nil {
			t.Errorf("%q gives %q, which reads as %q", name, cells, rows[1].Kinds)
		}
	}
}
