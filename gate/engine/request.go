package engine

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"gate/gate"
	"gate/gate/store"
)

// How long a request lasts in each state.
const (
	pendingFor  = 7 * 24 * time.Hour
	answeredFor = 24 * time.Hour
	lapsedFor   = 7 * 24 * time.Hour // an approval that was not used is still shown
)

// The most that may wait for the owner at once.
const (
	MaxPending      = 20_000
	maxPendingBytes = 1 << 30
)

// State is where a request stands.
type State string

// The states of a request.
const (
	Pending  State = "pending"
	Approved State = "approved"
	Edited   State = "edited" // another version of it is approved
	Rejected State = "rejected"
	Lapsed   State = "lapsed" // approved, but not used in time
	Expired  State = "expired"
)

// Request is an action that was put to the owner.
type Request struct {
	ID     string      `json:"id"`
	Closed string      `json:"closed,omitzero"` // how it ended; all else is then gone
	Digest string      `json:"digest,omitzero"`
	Action gate.Action `json:"action,omitzero"`
	Edit   *gate.Bytes `json:"edit,omitzero"` // the owner's version of the payload
	Why    []string    `json:"why,omitzero"`
	Root   string      `json:"root,omitzero"`
	Home   string      `json:"home,omitzero"`
	Policy string      `json:"policy,omitzero"` // the file that was asked, if not the home's own
	Base   string      `json:"base,omitzero"`   // of a proposal: the digest that it would replace
	Met    []string    `json:"met,omitzero"`    // the Earn rows that a no resets
	Earns  []string    `json:"earns,omitzero"`  // those that a yes counts for

	Status Status `json:"-"`
	Diff   string `json:"-"` // of a proposal
}

// Status is the part of a request that changes. It is kept by the action's
// digest, so that a check reads one small file however many are waiting.
type Status struct {
	ID      string    `json:"id"`
	State   State     `json:"state"`
	Tier    gate.Tier `json:"tier"` // the strictest verdict that a yes lifts
	Kind    string    `json:"kind"`
	Summary string    `json:"summary"`
	Size    int64     `json:"size"`
	Asked   time.Time `json:"asked"`
	Until   time.Time `json:"until"`
	By      By        `json:"by,omitzero"`
	Reason  string    `json:"reason,omitzero"` // the owner's, for a no
	Twin    string    `json:"twin,omitzero"`   // the digest of the other version of an edited action
	Handed  string    `json:"handed,omitzero"` // the key by which a runtime's own prompt finds it
}

// By is who acted as the owner, and through what.
type By struct {
	Who string `json:"who"`
	Via string `json:"via"`
}

// at returns the state once time has had its effect.
func (s *Status) at(now time.Time) State {
	switch {
	case s == nil:
		return Expired
	case now.Before(s.Until):
		return s.State
	case (s.State == Approved || s.State == Edited) && now.Before(s.Until.Add(lapsedFor)):
		return Lapsed
	}
	return Expired
}

func statusKey(digest string) string { return "status/" + digest }

func requestKey(id string) string { return "requests/" + id }

// idLetters leaves out those that look alike, and vowels, which would spell words.
const idLetters = "23456789bcdfghjkmnpqrstvwxz"

const idSize = 6

// IsID reports whether text has the form of a request's id, in any case.
func IsID(text string) bool {
	return len(text) == idSize && strings.Trim(strings.ToLower(text), idLetters) == ""
}

// newID returns an id that was never used: a closed request keeps its file.
func (e *Engine) newID() (string, error) {
	for {
		id := []byte(rand.Text())[:idSize]
		for i, c := range id {
			id[i] = idLetters[int(c)%len(idLetters)]
		}
		if used, err := store.Get[Request](e.Store, requestKey(string(id))); used == nil {
			return string(id), err
		}
	}
}

// ErrNoRequest is wrapped by the error for an id that is unknown, or whose request has ended.
var ErrNoRequest = errors.New("no such request")

