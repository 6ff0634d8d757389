package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// Tool is what a server says of one of its tools.
type Tool struct {
	Name        string `json:"name"`
	Annotations struct {
		ReadOnly jsontext.Value `json:"readOnlyHint"`
	} `json:"annotations"`
}

// The newest revision with a handshake, and the first without.
const (
	oldEra = "2025-11-25"
	newEra = "2026-07-28"
)

const maxTools = 100_000

// Tools starts a server, lists all its tools, and stops it. It calls none of them.
func Tools(ctx context.Context, server *exec.Cmd) ([]Tool, error) {
	var stderr tail
	server.Stderr = &stderr
	child, err := start(server)
	if err != nil {
		return nil, fmt.Errorf("it does not start: %w", err)
	}
	// Closing both pipes ends a read or write that a silent server has left blocked.
	hangUp := func() { _, _ = child.stdin.Close(), child.stdout.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	tools, err := (&lister{from: newLines(child), to: child.stdin}).list()
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if failure := child.stop(ctx, grace); err != nil && failure != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w (%w)", err, failure)
	}
	if said := strings.Join(strings.Fields(string(stderr.kept)), " "); err != nil && said != "" {
		err = fmt.Errorf("%w; it said: %s", err, gate.Visible(said))
	}
	return tools, err
}

// lister is just enough of a client to list tools.
type lister struct {
	from lines
	to   io.Writer
	sent int
	meta jsontext.Value // what each request carries in place of a handshake
}

// declined is a JSON-RPC error from the server.
type declined struct {
	method  string
	failure object
}

func (d *declined) Error() string {
	return fmt.Sprintf("it answered %s with an error: %s", d.method, gate.Brief(d.failure.text("message"), 200))
}

var errEnded = errors.New("it ended before it had listed its tools")

func (l *lister) list() (tools []Tool, err error) {
	hello, err := l.greet()
	if err != nil {
		return nil, err
	}
	params, cursors := object{}, map[string]bool{}
	for {
		result, err := l.ask("tools/list", params)
		d, ok := errors.AsType[*declined](err)
		if ok && string(d.failure["code"]) == strconv.Itoa(codeNoMethod) && len(cursors) == 0 && !members(hello["capabilities"]).has("tools") {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		var page []Tool
		if json.Unmarshal(result["tools"], &page, jsontext.AllowInvalidUTF8(true)) != nil {
			return nil, errors.New("its answer to tools/list is not a list of tools")
		}
		// An empty cursor is a cursor too.
		if tools = append(tools, page...); !result.has("nextCursor") {
			return tools, nil
		}
		cursor := gate.Digest(result["nextCursor"])
		if cursors[cursor] || len(tools)+len(cursors) > maxTools {
			return nil, errors.New("its list of tools never ends")
		}
		params["cursor"], cursors[cursor] = result["nextCursor"], true
	}
}

// greet tries the handshake first: a server without one must refuse it, while
// one that needs it may meet anything else with silence.
func (l *lister) greet() (object, error) {
	who := object{"name": quote("gate"), "version": quote("1")}.value()
	hello, err := l.ask("initialize", object{"protocolVersion": quote(oldEra), "capabilities": []byte("{}"), "clientInfo": who})
	if err == nil {
		return hello, l.send(object{"method": quote("notifications/initialized")})
	} else if _, ok := errors.AsType[*declined](err); !ok {
		return nil, err
	}
	const own = "io.modelcontextprotocol/"
	l.meta = object{own + "protocolVersion": quote(newEra), own + "clientCapabilities": []byte("{}"), own + "clientInfo": who}.value()
	hello, again := l.ask("server/discover", object{})
	if again != nil {
		return nil, fmt.Errorf("%w, and %w", err, again)
	}
	return hello, nil
}

func (l *lister) send(message object) error {
	if _, err := l.to.Write(message.line()); err != nil {
		return errEnded
	}
	return nil
}

func (l *lister) ask(method string, params object) (result object, err error) {
	if l.sent++; l.meta != nil {
		params["_meta"] = l.meta
	}
	id := strconv.Itoa(l.sent)
	for err = l.send(object{"id": []byte(id), "method": quote(method), "params": params.value()}); err == nil; {
		line, failure := l.from.next()
		switch m := members(line); {
		case errors.Is(failure, errLongLine):
			err = failure
		case failure != nil:
			err = errEnded
		case m.has("method"):
			err = l.oblige(m)
		case idKey(m["id"]) != id:
		case m.has("error"):
			err = &declined{method, members(m["error"])}
		default:
			return members(m["result"]), nil
		}
	}
	return nil, err
}

// oblige answers a request of the server's own, which may wait for that.
func (l *lister) oblige(request object) error {
	switch {
	case !request.has("id"):
		return nil
	case request.text("method") == "ping":
		return l.send(object{"id": request["id"], "result": []byte("{}")})
	}
	return l.send((&malformed{codeNoMethod, "only lists tools"}).reply(request["id"]))
}
