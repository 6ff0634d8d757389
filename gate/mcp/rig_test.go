package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gate/gate/engine"
)

const rules = `
| Kind         | Tier  | When            | Limit  |
|--------------|-------|-----------------|--------|
| mcp.s.read   | auto  |                 |        |
| mcp.s.search | auto  |                 | 1/hour |
| mcp.s.send   | ask   |                 |        |
| mcp.s.pay    | hold  |                 |        |
| mcp.s.wipe   | never |                 |        |
| mcp.s.*      | never | text has secret |        |
`

var owner = engine.By{Who: "owner", Via: "test"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func newProxy(t testing.TB, policy string) (*Proxy, *engine.Engine) {
	e := engine.New(t.TempDir(), "")
	write(t, e.Policy, policy)
	call := engine.Call{Place: engine.Here()}
	call.Session, call.Dir = "session", t.TempDir()
	return &Proxy{Name: "s", Checker: e, Call: call}, e
}

// inbox is one side of a relay. Each write is a line.
type inbox chan string

func (in inbox) Write(line []byte) (int, error) {
	in <- strings.TrimSuffix(string(line), "\n")
	return len(line), nil
}

// rig is a relay with a real engine, whose client and server the test plays.
type rig struct {
	*testing.T
	*relay
	ctx          context.Context
	engine       *engine.Engine
	told, served inbox
}

func newRig(t *testing.T, wait time.Duration) *rig {
	p, e := newProxy(t, rules)
	p.Wait = wait
	r := &rig{T: t, ctx: t.Context(), engine: e, told: make(inbox, 100), served: make(inbox, 100)}
	r.relay = newRelay(*p, r.told, r.served)
	t.Cleanup(r.waits.Wait)
	return r
}

func callLine(id int, tool, more string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q%s}}`, id, tool, more)
}

func (r *rig) say(line string) { r.route(r.ctx, []byte(line+"\n")) }

// answer plays the server, and returns what the client gets.
func (r *rig) answer(line string) string {
	r.fromServer(r.ctx, strings.NewReader(line))
	return <-r.told
}

func (r *rig) quiet() {
	r.Helper()
	select {
	case line := <-r.served:
		r.Fatalf("the server got %.300s", line)
	case line := <-r.told:
		r.Fatalf("the client got %.300s", line)
	default:
	}
}

// expect waits for the next line, which must go to one side and hold some text.
func (r *rig) expect(side inbox, text string) string {
	r.Helper()
	line, to := "", r.served
	select {
	case line = <-r.served:
	case line = <-r.told:
		to = r.told
	case <-time.After(time.Minute):
	}
	if to != side || !strings.Contains(line, text) {
		r.Fatalf("got %.400s (to the server: %t), want %.200s", line, to == r.served, text)
	}
	r.quiet()
	return line
}

func (r *rig) passes(line string) {
	r.Helper()
	r.say(line)
	if got := r.expect(r.served, line); got != line {
		r.Fatalf("the server got %s, want %s", got, line)
	}
}

func (r *rig) refuses(line, why string) string {
	r.Helper()
	r.say(line)
	return r.expect(r.told, why)
}

func pendingID(t testing.TB, e *engine.Engine) string {
	t.Helper()
	all, err := e.Requests()
	if must(t, err); len(all) != 1 {
		t.Fatalf("the requests are %v, want one", all)
	}
	return all[0].ID
}

func approve(t testing.TB, e *engine.Engine) {
	t.Helper()
	_, err := e.Approve(pendingID(t, e), owner)
	must(t, err)
}

// approved takes a call through the owner's yes to the server.
func (r *rig) approved(line string) {
	r.Helper()
	r.refuses(line, "gate: ask")
	approve(r.T, r.engine)
	r.passes(line)
}
