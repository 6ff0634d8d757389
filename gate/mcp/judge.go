package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

// release is a tool call that gate has let through.
type release struct {
	tool      string
	arguments jsontext.Value // as the client gave them
	edit      jsontext.Value // what the owner put in their place, if anything
}

// admit judges a tool call. It returns once the call is settled or has begun to
// wait for the owner, so calls keep their order and none holds up the rest.
func (r *relay) admit(ctx context.Context, m *message) {
	if as := r.repeated(ctx, m); as != nil {
		r.forward(m, as)
		return
	}
	ctx, cancel := context.WithCancelCause(ctx)
	settled := make(chan struct{})
	moveOn := sync.OnceFunc(func() { close(settled) })
	limit, w := r.Wait, &wait{m.id, cancel}
	if !r.waits.add(w) {
		limit = 0
	}
	r.judging.Go(func() {
		defer moveOn()
		defer r.waits.remove(w)
		as, refused := r.judge(ctx, m, limit, moveOn)
		switch {
		case errors.Is(context.Cause(ctx), errCancelled):
		case as != nil:
			r.forward(m, as)
		default:
			r.toClient(refusal(m.fields["id"], refused))
		}
	})
	<-settled
}

// question is the call to put to gate about a tool and its arguments.
func (r *relay) question(tool string, arguments jsontext.Value) engine.Call {
	call := r.Call
	call.Via, call.Files = engine.ViaMCP, engine.Here().Files
	call.Kind, call.Payload = Kind(r.Name, tool), gate.Bytes(arguments)
	return call
}

// judge returns what is let through, or else what to tell the model.
func (r *relay) judge(ctx context.Context, m *message, limit time.Duration, waiting func()) (as *release, refused string) {
	// A panic here would end a server that has other clients.
	defer func() {
		if cause := recover(); cause != nil {
			as, refused = nil, r.advice(engine.Failed("", fmt.Errorf("internal error: %v", cause)))
		}
	}()
	call := r.question(m.tool, m.arguments)
	call.ToolUse = members(m.params["_meta"]).text("claudecode/toolUseId")
	answer, err := engine.Await(ctx, r.Checker, call, limit, func(a engine.Answer) {
		r.warn(fmt.Sprintf("waiting up to %s for the owner to answer request %s", limit, a.ID))
		waiting()
	})
	as = &release{tool: m.tool, arguments: m.arguments}
	if err == nil && answer.Edited {
		call.Op, call.ID, call.Files = engine.OpTake, answer.ID, engine.Here().Files
		answer, err = r.Checker.Check(ctx, call)
		as.edit = gate.Canonical(answer.Payload)
		if answer.Verdict == gate.Auto && (as.edit.Kind() != '{' || !as.edit.IsValid()) {
			err = errors.New("the owner's version of the arguments is not a JSON object")
		}
	}
	switch {
	case err != nil:
		return nil, "gate: refused: " + gate.Brief(err.Error(), 500) + "\nThe tool did not run."
	case answer.Verdict != gate.Auto || answer.Fault != "":
		return nil, r.advice(answer)
	}
	return as, ""
}

// advice tells the model why a call did not run, and what to do next.
func (r *relay) advice(a engine.Answer) string {
	text := fmt.Sprintf("gate: %s: %s", max(a.Verdict, gate.Ask), a.Reason)
	if a.ID != "" {
		text += "; request " + a.ID
	}
	if a.Fault != "" {
		r.warn(a.Fault)
		text += "\n" + a.Fault
	}
	text += "\nThe tool did not run. "
	switch {
	case a.Verdict == gate.Never:
		return text + "Drop this, and do not try to do it another way."
	case a.Fault != "":
		return text + "Tell the owner that gate needs mending."
	case a.Verdict == gate.Hold:
		return text + "It is parked for the owner. Go on with other work, and do not try to do it another way."
	case a.Waiting:
		return text + "Tell the owner that it needs their yes (gate approve " + a.ID + "), and after that make exactly the same call again."
	}
	return text + "It needs the owner's yes, so try it again later."
}

func editNote(as *release) string {
	return "gate: the owner edited this call before approving it. The tool ran with these arguments, not yours: " + string(as.edit)
}

var errCancelled = errors.New("the client cancelled the call")

// maxWaits bounds the calls that are held in memory for the owner. Further asks are answered at once.
const maxWaits = 64

// waits are the calls that are being judged, which the client may still cancel.
type waits struct {
	mu   sync.Mutex
	open []*wait
}

type wait struct {
	id     string
	cancel context.CancelCauseFunc
}

// add reports whether there is room for the call to wait.
func (ws *waits) add(w *wait) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.open = append(ws.open, w)
	return len(ws.open) <= maxWaits
}

func (ws *waits) remove(w *wait) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w.cancel(nil)
	ws.open = slices.DeleteFunc(ws.open, func(other *wait) bool { return other == w })
}

func (ws *waits) cancel(id string) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.open {
		if w.id == id {
			w.cancel(errCancelled)
		}
	}
}
