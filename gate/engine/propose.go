package engine

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"gate/gate"
	"gate/gate/store"
	"gate/table"
)

var errUnchanged = errors.New("that is the policy already")

// proposeFor queues an agent's proposal, and answers as a check would.
func (e *Engine) proposeFor(call Call) (Answer, error) {
	if err := e.vet(call.Payload, call.Place); err != nil {
		return Answer{}, err
	}
	answer := Answer{Kind: gate.KindPolicy, Rows: []gate.Cite{}}
	v := e.load(e.Policy)
	if answer.Fault = v.fault(); v.Broken() {
		answer.Reason = "the policy is broken, so nothing is queued"
		return answer, nil
	}
	action := gate.Action{Payload: call.Payload, Domain: call.Domain, Agent: call.Agent, Session: call.Session}
	status, err := e.queuePolicy(v, action, store.Record{Via: "propose", Card: true})
	switch {
	case errors.Is(err, errUnchanged):
		answer.Verdict, answer.Reason = gate.Auto, err.Error()
	case err != nil:
		return Failed(gate.KindPolicy, err), nil
	case status.State == Rejected:
		answer.Verdict, answer.ID, answer.Reason = gate.Never, status.ID, rejection(status)
	default:
		answer.ID, answer.Waiting, answer.Reason = status.ID, true, "only the owner changes the policy"
	}
	return answer, nil
}

// Propose queues the owner's own new policy, which may mend a broken one.
func (e *Engine) Propose(text []byte, by By) (*Request, error) {
	if err := e.vet(text, Here()); err != nil {
		return nil, err
	}
	status, err := e.queuePolicy(e.load(e.Policy), gate.Action{Payload: text}, store.Record{By: by.Who, Via: by.Via})
	if err != nil {
		return nil, err
	}
	return e.Request(status.ID)
}

// vet refuses a policy that gate lint would fail.
func (e *Engine) vet(text []byte, at Place) error {
	p := gate.Parse("the new policy", text)
	if !p.Broken() {
		p.Problems = e.FailedExamples(p, at, e.Store.Now())
	}
	if p.Broken() {
		return errors.New((&version{Policy: p}).fault())
	}
	return nil
}

// FailedExamples runs a policy's examples in an empty project under the home,
// so that they give the same result wherever lint is run.
func (e *Engine) FailedExamples(p *gate.Policy, at Place, now time.Time) []gate.Problem {
	home := cmp.Or(at.Home, "/home/owner")
	return p.Failed(gate.Place{Root: home + "/example-project", Home: home, Files: at.Files, GateHome: e.Store.Home, Policy: e.Policy}, now)
}

func (e *Engine) queuePolicy(v *version, action gate.Action, record store.Record) (status *Status, err error) {
	if gate.Digest(action.Payload) == v.digest {
		return nil, errUnchanged
	}
	action.Kind = gate.KindPolicy
	r := &Request{
		Digest: gate.Digest(fmt.Appendf(nil, "%q %s %s", v.path, v.digest, digest(action))),
		Action: action, Base: v.digest, Policy: e.otherPolicy(), Why: []string{"a new policy is proposed; this is what it changes"},
	}
	err = e.Store.Update(func(tx *store.Tx) (err error) {
		if _, err = e.standingOf(tx, v); err != nil {
			return err
		}
		if status, err = store.Get[Status](e.Store, statusKey(r.Digest)); err != nil {
			return err
		}
		// The owner may change their own mind; an agent may not change it for them.
		if state := status.at(tx.Now()); state == Pending || state == Rejected && record.By == "" {
			return nil
		}
		l := &ledger{tx: tx}
		if l.full(size(action)) && record.By == "" {
			return errors.New("the owner already has all the requests that gate keeps waiting")
		}
		l.close(r.Digest, status, "has been asked again")
		r.ID, err = e.newID()
		status = l.open(r, gate.Ask)
		l.put(r.Digest, status)
		if err := errors.Join(err, l.done()); err != nil {
			return err
		}
		record.Event, record.Verdict, record.ID, record.Policy, record.Reason = store.Decision, gate.Ask.String(), r.ID, v.digest, r.Why[0]
		record.Action, record.Abridged = abridge(action)
		return tx.Commit(record)
	})
	return status, err
}

func (e *Engine) addDiff(r *Request) (err error) {
	var old []byte
	if r.Base != "" {
		old, err = store.ReadFile(e.Store.VersionPath(r.Base))
	}
	r.Diff = string(diff.Diff("now", table.Decode(old), "proposed", table.Decode(r.Action.Payload)))
	return err
}

// adopt writes an approved policy, if the file is still what the card compared it with.
func (e *Engine) adopt(r *Request, by By) error {
	path := e.policyOf(r).path
	// The policy may be a link into a synced folder, and must stay one.
	draft, err := store.NewDraft(Here().Files.Look(path).Real, r.Action.Payload)
	if err != nil {
		return fmt.Errorf("cannot write the policy: %w", err)
	}
	defer draft.Discard()
	_, err = e.answer(r, store.Approve, by, []State{Pending}, func(p *reply) error {
		if e.load(path).digest != r.Base {
			return errors.New("the policy has changed since this was proposed; reject it, and have it proposed again")
		}
		p.request.Status.State = Approved
		p.close(r.Digest, &p.request.Status, "has been applied")
		p.after = func() error {
			if err := draft.Commit(); err != nil {
				return err
			}
			_, err := e.standingOf(p.tx, e.load(path))
			return err
		}
		return nil
	})
	return err
}
