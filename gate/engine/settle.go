package engine

import (
	"fmt"
	"slices"

	"gate/gate"
	"gate/gate/store"
)

// settle turns the table's verdict into the answer, by what the owner has
// already said about this very action.
func (t *trial) settle() error {
	status, err := store.Get[Status](t.Store, statusKey(t.digest))
	if err != nil {
		return err
	}
	l := &ledger{tx: t.tx}
	passed := t.usePass(l)
	switch state, verdict := status.at(t.now), t.decision.Verdict; {
	case verdict == gate.Never:
	case state == Rejected:
		t.answer.Verdict, t.answer.ID, t.answer.Reason = gate.Never, status.ID, rejection(status)
	case t.policy.Broken():
	case passed != nil:
		t.answer.Reason = "the hook let this call through"
		t.release(l, status, passed.Meters)
	case state == Edited:
		t.answer.Verdict, t.answer.ID, t.answer.Edited = max(verdict, gate.Ask), status.ID, true
		t.answer.Reason = "the owner edited this; get the approved version with gate take " + status.ID
		if t.call.Via == ViaHook {
			// A hooked agent must make the call itself, so it is shown the version without spending it.
			r, err := t.request(status.ID)
			if l.keep(err); r != nil {
				t.answer.Payload = r.approved().Payload
			}
		}
	case state == Approved && verdict <= status.Tier:
		t.answer.ID, t.answer.Reason = status.ID, fmt.Sprintf("the owner approved this, once (the table says %s: %s)", verdict, t.answer.Reason)
		t.record.By = status.By.Who + " through " + status.By.Via
		t.release(l, status, nil)
	case verdict == gate.Auto:
		t.release(l, status, nil)
	default:
		t.enqueue(l, status)
	}
	return l.done()
}

func rejection(s *Status) string {
	if s.Reason == "" {
		return "the owner rejected this"
	}
	return "the owner rejected this: " + gate.Brief(s.Reason, 500)
}

// release lets the action go, and records all that follows from that. The
// meters in counted have been charged for it already.
func (t *trial) release(l *ledger, status *Status, counted []string) {
	t.answer.Verdict = gate.Auto
	l.close(t.digest, status, "has been used")
	var charged []string
	for _, charge := range t.decision.Charges {
		if m := t.meters[charge.Meter]; !slices.Contains(counted, charge.Meter) {
			m.add(t.now, charge.Amount)
			l.keep(store.Put(t.tx, "meters/"+charge.Meter, m))
			charged = append(charged, charge.Meter)
		}
	}
	if s := t.facts.Session; s != nil {
		s.Tainted = s.Tainted || t.decision.Taints
		if domain := gate.Normal(t.call.Domain); domain != "" && !slices.Contains(s.Domains, domain) {
			s.Domains = append(s.Domains, domain)
		}
	}
	if t.call.Op == OpCheck && (charged != nil || t.decision.Verdict > gate.Auto) {
		t.leavePass(l, pass{Meters: charged})
	}
}

// enqueue puts the action to the owner, unless it is waiting already.
func (t *trial) enqueue(l *ledger, status *Status) {
	verdict, changed := t.decision.Verdict, false
	if status.at(t.now) != Pending {
		if l.full(size(t.call.Action)) {
			t.answer.Reason += fmt.Sprintf("; not queued, as the owner already has all that gate keeps waiting (%d requests or %d GiB)",
				MaxPending, maxPendingBytes>>30)
			t.hand(l, nil)
			return
		}
		l.close(t.digest, status, "has been asked again")
		status, changed, t.record.Card = l.open(t.newRequest(l), verdict), true, verdict == gate.Ask
	} else if verdict != status.Tier {
		// A hold that has become an ask has had no card yet.
		status.Tier, changed, t.record.Card = verdict, true, verdict == gate.Ask
	}
	if t.hand(l, status) || changed {
		l.put(t.digest, status)
	}
	t.answer.ID, t.answer.Waiting = status.ID, true
}

func (t *trial) newRequest(l *ledger) *Request {
	id, err := t.newID()
	l.keep(err)
	r := &Request{ID: id, Digest: t.digest, Action: t.call.Action, Why: t.decision.Reasons(), Root: t.root, Home: t.call.Home, Policy: t.otherPolicy()}
	r.Met, r.Earns = t.match.Earning(t.facts)
	return r
}

// otherPolicy is the policy's path, unless it is the home's own, which moves with the home.
func (e *Engine) otherPolicy() string {
	if e.standingKey(e.Policy) == "policy" {
		return ""
	}
	return e.Policy
}
