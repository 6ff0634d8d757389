package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gate/gate"
	"gate/gate/store"
)

// Owner is what only the owner may do. The terminal and the chat are given one; an agent never is.
type Owner interface {
	// Requests lists what is pending, approved, or lapsed unused, oldest first.
	Requests() ([]Status, error)
	// Request reads one open request, for its card.
	Request(id string) (*Request, error)
	// Approve says yes once. It returns what else the owner should hear, if anything.
	Approve(id string, by By) (notice string, err error)
	// Reject says no, or takes back a yes that has not been used.
	Reject(id, reason string, by By) error
	// Edit approves another payload in place of the agent's.
	Edit(id string, payload []byte, by By) error
	// Earned lists the Earn rows that a kind or a row's id names, or all for "".
	Earned(name string) ([]Earned, error)
	// Grant lets the row with an id, or the only Earn row for a kind, run alone.
	Grant(name string, by By) (Earned, error)
	// Revoke takes back the grants of the rows that a kind or an id names.
	Revoke(name string, by By) ([]Earned, error)
	// Propose queues a new policy, to be approved like any request.
	Propose(text []byte, by By) (*Request, error)
	// PolicyText returns the policy, and what is wrong with it.
	PolicyText() (text []byte, fault string)
	// News visits what the owner should hear of, from an offset in the log on.
	// It returns the offset to go on from: that of an item whose visit failed.
	News(from int64, visit func(News) error) (int64, error)
}

var _ Owner = (*Engine)(nil)

// News is a request that asks and is still pending, or else a notice.
type News struct {
	Request *Request
	Notice  string
}

// News visits what the owner should hear of.
func (e *Engine) News(from int64, visit func(News) error) (int64, error) {
	return e.Store.Lines(from, nil, func(line []byte) error {
		if !bytes.Contains(line, []byte(`"card":true`)) && !bytes.Contains(line, []byte(`"notice":`)) {
			return nil
		}
		record, err := store.Decode(line)
		if err == nil && record.Notice != "" {
			return visit(News{Notice: record.Notice})
		} else if err != nil || !record.Card {
			return nil // gate log --verify reports a line that cannot be read
		}
		r, err := e.Request(record.ID)
		if err == nil && r.Status.State == Pending {
			return visit(News{Request: r})
		} else if errors.Is(err, ErrNoRequest) {
			return nil
		}
		return err
	})
}

// PolicyText returns the policy, and what is wrong with it.
func (e *Engine) PolicyText() ([]byte, string) {
	v := e.load(e.Policy)
	return v.text, v.fault()
}

// keyed is a status, with the digest that it is kept under.
type keyed struct {
	*Status
	digest string
}

// statuses reads them all, oldest first. It holds the lock only to bring the state up to date.
func (e *Engine) statuses() (all []keyed, err error) {
	var keys []string
	if err = e.Store.Update(func(*store.Tx) error { return nil }); err == nil {
		keys, err = e.Store.Keys("status")
	}
	for _, key := range keys {
		s, err := store.Get[Status](e.Store, key)
		if err != nil {
			return nil, err
		} else if s != nil {
			all = append(all, keyed{s, strings.TrimPrefix(key, "status/")})
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return a.Asked.Compare(b.Asked) })
	return all, err
}

// Requests lists what is open, and clears away what has expired.
func (e *Engine) Requests() ([]Status, error) {
	all, err := e.statuses()
	open, expired := []Status{}, []keyed{}
	for _, s := range all {
		switch state := s.at(e.Store.Now()); {
		case state == Expired:
			expired = append(expired, s)
		case state != Rejected && (s.State != Approved || s.Twin == ""):
			s.State = state
			open = append(open, *s.Status)
		}
	}
	// Each batch is one record, and short enough not to keep checks waiting.
	for batch := range slices.Chunk(expired, 100) {
		err = errors.Join(err, e.Store.Update(func(tx *store.Tx) error { return e.expire(tx, batch) }))
	}
	return open, err
}

func (e *Engine) expire(tx *store.Tx, batch []keyed) error {
	l := &ledger{tx: tx}
	for _, old := range batch {
		s, err := store.Get[Status](e.Store, statusKey(old.digest))
		if l.keep(err); s.at(tx.Now()) == Expired {
			l.close(old.digest, s, "has expired")
		}
	}
	if err := l.done(); err != nil {
		return err
	}
	return tx.Commit(store.Record{Event: store.Expire, Reason: fmt.Sprintf("%d old requests", len(batch))})
}

// Request reads one open request, with what a yes to it would lift today.
func (e *Engine) Request(id string) (*Request, error) {
	r, err := e.current(id)
	if err != nil {
		return nil, err
	} else if r.Action.Kind == gate.KindPolicy {
		return r, e.addDiff(r)
	}
	if now, _ := e.tableNow(r, r.approved()); now.Verdict > r.Status.Tier {
		r.Why = append(r.Why, fmt.Sprintf("the table now says %s: %s", now.Verdict, now.Reason))
	}
	return r, nil
}

func (e *Engine) policyOf(r *Request) *version {
	return e.load(cmp.Or(r.Policy, e.Store.Home+"/policy.md"))
}
