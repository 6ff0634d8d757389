package engine

import (
	"cmp"
	"errors"
	"math/big"
	"slices"
	"time"

	"gate/gate"
	"gate/gate/store"
)

// trial is one action on its way to an answer.
type trial struct {
	*Engine
	call   Call
	policy *version
	root   string
	match  *gate.Match
	digest string

	// These are set under the lock.
	tx       *store.Tx
	now      time.Time
	facts    gate.Facts
	meters   map[string]*meter
	decision gate.Decision
	answer   Answer
	record   store.Record
}

// prepare does all that needs the caller's files, and so takes no lock.
func (e *Engine) prepare(call Call, policy *version, root string) (*trial, error) {
	t := &trial{Engine: e, call: call, policy: policy, root: cmp.Or(root, call.Root, call.Dir), now: e.Store.Now()}
	subject, err := gate.Split(call.Action, gate.Place{
		Root: t.root, Home: call.Home, Files: call.Files,
		GateHome: e.Store.Home, Policy: policy.path, Protected: call.Protected,
	})
	if err != nil {
		return nil, err
	}
	t.match, t.digest = policy.Match(subject), digest(call.Action)
	return t, nil
}

func sessionKey(id string) string { return "sessions/" + gate.Digest([]byte(id))[:32] }

func (e *Engine) session(id string) (*gate.Session, error) {
	if id == "" {
		return nil, nil
	}
	return store.Get[gate.Session](e.Store, sessionKey(id))
}

// rootOf is where a session started, if that can be read without the lock.
func (e *Engine) rootOf(id string) string {
	if s, _ := e.session(id); s != nil {
		return s.Root
	}
	return ""
}

var errOtherRoot = errors.New("the session's directory changed while it was read")

// decide takes an action through the table and then, under the lock, through
// settle, and logs what came of it.
func (e *Engine) decide(call Call, settle func(*trial) error) (Answer, error) {
	policy, root := e.load(e.Policy), e.rootOf(call.Session)
	for again := false; ; again = true {
		t, err := e.prepare(call, policy, root)
		if err != nil {
			return Answer{}, err
		}
		t.record = store.Record{Event: store.Decision, Via: call.Via, Policy: policy.digest, Root: t.root, Home: call.Home}
		t.record.Action, t.record.Abridged = abridge(call.Action)
		err = e.Store.Update(func(tx *store.Tx) error { return t.run(tx, settle) })
		if errors.Is(err, errOtherRoot) && !again {
			root = t.facts.Session.Root
		} else if err != nil {
			return t.failed(err), nil
		} else {
			return t.answer, nil
		}
	}
}

func (t *trial) run(tx *store.Tx, settle func(*trial) error) error {
	standing, err := t.standingOf(tx, t.policy)
	if err != nil {
		return err
	}
	t.tx = tx
	before, err := t.recall(standing)
	if err != nil {
		return err
	}
	if before != nil && before.Root != t.root {
		return errOtherRoot
	}
	t.record.Tainted = before != nil && before.Tainted
	t.consult()
	if err := settle(t); err != nil {
		return err
	}
	if s := t.facts.Session; s != nil && (before == nil || s.Tainted != before.Tainted || len(s.Domains) != len(before.Domains)) {
		if err := store.Put(tx, sessionKey(t.call.Session), s); err != nil {
			return err
		}
	}
	t.holdIfUnattended()
	r := &t.record
	r.Verdict, r.Table, r.Unmatched = t.answer.Verdict.String(), t.decision.Verdict.String(), t.decision.Unmatched()
	r.Reason, r.Rows, r.ID = t.answer.Reason, t.answer.Rows, t.answer.ID
	return tx.Commit(*r)
}

// holdIfUnattended parks an ask that no one is there to answer. A fault stays loud.
func (t *trial) holdIfUnattended() {
	if t.answer.Verdict == gate.Ask && t.call.Unattended && t.answer.Fault == "" {
		t.answer.Verdict = gate.Hold
		t.answer.Reason += "; held, as no one is there to ask"
	}
}

// recall gathers the facts. It returns the session as it is on record.
func (t *trial) recall(standing *standing) (*gate.Session, error) {
	t.facts = gate.Facts{Now: t.now, Granted: standing.granted()}
	before, err := t.session(t.call.Session)
	if before != nil {
		t.facts.Session = &gate.Session{Root: before.Root, Tainted: before.Tainted, Domains: slices.Clone(before.Domains)}
	} else if t.call.Session != "" {
		t.facts.Session = &gate.Session{Root: t.root}
	}
	for _, row := range t.match.Meters() {
		if t.meters == nil {
			t.meters, t.facts.Used = map[string]*meter{}, map[string]*big.Rat{}
		}
		m, readErr := readMeter(t.Store, row.Meter(), t.now.Add(-row.Limit.Window))
		t.meters[row.Meter()], t.facts.Used[row.Meter()], err = m, m.total(), errors.Join(err, readErr)
	}
	return before, err
}

// consult asks the table, and makes its verdict the answer so far.
func (t *trial) consult() {
	t.decision = gate.Decide(t.match, t.facts)
	t.answer = Answer{
		Verdict: t.decision.Verdict, Kind: t.call.Kind, Reason: t.decision.Reason(),
		Rows: t.decision.Rows(), Fault: t.policy.fault(),
	}
}

// failed is the answer when gate's memory cannot be used. The table's hold and never still stand.
func (t *trial) failed(cause error) Answer {
	t.facts = gate.Facts{Now: t.now}
	t.consult()
	failure := Failed(t.call.Kind, cause)
	if t.answer.Verdict <= gate.Ask {
		t.answer.Verdict, t.answer.Reason = gate.Ask, failure.Reason
	}
	if t.answer.Fault != "" {
		t.answer.Fault += "\n"
	}
	t.answer.Fault += "cannot keep the log: " + failure.Fault
	return t.answer
}

// explain decides without the lock, and changes nothing.
func (e *Engine) explain(call Call) (Answer, error) {
	t, err := e.prepare(call, e.load(e.Policy), e.rootOf(call.Session))
	if err != nil {
		return Answer{}, err
	}
	s, err := store.Get[standing](e.Store, e.standingKey(e.Policy))
	if err == nil {
		_, err = t.recall(cmp.Or(s, new(standing)))
	}
	if err != nil {
		return t.failed(err), nil
	}
	t.consult()
	t.answer.Parts = t.match.Trace(t.decision, t.facts)
	t.holdIfUnattended()
	return t.answer, nil
}

// start records where a session begins, and which policy it meets.
func (e *Engine) start(call Call) Answer {
	v := e.load(e.Policy)
	root := cmp.Or(call.Root, call.Dir)
	err := e.Store.Update(func(tx *store.Tx) error {
		_, err := e.standingOf(tx, v)
		if err != nil {
			return err
		}
		s, err := e.session(call.Session)
		if s == nil && err == nil && call.Session != "" {
			err = store.Put(tx, sessionKey(call.Session), gate.Session{Root: root})
		}
		if err != nil {
			return err
		}
		action := gate.Action{Domain: call.Domain, Agent: call.Agent, Session: call.Session}
		return tx.Commit(store.Record{Event: store.Session, Action: action, Root: root, Policy: v.digest, Via: call.Via})
	})
	if err != nil {
		return Failed("", err)
	}
	return Answer{Policy: v.Name, Reason: "policy " + v.digest[:min(len(v.digest), 12)], Fault: v.fault()}
}
