package engine

import (
	"errors"
	"fmt"
	"slices"

	"gate/gate"
	"gate/gate/store"
)

// reply is an owner's answer to a request, under the lock.
type reply struct {
	*ledger
	request  *Request
	policy   *version
	standing *standing
	record   store.Record
	after    func() error // runs once the answer is logged
}

// answer applies act to a request that is in one of some states, and logs it.
func (e *Engine) answer(r *Request, event store.Event, by By, states []State, act func(*reply) error) (notice string, err error) {
	policy := e.policyOf(r)
	if event != store.Approve {
		r.Met = append(r.Met, e.meets(r, policy)...)
	}
	err = e.Store.Update(func(tx *store.Tx) error {
		p := &reply{ledger: &ledger{tx: tx}, policy: policy}
		var err error
		if p.standing, err = e.standingOf(tx, policy); err != nil {
			return err
		}
		if p.request, err = e.request(r.ID); err != nil {
			return err
		}
		p.request.Met = r.Met
		if state := p.request.Status.State; !slices.Contains(states, state) {
			return fmt.Errorf("request %s is %s already", r.ID, state)
		}
		p.record = store.Record{Event: event, ID: r.ID, By: by.Who, Via: by.Via, Policy: policy.digest}
		p.record.Action, p.record.Abridged = abridge(r.Action)
		s := &p.request.Status
		p.count(s, -1)
		s.By, s.Until = by, tx.Now().UTC().Add(answeredFor)
		if err := act(p); err != nil {
			return err
		}
		if len(r.Met) > 0 {
			p.keep(store.Put(tx, e.standingKey(policy.path), p.standing))
		}
		if err := p.done(); err != nil {
			return err
		}
		notice = p.record.Notice
		if err := tx.Commit(p.record); err != nil || p.after == nil {
			return err
		}
		return p.after()
	})
	return notice, err
}

// call puts an action where the request was made.
func (r *Request) call(a gate.Action) Call {
	place := Here()
	place.Root, place.Home = r.Root, r.Home
	return Call{Action: a, Place: place}
}

// tableNow is the table's verdict on an action as the owner answers it, and the reason.
func (e *Engine) tableNow(r *Request, a gate.Action) (Answer, error) {
	there := &Engine{Store: e.Store, Policy: e.policyOf(r).path}
	answer, err := there.explain(r.call(a))
	if err == nil && answer.Verdict == gate.Never {
		err = fmt.Errorf("the table says never: %s", answer.Reason)
	}
	return answer, err
}

// Approve says yes once.
func (e *Engine) Approve(id string, by By) (string, error) {
	r, err := e.current(id)
	if err != nil {
		return "", err
	} else if r.Action.Kind == gate.KindPolicy {
		return "", e.adopt(r, by)
	}
	now, err := e.tableNow(r, r.approved())
	if err != nil {
		return "", err
	}
	return e.answer(r, store.Approve, by, []State{Pending, Lapsed}, func(p *reply) error {
		s := &p.request.Status
		if s.State == Pending {
			p.earn()
		}
		s.Tier = max(s.Tier, now.Verdict)
		p.allow()
		return nil
	})
}

// allow records a yes: to the request, or to the owner's version of it.
func (p *reply) allow() {
	r, s := p.request, &p.request.Status
	if s.State = Approved; s.Twin != "" {
		twin := *s
		s.State, twin.Twin = Edited, r.Digest
		p.put(s.Twin, &twin)
	}
	p.put(r.Digest, s)
}

// Reject says no, or takes back a yes.
func (e *Engine) Reject(id, reason string, by By) error {
	r, err := e.current(id)
	if err != nil {
		return err
	}
	_, err = e.answer(r, store.Reject, by, []State{Pending, Approved, Edited, Lapsed}, func(p *reply) error {
		s := &p.request.Status
		if s.Twin != "" {
			p.tx.Remove(statusKey(s.Twin))
			p.request.Edit = nil
			p.keep(store.Put(p.tx, requestKey(r.ID), p.request))
		}
		s.State, s.Reason, s.Twin, p.record.Reason = Rejected, reason, "", gate.Brief(reason, 500)
		p.put(r.Digest, s)
		p.reset()
		return nil
	})
	return err
}

// Editable says why a request cannot be edited, if it cannot.
func (r *Request) Editable() error {
	if r.Action.Kind == gate.KindPolicy || len(r.Action.Also) > 0 {
		return errors.New("a proposed policy, or a change to several files, can only be approved or rejected")
	} else if r.Status.State != Pending {
		return fmt.Errorf("request %s is %s already", r.ID, r.Status.State)
	}
	return nil
}

// Accepts says why a payload cannot stand in for the request's own, if it cannot.
func (r *Request) Accepts(payload []byte) error {
	if gate.IsJSON(r.Action.Payload) && !gate.IsJSON(payload) {
		return errors.New("the edited payload is not valid JSON")
	}
	return nil
}

// Edit approves another payload in place of the agent's. With no change, it is Approve.
func (e *Engine) Edit(id string, payload []byte, by By) error {
	r, err := e.current(id)
	if err != nil {
		return err
	} else if err := r.Editable(); err != nil {
		return err
	}
	r.Edit = new(gate.Bytes(payload))
	edited := digest(r.approved())
	if edited == r.Digest {
		_, err := e.Approve(id, by)
		return err
	}
	if err := r.Accepts(payload); err != nil {
		return err
	}
	now, err := e.tableNow(r, r.approved())
	if err != nil {
		return err
	}
	_, err = e.answer(r, store.Edit, by, []State{Pending}, func(p *reply) error {
		other, err := store.Get[Status](e.Store, statusKey(edited))
		p.close(edited, other, "has been replaced by an edit of "+r.ID)
		p.request.Edit = r.Edit
		p.keep(store.Put(p.tx, requestKey(r.ID), p.request))
		s := &p.request.Status
		s.Twin, s.Tier, s.Summary = edited, max(s.Tier, now.Verdict), Summary(r.approved())
		p.allow()
		p.reset()
		return err
	})
	return err
}
