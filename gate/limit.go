package gate

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limit caps what a row releases in a sliding window.
type Limit struct {
	Text   string // as typed
	Window time.Duration
	field  string // what is added up; empty to count actions
	most   *big.Rat
	unit   rune // the cap's currency sign, or 0
}

func readLimit(cell string) (*Limit, *slip) {
	if cell == "" {
		return nil, nil
	}
	limit := &Limit{Text: unstyled(cell)}
	text := strings.TrimSuffix(fold(limit.Text), ".")
	for _, word := range []string{"max ", "at most ", "up to "} {
		text = strings.TrimPrefix(text, word)
	}
	for _, per := range []string{" per ", " an ", " a ", " every "} {
		text = strings.Replace(text, per, "/", 1)
	}
	count, period, _ := strings.Cut(text, "/")
	count = strings.TrimSpace(count)
	if field, rest, ok := strings.Cut(count, " "); ok && fieldName(field) {
		limit.field, count = field, rest
	}
	n, ok := parseNumber(count)
	if ok {
		limit.most, ok = n.amount()
	}
	limit.Window, limit.unit = readPeriod(strings.TrimSpace(period)), n.unit
	if !ok || limit.Window == 0 || limit.field == "" && (n.unit != 0 || !limit.most.IsInt()) {
		return nil, &slip{"cannot read the limit " + quoted(cell), "write it like 5/hour, 20 per day or amount 200/week"}
	}
	return limit, nil
}

// readPeriod reads hour, 2h or 10 minutes. It returns 0 for anything else.
func readPeriod(text string) time.Duration {
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(text[:len(text)-len(unit)], 10, 12)
	if unit == text {
		count = 1
	} else if err != nil {
		return 0
	}
	const day = 24 * time.Hour
	var each time.Duration
	switch strings.TrimSpace(unit) {
	case "s", "sec", "second", "seconds":
		each = time.Second
	case "min", "mins", "minute", "minutes":
		each = time.Minute
	case "h", "hr", "hour", "hours":
		each = time.Hour
	case "d", "day", "days":
		each = day
	case "w", "wk", "week", "weeks":
		each = 7 * day
	case "month", "months":
		each, count = 30*day, min(count, 1200)
	}
	return time.Duration(count) * each
}

// Meter names the running total that a row's limit is held against. It leaves
// out the cap and the tier, so that changing those forgets nothing.
func (r *Row) Meter() string {
	return Digest(fmt.Appendf(r.scope(), " %q %d", r.Limit.field, r.Limit.Window))[:16]
}

// cost is what a payload adds to the total, or nil if that cannot be read.
func (l *Limit) cost(p *payload) *big.Rat {
	if l.field == "" {
		return big.NewRat(1, 1)
	}
	f, total := p.field(l.field, false), new(big.Rat)
	if f.gaps || f.unreadable {
		return nil
	}
	for _, v := range f.values {
		n, ok := parseNumber(v.text)
		if !ok || n.unit != 0 && l.unit != 0 && n.unit != l.unit {
			return nil
		}
		amount, ok := n.amount()
		if !ok {
			return nil
		}
		total.Add(total, amount)
	}
	return total
}

// Charge is what an action adds to one running total.
type Charge struct {
	Meter  string
	Window time.Duration
	Amount *big.Rat

	fits []fit
	last *part // the latest to be counted, so that twin rows count it once
	free bool  // so far only a part that needs no row has been counted
}

// charge counts a part that fits a limited row. The parts that need no row,
// such as the command line as a whole, count only where nothing else does.
func (d *Decision) charge(f fit) {
	if f.row.Limit == nil {
		return
	}
	cost := f.row.Limit.cost(f.part.payload)
	if cost == nil {
		d.raise(Ask, f.part, f.row, "cannot count "+f.row.Limit.field+" toward the limit")
		return
	}
	meter := f.row.Meter()
	i := slices.IndexFunc(d.Charges, func(c Charge) bool { return c.Meter == meter })
	if i < 0 {
		i, d.Charges = len(d.Charges), append(d.Charges, Charge{Meter: meter, Window: f.row.Limit.Window, free: true})
	}
	c := &d.Charges[i]
	switch c.fits = append(c.fits, f); {
	case c.free:
		c.Amount, c.free = cost, f.part.free
	case c.last != f.part && !f.part.free:
		c.Amount.Add(c.Amount, cost)
	}
	c.last = f.part
}

func (d *Decision) holdPastLimits(used map[string]*big.Rat) {
	for _, c := range d.Charges {
		total := new(big.Rat).Set(c.Amount)
		if before := used[c.Meter]; before != nil {
			total.Add(total, before)
		}
		for _, f := range c.fits {
			if total.Cmp(f.row.Limit.most) > 0 {
				d.raise(Hold, f.part, f.row, "past the limit of "+Visible(f.row.Limit.Text))
			}
		}
	}
}
