package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"gate/gate"
	"gate/gate/store"
)

// Engine answers from one home. It is safe for many goroutines.
type Engine struct {
	Store  *store.Store
	Policy string // the policy's path

	parsed atomic.Pointer[version] // reused only when the file, read afresh, holds the same bytes
}

// New returns the engine for a home, with its policy.md unless policy names
// another file. Both paths are absolute.
func New(home, policy string) *Engine {
	if policy == "" {
		policy = home + "/policy.md"
	}
	return &Engine{Store: store.Open(home), Policy: policy}
}

// Check answers an agent.
func (e *Engine) Check(_ context.Context, call Call) (Answer, error) {
	switch call.Op {
	case OpCheck:
		return e.decide(call, (*trial).settle)
	case OpExplain:
		return e.explain(call)
	case OpStatus:
		return e.status(call), nil
	case OpTake:
		return e.take(call)
	case OpList:
		return e.ready(call), nil
	case OpPropose:
		return e.proposeFor(call)
	case OpPolicy:
		v := e.load(e.Policy)
		return Answer{Policy: v.Name, Payload: v.text, Fault: v.fault()}, nil
	case OpStart:
		return e.start(call), nil
	case OpRan:
		return e.ran(call)
	}
	return Answer{}, fmt.Errorf("unknown operation %q", gate.Brief(string(call.Op), 40))
}

// Failed is the answer when gate cannot do its work.
func Failed(kind string, cause error) Answer {
	return Answer{Kind: kind, Reason: "gate cannot work, so nothing is auto", Rows: []gate.Cite{}, Fault: gate.Visible(cause.Error())}
}

// Announce logs that a server is up.
func (e *Engine) Announce(where string) error {
	v := e.load(e.Policy)
	return e.Store.Update(func(tx *store.Tx) error {
		if _, err := e.standingOf(tx, v); err != nil {
			return err
		}
		return tx.Commit(store.Record{Event: store.Serve, Reason: where, Policy: v.digest})
	})
}
