// Package mcp stands between an MCP client and a stdio server, and lists the
// tools of the servers that are configured.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

// Proxy passes messages between a client and a server, and lets a tool call
// through only when gate says auto.
type Proxy struct {
	Name    string // the server's, as in the kind mcp.NAME.TOOL
	Checker engine.Checker
	Call    engine.Call   // who is asking, and from where; each tool call adds its kind and payload
	Wait    time.Duration // how long an ask waits for the owner
	Warn    func(string)  // if set, it is told of faults, waits and dropped messages, from any goroutine
}

// Kind is the kind of a call to a server's tool.
func Kind(server, tool string) string { return "mcp." + server + "." + tool }

// CheckName says what is wrong with a server's name, if anything is.
func CheckName(name string) error {
	if gate.CheckKind(name) != nil {
		return fmt.Errorf("%q cannot name a server: a name is one word such as mail, with no *, comma or brace", gate.Brief(name, 40))
	}
	return nil
}

// How long a server may go on once the client has closed its input.
const (
	idlePatience = 2 * time.Second
	busyPatience = 10 * time.Second // a call that was let through has had no answer yet
)

// Run starts server, whose Stdin and Stdout must be unset, and serves one client
// until either side or ctx ends. The server has ended when it returns; if it
// failed, the error wraps an *exec.ExitError. A read of in or a write to out may
// still be blocked, until the caller closes them.
func (p *Proxy) Run(ctx context.Context, in io.Reader, out io.Writer, server *exec.Cmd) error {
	if err := CheckName(p.Name); err != nil {
		return err
	}
	child, err := start(server)
	if err != nil {
		return fmt.Errorf("cannot start the server %s: %w", p.Name, err)
	}
	defer func() { _ = child.stdout.Close() }()

	r := newRelay(*p, out, child.stdin)
	if r.folders = ownFolders(server, r.Call.Home); r.folders != nil {
		// The server may read a relative path from there, so where one leads is doubt.
		r.Call.Root, r.Call.Dir = cmp.Or(r.Call.Root, r.Call.Dir), ""
	}
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	sent, answered := make(chan struct{}), make(chan struct{})
	go func() { r.fromClient(open, in); close(sent) }()
	go func() { r.fromServer(ctx, child); close(answered) }()
	select {
	case <-sent:
	case <-answered:
	case <-child.exited:
	case <-ctx.Done():
	}
	hangUp()

	patience := idlePatience
	if r.flights.busy() {
		patience = busyPatience
	}
	err = child.stop(ctx, patience)
	select {
	case <-answered:
	case <-ctx.Done():
	}
	if err != nil {
		return fmt.Errorf("the server %s failed: %w", p.Name, err)
	}
	return nil
}

// relay is one client's connection to one server.
type relay struct {
	Proxy
	client, server outlet
	folders        []string // from which the server may read a relative path
	flights        flights
	waits          waits
	repeats        repeats
}

func newRelay(p Proxy, client, server io.Writer) *relay {
	return &relay{Proxy: p, client: outlet{to: client}, server: outlet{to: server}}
}

func (r *relay) warn(text string) {
	if r.Warn != nil {
		r.Warn(text)
	}
}

// A side that cannot be written to has gone, which its reader finds out.
func (r *relay) toClient(line []byte) { _ = r.client.send(line) }
func (r *relay) toServer(line []byte) { _ = r.server.send(line) }

// fromClient reads the client to its end. Calls that still wait for the owner are then refused.
func (r *relay) fromClient(ctx context.Context, in io.Reader) {
	ctx, giveUp := context.WithCancel(ctx)
	defer r.waits.Wait()
	defer giveUp()
	for source := newLines(in); ; {
		line, err := source.next()
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errLongLine):
			var end tail
			_, _ = end.Write(line)
			_ = source.rest(&end)
			r.toClient((&malformed{codeInvalid, err.Error()}).reply(salvageID(line, end.kept)).line())
		case err != nil:
			return
		case len(bytes.TrimSpace(line)) > 0:
			r.route(ctx, line)
		}
	}
}

// route is the only way from the client to the server.
func (r *relay) route(ctx context.Context, line []byte) {
	m, bad := parseMessage(line)
	switch {
	case bad != nil:
		r.toClient(bad.reply(salvageID(line, nil)).line())
	case m.method == methodCall && m.id == "":
		r.warn("dropped a call to " + gate.Brief(m.tool, 60) + " that has no id, and so could not be answered")
	case m.method != "" && m.id != "" && r.flights.full():
		r.toClient((&malformed{codeInvalid, fmt.Sprintf("the server has left %d requests unanswered", maxFlights)}).reply(m.fields["id"]).line())
	case m.method == methodCall:
		r.admit(ctx, m)
	case m.method == methodCancel:
		id := idKey(members(m.fields["params"])["requestId"])
		r.waits.cancel(id)
		r.flights.abandon(id)
		fallthrough
	default:
		r.forward(m, nil)
	}
}

// forward sends a message on. For a tool call, as says what was let through.
func (r *relay) forward(m *message, as *release) {
	if m.method != "" && m.id != "" {
		r.flights.depart(m.id, as)
	}
	if as != nil && as.edit != nil {
		m.line = m.withArguments(as.edit)
	}
	r.toServer(m.line)
}

// fromServer passes on all that the server says, until either side has gone.
func (r *relay) fromServer(ctx context.Context, server io.Reader) {
	for source := newLines(server); ; {
		line, err := source.next()
		switch {
		case errors.Is(err, errLongLine):
			r.client.Lock()
			if _, err = r.client.to.Write(line); err == nil {
				err = source.rest(r.client.to)
			}
			r.client.Unlock()
		case err == nil:
			err = r.client.send(r.land(ctx, line))
		}
		if err != nil {
			return
		}
	}
}

// land notes a response, and returns the line that the client is to get.
func (r *relay) land(ctx context.Context, line []byte) []byte {
	response := members(line)
	if response["method"] != nil {
		return line
	}
	as := r.flights.arrive(idKey(response["id"]))
	if as == nil || as.edit == nil && !bytes.Contains(response["result"], []byte(inputRequired)) {
		return line
	}
	result := members(response["result"])
	switch {
	case result.text("resultType") == inputRequired:
		r.expectRepeat(ctx, as, result)
	case as.edit != nil && result != nil:
		var content []jsontext.Value
		_ = json.Unmarshal(result["content"], &content, jsontext.AllowInvalidUTF8(true)) // there may be none
		result["content"] = encode(append(content, textBlock(editNote(as))))
		response["result"] = result.value()
		return response.line()
	}
	return line
}
