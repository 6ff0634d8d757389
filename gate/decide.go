package gate

import (
	"math/big"
	"slices"
	"time"
)

// Facts is what a decision needs beside the policy and the action.
type Facts struct {
	Now     time.Time
	Session *Session            // nil if the call names none
	Granted []string            // the IDs of rows that the owner has granted
	Used    map[string]*big.Rat // by Meter, within the row's window
}

// Session is what gate remembers of one run of an agent.
type Session struct {
	Root    string   `json:"root"`
	Tainted bool     `json:"tainted,omitzero"`
	Domains []string `json:"domains,omitzero"` // where it has acted
}

// Decision is the table's verdict, and what to record if the action is released.
type Decision struct {
	Verdict Tier
	Taints  bool
	Charges []Charge

	policy   *Policy
	findings []finding
}

// finding is one reason for a verdict to be at least tier.
type finding struct {
	tier Tier
	part *part
	row  *Row   // nil for what gate's own code says
	why  string // empty for a row that simply fits
}

// Decide gives the strictest answer that anything has for any part of the action.
func Decide(m *Match, facts Facts) Decision {
	d := Decision{Verdict: Auto, policy: m.policy}
	fits := m.fits
	for _, pt := range m.subject.parts {
		covered, doubt := pt.free, pt.doubt
		for ; len(fits) > 0 && fits[0].part == pt; fits = fits[1:] {
			f := fits[0].at(facts)
			d.Taints = d.Taints || f.row.Taints && f.wide > no
			switch granted := f.row.Earn > 0 && slices.Contains(facts.Granted, f.row.ID()); {
			case f.narrow == yes && (f.row.Tier == Auto || granted):
				d.raise(Auto, pt, f.row, "")
				if f.script {
					doubt = ""
				}
			case f.row.Tier > Auto && f.wide == yes:
				d.raise(f.row.Tier, pt, f.row, "")
			case f.row.Tier > Auto && f.wide == unsure:
				d.raise(Ask, pt, f.row, "cannot tell whether the row applies ("+f.doubt+")")
			default:
				continue
			}
			covered = true
			d.charge(f)
		}
		switch {
		case pt.protected != "":
			d.raise(Never, pt, nil, pt.protected)
		case doubt != "":
			d.raise(Ask, pt, nil, doubt)
		case !covered && !m.policy.Broken():
			d.raise(Ask, pt, nil, noRow)
		}
	}
	d.holdPastLimits(facts.Used)
	if s, domain := facts.Session, m.subject.domain; s != nil && domain != "" && len(s.Domains) > 0 && !slices.Contains(s.Domains, domain) {
		d.raise(Ask, nil, nil, "this session has acted in "+quoted(s.Domains[0])+", and now crosses to "+quoted(domain))
	}
	if m.policy.Broken() {
		d.raise(Ask, nil, nil, "the policy is broken")
	}
	return d
}

const noRow = "no row allows it"

func (d *Decision) raise(tier Tier, pt *part, row *Row, why string) {
	d.Verdict = max(d.Verdict, tier)
	d.findings = append(d.findings, finding{tier, pt, row, why})
}

// at returns the fit once the clauses on time and taint have had their say.
func (f fit) at(facts Facts) fit {
	for i := range f.row.when {
		c, t := &f.row.when[i], yes
		switch {
		case c.op == opDuring:
			t = truthOf(c.during(facts.Now) != c.not)
		case c.op == opTainted && facts.Session != nil:
			t = truthOf(facts.Session.Tainted != c.not)
		case c.op == opTainted:
			t, f.doubt = unsure, "tainted, in a call with no session"
		}
		f.narrow, f.wide = min(f.narrow, t), min(f.wide, t)
	}
	return f
}
