package gate

import "strings"

// Condition is one clause of a row, for those who describe or translate a policy.
type Condition struct {
	Test     string     // such as "path under", "host !=" or "not runs"
	Values   []string   // not to be changed
	Commands [][]string // of runs: the words of each command
}

func (c Condition) String() string {
	return strings.TrimSpace(c.Test + " " + strings.Join(c.Values, ", "))
}

// Conditions returns all that narrows a row beyond its kinds, its domain and agent included.
func (r *Row) Conditions() (all []Condition) {
	for _, c := range r.when {
		condition := Condition{Test: (&clause{op: c.op, not: c.not, field: c.field}).String(), Values: c.values}
		for i := 0; c.op == opRuns && i < len(c.compiled.commands); i++ {
			condition.Commands = append(condition.Commands, c.compiled.commands[i].Words())
		}
		all = append(all, condition)
	}
	for _, c := range []Condition{
		{Test: "the domain is", Values: r.domain.only}, {Test: "the domain is not", Values: r.domain.except},
		{Test: "the agent is", Values: r.agent.only}, {Test: "the agent is not", Values: r.agent.except},
	} {
		if c.Values != nil {
			all = append(all, c)
		}
	}
	return all
}
