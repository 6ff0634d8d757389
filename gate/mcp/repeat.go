package mcp

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

// From revision 2026-07-28, a server that needs more input ends a call with
// this result type, and the client makes the call again. That is still one
// action, and needs no second yes.
const inputRequired = "input_required"

const (
	repeatFor  = time.Hour // a person may be filling in a form
	maxRepeats = 64
)

// repeat is leave for one call to be made once more.
type repeat struct {
	*release
	state string    // the requestState that the server gave
	tier  gate.Tier // the table's verdict at that time
	until time.Time
}

type repeats struct {
	mu   sync.Mutex
	open []repeat
}

// expectRepeat notes that the server has asked for a call to be made again.
func (r *relay) expectRepeat(ctx context.Context, as *release, result object) {
	next := repeat{as, result.text("requestState"), r.tableSays(ctx, as.tool, as.sent()), time.Now().Add(repeatFor)}
	r.repeats.mu.Lock()
	defer r.repeats.mu.Unlock()
	r.repeats.open = append(r.repeats.open, next)
	r.repeats.open = slices.Delete(r.repeats.open, 0, max(len(r.repeats.open)-maxRepeats, 0))
}

// repeated spends the leave for a call, if it has any and neither its responses nor a new table make it stricter.
func (r *relay) repeated(ctx context.Context, m *message) *release {
	leave, ok := r.repeats.take(m)
	if !ok || time.Now().After(leave.until) {
		return nil
	}
	if now := r.tableSays(ctx, m.tool, m.payload(leave.sent())); now == gate.Never || now > leave.tier {
		return nil
	}
	return leave.release
}

func (rs *repeats) take(m *message) (repeat, bool) {
	state := m.params.text("requestState")
	if stated := m.params.has("requestState"); stated && m.params["requestState"].Kind() != '"' || !stated && !m.params.has(keyResponses) {
		return repeat{}, false
	}
	arguments := gate.Canonical(m.arguments)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for i, leave := range rs.open {
		if leave.tool == m.tool && leave.state == state && bytes.Equal(gate.Canonical(leave.arguments), arguments) {
			rs.open = slices.Delete(rs.open, i, i+1)
			return leave, true
		}
	}
	return repeat{}, false
}

// tableSays is the table's verdict on a call, which spends and counts nothing. Any fault is never.
func (r *relay) tableSays(ctx context.Context, tool string, payload jsontext.Value) gate.Tier {
	call := r.question(tool, payload)
	call.Op, call.Unattended = engine.OpExplain, false
	answer, err := r.Check(ctx, call)
	if err != nil || answer.Fault != "" {
		return gate.Never
	}
	return answer.Verdict
}