// request reads an open request. Its Status is as of now.
func (e *Engine) request(id string) (*Request, error) {
	var r *Request
	var err error
	if IsID(id) {
		r, err = store.Get[Request](e.Store, requestKey(strings.ToLower(id)))
	}
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return nil, fmt.Errorf("%w: %s", ErrNoRequest, gate.Brief(id, 20))
	case r.Closed != "":
		return nil, fmt.Errorf("%w: %s %s", ErrNoRequest, r.ID, r.Closed)
	}
	s, err := store.Get[Status](e.Store, statusKey(r.Digest))
	if err != nil {
		return nil, err
	}
	state := s.at(e.Store.Now())
	if state == Expired || s.ID != r.ID {
		return nil, fmt.Errorf("%w: %s has expired", ErrNoRequest, r.ID)
	}
	r.Status, r.Status.State = *s, state
	return r, nil
}

// queue counts the pending requests by the day they were made, so that those
// that expire leave the count without being visited.
type queue map[string]load

type load struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

// ledger stages changes to requests, for one record.
type ledger struct {
	tx    *store.Tx
	queue queue
	errs  []error
}

func (l *ledger) keep(err error) { l.errs = append(l.errs, err) }

func (l *ledger) loadQueue() {
	if l.queue != nil {
		return
	}
	l.queue = queue{}
	q, err := store.Get[queue](l.tx.Store, "queue")
	if l.keep(err); q != nil {
		oldest := day(l.tx.Now().Add(-pendingFor))
		maps.Copy(l.queue, *q)
		maps.DeleteFunc(l.queue, func(made string, n load) bool { return made < oldest || n.Count <= 0 })
	}
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// count adds a pending request to the queue, or with sign -1 takes it out.
func (l *ledger) count(s *Status, sign int) {
	if s.State == Pending {
		l.loadQueue()
		n := l.queue[day(s.Asked)]
		l.queue[day(s.Asked)] = load{n.Count + sign, n.Bytes + int64(sign)*s.Size}
	}
}

// full reports whether the queue has no room for a request of some size.
func (l *ledger) full(size int64) bool {
	l.loadQueue()
	count := 0
	for _, n := range l.queue {
		count, size = count+n.Count, size+n.Bytes
	}
	return count >= MaxPending || size > maxPendingBytes
}

// open queues a new request, and returns its status for the caller to put.
func (l *ledger) open(r *Request, tier gate.Tier) *Status {
	now := l.tx.Now().UTC()
	s := &Status{
		ID: r.ID, State: Pending, Tier: tier, Kind: Name(r.Action), Summary: Summary(r.Action),
		Size: size(r.Action), Asked: now, Until: now.Add(pendingFor),
	}
	l.count(s, 1)
	l.keep(store.Put(l.tx, requestKey(r.ID), r))
	return s
}

func size(a gate.Action) int64 {
	total := len(a.Payload)
	for _, step := range a.Also {
		total += len(step.Payload)
	}
	return int64(total)
}

func (l *ledger) put(digest string, s *Status) { l.keep(store.Put(l.tx, statusKey(digest), s)) }

// close ends the request, if there is one, whose status is kept under digest.
func (l *ledger) close(digest string, s *Status, how string) {
	if s == nil {
		return
	}
	l.count(s, -1)
	l.keep(store.Put(l.tx, requestKey(s.ID), Request{ID: s.ID, Closed: how}))
	l.tx.Remove(statusKey(digest))
	if s.Twin != "" {
		l.tx.Remove(statusKey(s.Twin))
	}
	if s.Handed != "" {
		l.tx.Remove(s.Handed)
	}
}

// done stages the queue, and returns what went wrong on the way.
func (l *ledger) done() error {
	if l.queue != nil {
		l.keep(store.Put(l.tx, "queue", l.queue))
	}
	return errors.Join(l.errs...)
}
