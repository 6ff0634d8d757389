// Package gate reads a policy and decides actions by it. It does no I/O:
// time, paths and memory come in as facts.
package gate

import (
	"fmt"

	"gate/exitcode"
)

// Tier is a verdict. A greater tier is stricter, and the zero value asks.
type Tier int8

// The four verdicts.
const (
	Auto Tier = iota - 1
	Ask
	Hold
	Never
)

var tierNames = [...]string{"auto", "ask", "hold", "never"}

func (t Tier) String() string { return tierNames[t-Auto] }

// ExitCode is the code that a check exits with for t.
func (t Tier) ExitCode() int {
	return [...]int{exitcode.Auto, exitcode.Ask, exitcode.Hold, exitcode.Never}[t-Auto]
}

// ParseTier reads a tier's plain name.
func ParseTier(name string) (Tier, bool) {
	for i, known := range tierNames {
		if name == known {
			return Auto + Tier(i), true
		}
	}
	return Ask, false
}

// MarshalText writes the tier's name.
func (t Tier) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads the tier's name.
func (t *Tier) UnmarshalText(name []byte) error {
	var ok bool
	if *t, ok = ParseTier(string(name)); !ok {
		return fmt.Errorf("unknown verdict %q", name)
	}
	return nil
}
