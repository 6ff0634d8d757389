package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/mcp"
)

// maxRelays bounds the connectors that run at once. Each client gets a process of its own.
const maxRelays = 128

// relay starts a connector for a client, and stands between the two. From the
// client come the bare bytes of MCP; toward it go frames, so that the last can say how it ended.
func (s *Server) relay(ctx context.Context, g *guest, m message) error {
	defer s.relays.Add(-1)
	if s.relays.Add(1) > maxRelays {
		return fmt.Errorf("the server already runs %d connectors", maxRelays)
	}
	connector, call, err := s.tie(m.Connector, *m.Call)
	if err != nil {
		return err
	} else if err := g.send(message{Open: true}); err != nil {
		return err
	} else if err := g.settle(); err != nil {
		return err
	}
	g.leave()
	process := connector.Isolated()
	process.Stderr = os.Stderr // not the client's: it may hold a credential
	proxy := mcp.Proxy{Name: connector.Name, Checker: s, Call: call, Wait: time.Duration(m.Wait), Warn: s.Warn}
	return proxy.Run(ctx, g.conn, framer{g.wire}, process)
}

// tie finds a connector, and works out as whom its calls are made. Of the
// client's word it keeps only who is asking; the files are this machine's.
func (s *Server) tie(name string, declared engine.Call) (mcp.Server, engine.Call, error) {
	call := engine.Call{Place: engine.Here(), Unattended: declared.Unattended}
	call.Domain, call.Agent, call.Session, call.Root = declared.Domain, declared.Agent, declared.Session, cmp.Or(declared.Root, declared.Dir)
	if err := s.vet(&call); err != nil {
		return mcp.Server{}, call, err
	} else if _, err := mcp.Connectors(s.Home); err != nil {
		s.Warn(err.Error())
		return mcp.Server{}, call, errors.New("the server cannot read its connectors; its own output says why")
	}
	connector, err := mcp.Connector(s.Home, name)
	if err == nil {
		call, err = connector.Tie(call)
	}
	return connector, call, err
}

// settle lifts the deadlines, since a relay may rightly be quiet for hours.
func (w *wire) settle() error {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.patience = 0
	return w.conn.SetDeadline(time.Time{})
}

// framer sends what is written to it as frames.
type framer struct{ *wire }

func (f framer) Write(data []byte) (n int, err error) {
	for piece := range slices.Chunk(data, chunk) {
		if err := f.send(message{raw: piece}); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

// Reach joins an MCP client to one of the server's connectors, until the
// connector or ctx ends. A read of in may still be blocked when it returns.
func (c Client) Reach(ctx context.Context, name string, call engine.Call, wait time.Duration, in io.Reader, out io.Writer) error {
	w, err := c.dial(ctx)
	if err != nil {
		return c.explain(err)
	}
	defer w.close()
	defer context.AfterFunc(ctx, w.close)()
	m, err := converse(w, message{Call: &call, Connector: name, Wait: int64(wait)}, nil)
	if err == nil && m.Open {
		err = w.settle()
		go func() {
			// If the server has gone, the reader below says so.
			_, _ = io.Copy(w.conn, in)
			_ = w.conn.CloseWrite()
		}()
	}
	for ; err == nil; m, err = w.receive() {
		switch {
		case m.Answer != nil:
			return errors.New(gate.Visible(m.Answer.Fault))
		case m.Error != "":
			return errors.New(m.Error)
		case m.Done:
			return nil
		case m.raw != nil:
			if _, err := out.Write(m.raw); err != nil {
				return err
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return c.explain(err)
}
