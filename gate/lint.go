package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Overruled reports the rows that can never decide, since stricter ones fit
// wherever they do.
func (p *Policy) Overruled() (found []Problem) {
	stricter := p.index()
	for i := range p.Rows {
		row := &p.Rows[i]
		var by *Row
		for _, kind := range row.Kinds {
			if by = stricter.over(row, kind, true); by == nil {
				break
			}
		}
		if by != nil {
			found = append(found, Problem{
				Line:  row.Line,
				Cause: fmt.Sprintf("this %s row never decides: %s at line %d overrules it", row.Tier, by.Tier, by.Line),
				Hint:  "stricter always wins, whatever the order; give the stricter row a When that leaves this case out",
			})
		}
	}
	return found
}

// Rival returns a row that would overrule row, if that were auto: always, or
// else at times.
func (p *Policy) Rival(row *Row) (rival *Row, always bool) {
	stricter, granted := p.index(), *row
	granted.Tier = Auto
	for _, always := range []bool{true, false} {
		for _, kind := range row.Kinds {
			if rival = stricter.over(&granted, kind, always); rival != nil {
				return rival, always
			}
		}
	}
	return nil, false
}

// index holds the rows stricter than auto, by kind. Globs are all under *.
type index map[string][]*Row

func (p *Policy) index() index {
	rows := index{}
	for i := range p.Rows {
		for _, kind := range p.Rows[i].Kinds {
			if strings.Contains(kind, "*") {
				kind = "*"
			}
			if p.Rows[i].Tier > Auto {
				rows[kind] = append(rows[kind], &p.Rows[i])
			}
		}
	}
	return rows
}

func (x index) over(row *Row, kind string, always bool) *Row {
	for _, rows := range [][]*Row{x[kind], x["*"]} {
		for _, other := range rows {
			if other.Tier > row.Tier && other.Line != row.Line && other.Covers(kind) && (!always || other.includes(row)) {
				return other
			}
		}
	}
	return nil
}

// includes reports whether r's conditions hold wherever those of inner do.
func (r *Row) includes(inner *Row) bool {
	if !r.domain.includes(inner.domain) || !r.agent.includes(inner.agent) {
		return false
	}
	for i := range r.when {
		if !slices.ContainsFunc(inner.when, r.when[i].follows) {
			return false
		}
	}
	return true
}

// follows reports whether c is plainly true wherever other is.
func (c *clause) follows(other clause) bool {
	if c.op != other.op || c.not != other.not || c.field != other.field {
		return false
	}
	if c.not || c.op == opOnly {
		return slices.Equal(set(c.values), set(other.values))
	}
	return !slices.ContainsFunc(other.values, func(value string) bool {
		return !slices.ContainsFunc(c.values, func(own string) bool {
			return own == value || c.op == opRuns && strings.HasPrefix(value, own+" ") || c.op == opEquals && Glob(own, value)
		})
	})
}

func (n names) includes(inner names) bool {
	return n.only == nil && n.except == nil || slices.Equal(n.only, inner.only) && slices.Equal(n.except, inner.except)
}

// Failed runs the Expect examples, each in a session of its own that has done
// nothing yet, and reports those that get another verdict.
func (p *Policy) Failed(place Place, now time.Time) (found []Problem) {
	for _, example := range p.Examples {
		action := example.Action
		action.Dir = place.Root
		subject, err := Split(action, place)
		if err != nil {
			found = append(found, Problem{Line: example.Line, Cause: err.Error(), Hint: "make the example smaller"})
			continue
		}
		if d := Decide(p.Match(subject), Facts{Now: now, Session: &Session{}}); d.Verdict != example.Expect {
			found = append(found, Problem{
				Line:  example.Line,
				Cause: fmt.Sprintf("this example expects %s but gets %s: %s", example.Expect, d.Verdict, d.Reason()),
				Hint:  "gate explain shows how each row reads it",
			})
		}
	}
	return found
}
