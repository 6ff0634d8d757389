package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gate/gate"
	"gate/gate/engine"
)

const (
	clientSilence = 10 * time.Second // the longest that a client may keep the server waiting
	callTime      = 2 * time.Minute  // from connecting to the answer
	heartbeat     = time.Second
	grace         = time.Second // for the calls in hand, when the server stops
)

// Server answers agents.
type Server struct {
	Checker       engine.Checker
	Home          string // where connectors.json is
	Domain, Agent string // if set, every call is made as these

	Warn  func(message string) // tells whoever runs the server
	Alert func(notice string)  // tells the owner what the log cannot

	logless atomic.Bool
	relays  atomic.Int64
}

// Serve answers calls until ctx ends. It closes the listener, and returns once every client has been let go.
func (s *Server) Serve(ctx context.Context, listener *net.UnixListener) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	calls, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	var running sync.WaitGroup
	for all := newCrowd(); ; {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			s.Warn(err.Error())
			time.Sleep(100 * time.Millisecond) // for a descriptor to come free
			continue
		}
		g := all.join(&wire{conn: conn, patience: clientSilence})
		running.Go(func() { s.attend(calls, g) })
	}
	defer time.AfterFunc(grace, hangUp).Stop()
	running.Wait()
}

// attend sees one connection through.
func (s *Server) attend(ctx context.Context, g *guest) {
	defer g.leave()
	defer g.close()
	defer context.AfterFunc(ctx, g.close)()
	limit, quiet := time.AfterFunc(callTime, g.close), g.beat()
	defer limit.Stop()
	defer quiet()

	m, err := g.receive()
	var reply message
	switch {
	case err != nil:
		reply = fault("", err)
	case m.Call == nil:
		reply = fault("", errProtocol)
	case m.Connector != "":
		limit.Stop()
		quiet()
		reply = message{Done: true, Error: textOf(s.relay(ctx, g, m))}
	default:
		m.Call.Payload = m.raw
		reply = s.decide(ctx, g, *m.Call)
	}
	// A client that has gone reads the lack of an answer as a fault.
	if err := g.send(reply); errors.Is(err, errTooLarge) {
		_ = g.send(fault("", err))
	}
}

// beat tells the client that the server is at work, until quiet is called.
func (g *guest) beat() (quiet func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(heartbeat, func() {
		for g.send(message{}) == nil {
			select {
			case <-done:
				return
			case <-time.After(heartbeat):
			}
		}
	})
	return sync.OnceFunc(func() { timer.Stop(); close(done) })
}

func fault(kind string, cause error) message {
	return message{Answer: new(engine.Failed(kind, cause))}
}

func (s *Server) decide(ctx context.Context, g *guest, call engine.Call) message {
	if err := s.vet(&call); err != nil {
		return message{Error: err.Error()}
	}
	if g.excess() > 0 {
		select {
		case g.crowd.large <- struct{}{}:
			defer func() { <-g.crowd.large }()
		case <-ctx.Done():
			return fault(call.Kind, ctx.Err())
		case <-time.After(callTime / 2):
			return fault(call.Kind, errBusy)
		}
	}
	call.Files = &callerFiles{wire: g.wire}
	answer, err := s.Check(ctx, call)
	if err != nil {
		return message{Error: err.Error()}
	}
	payload := answer.Payload
	answer.Payload = nil
	return message{Answer: &answer, raw: payload}
}

// Check is the Checker's, but no call can bring the server down, and the owner hears of a log that fails.
func (s *Server) Check(ctx context.Context, call engine.Call) (answer engine.Answer, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abandoned:
			answer = engine.Failed(call.Kind, cause)
		default:
			s.Warn(fmt.Sprintf("internal error: %v\n%s", cause, debug.Stack()))
			answer = engine.Failed(call.Kind, errors.New("the server had an internal error"))
		}
	}()
	answer, err = s.Checker.Check(ctx, call)
	if _, cause, failed := strings.Cut(answer.Fault, "cannot keep the log: "); failed {
		s.LogFailed(cause)
	} else if err == nil && call.Op == engine.OpCheck {
		s.logless.Store(false)
	}
	return answer, err
}

// LogFailed tells the owner that the log cannot be written, once until it works again.
func (s *Server) LogFailed(cause string) {
	if !s.logless.Swap(true) {
		notice := "The log cannot be written, so nothing is auto until it is mended.\n" + cause
		s.Warn(notice)
		s.Alert(notice)
	}
}

// The most that a call may declare. Gate's own client stays far below.
const (
	maxField     = 16 << 10
	maxProtected = 100
	maxSteps     = 100_000
	maxCommand   = 4 << 20
)

// vet bounds what the engine takes on trust from a local caller, and applies the pins.
func (s *Server) vet(call *engine.Call) error {
	command := len(call.Command)
	for _, word := range call.Command {
		command += len(word)
	}
	fields := append([]string{call.ID, call.Dir, call.Root, call.Home, call.Via, call.ToolUse, call.Domain, call.Agent, call.Session}, call.Protected...)
	if len(call.Protected) > maxProtected || len(call.Also) > maxSteps || command > maxCommand ||
		slices.ContainsFunc(fields, func(field string) bool { return len(field) > maxField }) {
		return errors.New("a name, a path, the command or the list of files in the call is too long")
	}
	return errors.Join(pin("domain", &call.Domain, s.Domain), pin("agent", &call.Agent, s.Agent))
}

func pin(what string, declared *string, pinned string) error {
	if pinned == "" {
		return nil
	} else if *declared != "" && gate.Normal(*declared) != gate.Normal(pinned) {
		return fmt.Errorf("the %s %q contradicts %q, which this socket is pinned to", what, gate.Brief(*declared, 60), gate.Visible(pinned))
	}
	*declared = pinned
	return nil
}
