package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gate/gate"
	"gate/gate/store"
)

// Earned is how one Earn row stands.
type Earned struct {
	ID    string
	At    string // file:line
	Row   string // as typed, safe to print
	Need  int
	Rival string // says which other row would overrule a grant, if one would
	Trust
}

func (r Earned) String() string {
	state := fmt.Sprintf("%d of %d approvals", min(r.Approvals, r.Need), r.Need)
	if r.Granted {
		state = "granted"
	}
	return fmt.Sprintf("%s  %s  %s  %s", r.ID, r.At, r.Row, state)
}

func (s *standing) trust(id string, change func(*Trust)) {
	if s.Trust == nil {
		s.Trust = map[string]Trust{}
	}
	trust := s.Trust[id]
	change(&trust)
	if s.Trust[id] = trust; trust == (Trust{}) {
		delete(s.Trust, id)
	}
}

// earn counts a clean approval for the rows that the request fits.
func (p *reply) earn() {
	rows := earnRows(p.policy.Policy)
	for _, id := range p.request.Earns {
		row := rows[id]
		if row == nil {
			continue
		}
		p.standing.trust(id, func(t *Trust) {
			if t.Approvals++; t.Approvals == row.Earn && !t.Granted {
				p.record.Notice += fmt.Sprintf("%s %s has earned its grant, with %d clean approvals. To let it run alone: grant %s\n",
					p.policy.At(row.Line), row.Label(), row.Earn, id)
			}
		})
	}
	p.record.Notice = strings.TrimSpace(p.record.Notice)
}

// meets returns the Earn rows that a request fits today. They may be newer than it is.
func (e *Engine) meets(r *Request, policy *version) []string {
	if r.Action.Kind == gate.KindPolicy {
		return nil
	}
	t, err := e.prepare(r.call(r.Action), policy, r.Root)
	if err != nil {
		return nil
	}
	session, _ := e.session(r.Action.Session) // without it, a row on taint is met
	met, _ := t.match.Earning(gate.Facts{Now: r.Status.Asked.Local(), Session: session})
	return met
}

func (p *reply) reset() {
	for _, id := range p.request.Met {
		p.standing.trust(id, func(t *Trust) { t.Approvals = 0 })
	}
}

// named lists the Earn rows that a name picks: by id, by a kind as the row
// spells it, or else by a kind that the row's glob covers.
func named(v *version, s *standing, name string) (found []Earned) {
	kind := gate.Normal(name)
	for _, picks := range []func(*gate.Row) bool{
		func(row *gate.Row) bool { return name == "" || row.ID() == kind || slices.Contains(row.Kinds, kind) },
		func(row *gate.Row) bool { return kind != "" && row.Covers(kind) },
	} {
		for i := range v.Rows {
			row := &v.Rows[i]
			if row.Earn > 0 && picks(row) && !slices.ContainsFunc(found, func(r Earned) bool { return r.ID == row.ID() }) {
				found = append(found, Earned{ID: row.ID(), At: v.At(row.Line), Row: row.Label(), Need: row.Earn, Trust: s.Trust[row.ID()]})
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// withRows runs act, under the lock, on the Earn rows that a name picks.
func (e *Engine) withRows(name string, act func(*store.Tx, *version, *standing, []Earned) error) error {
	v := e.load(e.Policy)
	return e.Store.Update(func(tx *store.Tx) error {
		s, err := e.standingOf(tx, v)
		if err != nil {
			return err
		}
		return act(tx, v, s, named(v, s, name))
	})
}

// Earned lists the Earn rows that a name picks, or all.
func (e *Engine) Earned(name string) (rows []Earned, err error) {
	err = e.withRows(name, func(_ *store.Tx, v *version, _ *standing, found []Earned) error {
		if rows = found; len(rows) == 1 {
			rows[0].Rival = rival(v, rows[0].ID)
		}
		return nil
	})
	return rows, err
}

func rival(v *version, id string) string {
	other, always := v.Rival(earnRows(v.Policy)[id])
	switch {
	case other == nil:
		return ""
	case always:
		return fmt.Sprintf("%s %s would overrule it every time.", v.At(other.Line), other.Label())
	}
	return fmt.Sprintf("%s %s would still overrule it where both fit.", v.At(other.Line), other.Label())
}

// Grantable returns the one row of those that a name picked, if it may be granted.
func Grantable(name string, rows []Earned) (Earned, error) {
	switch {
	case len(rows) == 0 || name == "":
		return Earned{}, fmt.Errorf("no row with an Earn cell is for %q", gate.Brief(name, 60))
	case len(rows) > 1:
		list := ""
		for _, row := range rows {
			list += "\n  " + row.String()
		}
		return Earned{}, fmt.Errorf("several rows fit; name one by its id:%s", list)
	case rows[0].Granted:
		return Earned{}, fmt.Errorf("%s is granted already", rows[0].At)
	case rows[0].Approvals < rows[0].Need:
		return Earned{}, fmt.Errorf("%s has %d of the %d clean approvals in a row that it needs", rows[0].At, rows[0].Approvals, rows[0].Need)
	}
	return rows[0], nil
}

// Grant lets a row that has earned it run alone.
func (e *Engine) Grant(name string, by By) (row Earned, err error) {
	err = e.withRows(name, func(tx *store.Tx, v *version, s *standing, rows []Earned) (err error) {
		if v.Broken() {
			return errors.New("the policy is broken: " + v.fault())
		}
		if row, err = Grantable(name, rows); err != nil {
			return err
		}
		row.Granted, row.Rival = true, rival(v, row.ID)
		s.trust(row.ID, func(t *Trust) { t.Granted = true })
		return e.saveTrust(tx, v, s, store.Record{Event: store.Grant, Reason: row.String(), By: by.Who, Via: by.Via})
	})
	return row, err
}

// Revoke takes grants back. The rows must then be earned again.
func (e *Engine) Revoke(name string, by By) (revoked []Earned, err error) {
	err = e.withRows(name, func(tx *store.Tx, v *version, s *standing, rows []Earned) error {
		if v.Broken() {
			// The row may be among those that cannot be read, and taking back must not wait.
			rows = nil
			for id, trust := range s.Trust {
				rows = append(rows, Earned{ID: id, At: v.At(0), Row: "(the policy is broken, so every grant is taken back)", Trust: trust})
			}
		}
		var reasons []string
		for _, row := range rows {
			if row.Granted {
				delete(s.Trust, row.ID)
				row.Trust = Trust{}
				revoked, reasons = append(revoked, row), append(reasons, row.String())
			}
		}
		if revoked == nil || name == "" {
			return fmt.Errorf("no granted row is for %q", gate.Brief(name, 60))
		}
		return e.saveTrust(tx, v, s, store.Record{Event: store.Revoke, Reason: strings.Join(reasons, "; "), By: by.Who, Via: by.Via})
	})
	return revoked, err
}

func (e *Engine) saveTrust(tx *store.Tx, v *version, s *standing, r store.Record) error {
	if err := store.Put(tx, e.standingKey(v.path), s); err != nil {
		return err
	}
	r.Policy = v.digest
	return tx.Commit(r)
}
