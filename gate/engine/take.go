package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gate/gate"
	"gate/gate/store"
)

// status tells a waiting caller whether it is worth checking again.
func (e *Engine) status(call Call) Answer {
	r, err := e.request(call.ID)
	return Answer{ID: call.ID, Waiting: err == nil && r.Status.State == Pending}
}

// mine reports whether a request could be the caller's own.
func (r *Request) mine(call Call) bool {
	same := func(caller, own string) bool { return caller == "" || gate.Normal(caller) == gate.Normal(own) }
	return same(call.Domain, r.Action.Domain) && same(call.Agent, r.Action.Agent) && r.Action.Kind != gate.KindPolicy
}

// approved is the action as the owner last saw it.
func (r *Request) approved() gate.Action {
	a := r.Action
	if r.Edit != nil {
		a.Payload = *r.Edit
	}
	return a
}

// take checks the approved version of a request, and hands over its payload.
func (e *Engine) take(call Call) (Answer, error) {
	r, err := e.current(call.ID)
	if err == nil && !r.mine(call) {
		err = fmt.Errorf("%w: %s", ErrNoRequest, r.ID)
	}
	if errors.Is(err, ErrNoRequest) {
		return Answer{Reason: err.Error(), Rows: []gate.Cite{}}, nil
	} else if err != nil {
		return Failed("", err), nil
	}
	refusal := Answer{Kind: r.Action.Kind, ID: r.ID, Rows: []gate.Cite{}}
	switch {
	case !slices.Equal(call.Command, r.Action.Command):
		refusal.Reason = "this was asked for gate run and its command; run that again"
		return refusal, nil
	case boundToDir(r.Action) && call.Dir != r.Action.Dir:
		refusal.Reason = "this was asked for in " + gate.Visible(r.Action.Dir) + "; take it from there"
		return refusal, nil
	}
	session := cmp.Or(call.Session, r.Action.Session)
	call.Action, call.Root = r.approved(), r.Root
	call.Session = session
	answer, err := e.decide(call, func(t *trial) error { return t.settleTaken(r.ID) })
	if answer.Verdict == gate.Auto {
		answer.Payload = call.Payload
	}
	return answer, err
}

// settleTaken is settle for request id alone. One that another caller has just
// taken is not asked again.
func (t *trial) settleTaken(id string) error {
	status, err := store.Get[Status](t.Store, statusKey(t.digest))
	if err != nil {
		return err
	}
	if state := status.at(t.now); state != Expired && state != Lapsed && status.ID == id {
		return t.settle()
	}
	t.answer.Verdict, t.answer.ID = max(t.answer.Verdict, gate.Ask), id
	t.answer.Reason = "the approval has been used, or has lapsed"
	return nil
}

// current reads a request once the state has caught up with the log.
func (e *Engine) current(id string) (r *Request, err error) {
	err = e.Store.Update(func(*store.Tx) error {
		r, err = e.request(id)
		return err
	})
	return r, err
}

func (e *Engine) ready(call Call) Answer {
	all, err := e.statuses()
	answer := Answer{Ready: []Ready{}}
	for _, s := range all {
		if state := s.at(e.Store.Now()); state != Approved {
			continue
		}
		if r, err := e.request(s.ID); err == nil && r.mine(call) && r.Action.Command == nil {
			answer.Ready = append(answer.Ready, Ready{s.ID, s.Kind, Summary(r.approved())})
		}
	}
	if err != nil {
		return Failed("", err)
	}
	return answer
}

// pollEvery is how often a waiting caller looks for the owner's answer.
const pollEvery = 100 * time.Millisecond

// Await checks a call and, while the answer is an ask that the owner has yet to
// answer, waits up to limit. It tells waiting, if set, of each request it waits on.
func Await(ctx context.Context, c Checker, call Call, limit time.Duration, waiting func(Answer)) (Answer, error) {
	deadline := time.Now().Add(limit)
	for {
		answer, err := c.Check(ctx, call)
		if err != nil || answer.Verdict != gate.Ask || !answer.Waiting || limit <= 0 {
			return answer, err
		}
		if waiting != nil {
			waiting(answer)
		}
		if !answered(ctx, c, answer.ID, deadline) {
			return answer, nil
		}
		call.Files = Here().Files // the files may have changed meanwhile
	}
}

func answered(ctx context.Context, c Checker, id string, deadline time.Time) bool {
	for time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(pollEvery, time.Until(deadline))):
		}
		// A server that is restarting has not answered for the owner.
		if status, err := c.Check(ctx, Call{Op: OpStatus, ID: id}); err == nil && status.Fault == "" && !status.Waiting {
			return true
		}
	}
	return false
}
