package engine

import (
	"math/big"
	"slices"
	"time"

	"gate/gate/store"
)

// meter is what was released under one limit, oldest first.
type meter struct {
	Uses []use `json:"uses"`
}

// use is one release, or several close together. Times are Unix milliseconds.
type use struct {
	First  int64    `json:"first"`
	Last   int64    `json:"last"`
	Amount *big.Rat `json:"amount"`
}

// maxUses bounds a meter, which is logged whole with each release. Past it,
// neighbours are joined and count until the later one leaves the window, so a
// busy limit errs on the strict side, by at most a thirtieth of the window.
const maxUses = 64

// readMeter returns the uses since a time. Those that a clock set back has
// left in the future still count.
func readMeter(s *store.Store, name string, since time.Time) (*meter, error) {
	m, err := store.Get[meter](s, "meters/"+name)
	if m == nil {
		return new(meter), err
	}
	m.Uses = slices.DeleteFunc(m.Uses, func(u use) bool { return u.Last <= since.UnixMilli() || u.Amount == nil })
	return m, nil
}

func (m *meter) total() *big.Rat {
	total := new(big.Rat)
	for _, u := range m.Uses {
		total.Add(total, u.Amount)
	}
	return total
}

func (m *meter) add(now time.Time, amount *big.Rat) {
	at := now.UnixMilli()
	if len(m.Uses) > 0 {
		at = max(at, m.Uses[len(m.Uses)-1].Last)
	}
	if m.Uses = append(m.Uses, use{at, at, amount}); len(m.Uses) <= maxUses {
		return
	}
	closest, span := 0, func(i int) int64 { return m.Uses[i+1].Last - m.Uses[i].First }
	for i := range len(m.Uses) - 1 {
		if span(i) < span(closest) {
			closest = i
		}
	}
	a, b := m.Uses[closest], m.Uses[closest+1]
	m.Uses = slices.Replace(m.Uses, closest, closest+2, use{a.First, b.Last, new(big.Rat).Add(a.Amount, b.Amount)})
}
