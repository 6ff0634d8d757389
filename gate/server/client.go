package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/shell"
)

// silence is how long a client bears with a server that says nothing. One that is at work says so each heartbeat.
const silence = 4 * time.Second

// Client puts calls to a server. It never answers in the server's place.
type Client struct {
	Socket string // an absolute path

	patience time.Duration // in place of silence
}

// Check asks the server. If that cannot be done, the answer is a fault.
func (c Client) Check(ctx context.Context, call engine.Call) (engine.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime+silence)
	defer cancel()
	w, err := c.dial(ctx)
	var reply message
	if err == nil {
		defer w.close()
		defer context.AfterFunc(ctx, w.close)()
		// Whoever replaces the socket answers in the server's place.
		call.Protected = append(slices.Clip(call.Protected), c.Socket)
		payload := call.Payload
		call.Payload = nil
		reply, err = converse(w, message{Call: &call, raw: payload}, call.Files)
	}
	switch {
	case errors.Is(err, errTooLarge), errors.Is(err, gate.ErrTooLarge):
		return engine.Answer{}, err
	case err != nil:
		return engine.Failed(call.Kind, c.explain(err)), nil
	case reply.Error != "":
		return engine.Answer{}, errors.New(reply.Error)
	case reply.Answer == nil:
		return engine.Failed(call.Kind, c.explain(errProtocol)), nil
	}
	reply.Answer.Payload = reply.raw
	return *reply.Answer, nil
}

func (c Client) dial(ctx context.Context) (*wire, error) {
	w := &wire{patience: c.patience}
	if w.patience == 0 {
		w.patience = silence
	}
	address, err := addressOf(c.Socket)
	if err != nil {
		return nil, err
	}
	for end := w.deadline(); ; time.Sleep(5 * time.Millisecond) {
		// EAGAIN is a server whose queue is full for the moment.
		w.conn, err = net.DialUnix("unix", nil, address)
		if !errors.Is(err, syscall.EAGAIN) || time.Now().After(end) || ctx.Err() != nil {
			return w, err
		}
	}
}

// converse sends a call, tells the server what it asks about files, and returns its reply.
func converse(w *wire, next message, files shell.Files) (message, error) {
	err := w.send(next)
	for err == nil {
		var m message
		switch m, err = w.receive(); {
		case m.Answer != nil || m.Error != "" || m.Open:
			return m, err
		case m.Look == nil && m.List == nil:
		case files == nil:
			err = errProtocol
		case m.Look != nil:
			err = w.send(message{File: new(files.Look(*m.Look))})
		default:
			entries, failure := files.List(*m.List)
			err = w.send(message{Entries: entries, Error: textOf(failure)})
		}
	}
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		// A server that hangs up early may have said why.
		for m, failure := w.receive(); failure == nil; m, failure = w.receive() {
			if m.Answer != nil && m.Answer.Fault != "" {
				return message{Answer: new(engine.Failed(m.Answer.Kind, errors.New(m.Answer.Fault)))}, nil
			}
		}
	}
	return message{}, err
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// explain says why the server gave no answer, and what to do about it.
func (c Client) explain(err error) error {
	cause := err.Error()
	switch {
	case errors.Is(err, os.ErrNotExist):
		cause = "there is no such socket; is gate serve running?"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "nothing listens there; is gate serve running?"
	case errors.Is(err, os.ErrPermission):
		cause = "permission denied; this user must be in the group that gate serve --group names"
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, net.ErrClosed):
		cause = "it did not answer in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ECONNRESET):
		cause = "it hung up"
	}
	return fmt.Errorf("cannot reach the server at %s: %s", c.Socket, cause)
}
