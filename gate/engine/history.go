package engine

import (
	"errors"
	"fmt"
	"time"

	"gate/gate"
	"gate/gate/store"
)

// Records visits every record in the log, oldest first, with its line.
func (e *Engine) Records(progress store.Progress, visit func(r *store.Record, line []byte) error) error {
	return e.RecordsFrom(0, progress, visit)
}

// RecordsFrom is Records from the line at an offset on.
func (e *Engine) RecordsFrom(offset int64, progress store.Progress, visit func(r *store.Record, line []byte) error) error {
	_, err := e.Store.Lines(offset, progress, func(line []byte) error {
		r, err := store.Decode(line)
		if err != nil {
			return errors.New("a line of the log is not a record; gate log --verify says which")
		}
		return visit(&r, line)
	})
	return err
}

// Tally counts decisions by verdict, from auto to never.
type Tally [4]int

func (t *Tally) add(verdict string) {
	tier, _ := gate.ParseTier(verdict)
	t[tier-gate.Auto]++
}

// Sum is the number of decisions.
func (t Tally) Sum() int { return t[0] + t[1] + t[2] + t[3] }

// Stats is what the log says about the policy as it is now.
type Stats struct {
	Policy    *gate.Policy
	All       Tally
	ByRow     map[string]*Tally // by row ID
	Unmatched map[string]int    // asks for want of a row, by kind
	Earned    []Earned
}

// maxUnmatched bounds the kinds that Stats tells apart, as an agent may invent any number.
const maxUnmatched = 10_000

// Stats counts the decisions since a time.
func (e *Engine) Stats(since time.Time, progress store.Progress) (Stats, error) {
	s := Stats{Policy: e.Load(), ByRow: map[string]*Tally{}, Unmatched: map[string]int{}}
	for i := range s.Policy.Rows {
		s.ByRow[s.Policy.Rows[i].ID()] = new(Tally)
	}
	err := e.Records(progress, func(r *store.Record, _ []byte) error {
		if r.Event != store.Decision || r.Time.Before(since) {
			return nil
		}
		s.All.add(r.Verdict)
		for _, cite := range r.Rows {
			if tally := s.ByRow[cite.Row]; tally != nil {
				tally.add(r.Verdict)
			}
		}
		for _, kind := range r.Unmatched {
			if s.Unmatched[kind] == 0 && len(s.Unmatched) >= maxUnmatched {
				kind = "(others)"
			}
			s.Unmatched[kind]++
		}
		return nil
	})
	if err == nil {
		s.Earned, err = e.Earned("")
	}
	return s, err
}

// Changed is a logged decision that another policy would make differently.
type Changed struct {
	Record  *store.Record
	Verdict gate.Tier
	Reason  string
}

// Replayed counts the decisions that Diff went through.
type Replayed struct{ All, Changed, Abridged int }

// Diff tries each logged decision since a time on another policy. Paths are
// read as they are now, and limits are left out.
func (e *Engine) Diff(other *gate.Policy, since time.Time, progress store.Progress, visit func(Changed) error) (n Replayed, err error) {
	s, err := store.Get[standing](e.Store, e.standingKey(e.Policy))
	if err != nil || s == nil {
		s = new(standing)
	}
	here, granted := Here(), s.granted()
	err = e.Records(progress, func(r *store.Record, _ []byte) error {
		if r.Event != store.Decision || r.Table == "" || r.Time.Before(since) {
			return nil
		}
		if n.All++; r.Abridged {
			n.Abridged++
		}
		if n.All%1000 == 0 {
			here = Here() // which forgets the paths seen so far
		}
		subject, err := gate.Split(r.Action, gate.Place{
			Root: r.Root, Home: r.Home, Files: here.Files, GateHome: e.Store.Home, Policy: e.Policy, Protected: here.Protected,
		})
		if err != nil {
			return fmt.Errorf("record %d: %w", r.Seq, err)
		}
		facts := gate.Facts{Now: r.Time.Local(), Granted: granted}
		if r.Action.Session != "" {
			facts.Session = &gate.Session{Tainted: r.Tainted}
		}
		d := gate.Decide(other.Match(subject), facts)
		// If the policy of the time now agrees, the difference was memory, such as a limit.
		if d.Verdict.String() == r.Table || gate.Decide(e.past(r.Policy).Match(subject), facts).Verdict == d.Verdict {
			return nil
		}
		n.Changed++
		return visit(Changed{r, d.Verdict, d.Reason()})
	})
	return n, err
}

// past reads the kept version of a policy.
func (e *Engine) past(digest string) *gate.Policy {
	if last := e.parsed.Load(); last != nil && last.digest == digest {
		return last.Policy
	}
	return e.load(e.Store.VersionPath(digest)).Policy
}
