package mcp

import (
	"context"
	"errors"
	"slices"
	"sync"
)

var errCancelled = errors.New("the client cancelled the call")

// maxWaits bounds the calls that are held in memory for the owner. Further asks are answered at once.
const maxWaits = 64

// waits are the calls that wait for the owner, which the client may still cancel.
type waits struct {
	sync.WaitGroup
	mu   sync.Mutex
	open []*wait
}

type wait struct {
	id     string
	cancel context.CancelCauseFunc
}

// begin runs a call's wait in the background, and reports whether there was room to.
func (ws *waits) begin(ctx context.Context, id string, run func(context.Context)) bool {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.open) >= maxWaits {
		return false
	}
	ctx, cancel := context.WithCancelCause(ctx)
	w := &wait{id, cancel}
	ws.open = append(ws.open, w)
	ws.Go(func() {
		defer ws.end(w)
		run(ctx)
	})
	return true
}

func (ws *waits) end(w *wait) {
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
