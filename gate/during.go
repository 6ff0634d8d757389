package gate

import (
	"slices"
	"strings"
	"time"
)

// span is a stretch of each day in minutes, or of each week in days. It wraps
// around when it ends before it starts.
type span struct {
	days     bool
	from, to int // to is the first one outside it
}

// compileTimes reads the values of during. With mixed set, it may list both days and hours.
func (c *clause) compileTimes(mixed bool) *slip {
	c.compiled = new(compiled)
	for i, typed := range c.values {
		c.values[i] = strings.NewReplacer(" to ", "-", "--", "-", " ", "").Replace(fold(typed))
		s, ok := readSpan(c.values[i])
		if !ok {
			return &slip{"cannot read the time " + quoted(typed), "write it like 22:00-07:00, sat or mon-fri"}
		}
		if c.compiled.times = append(c.compiled.times, s); !mixed && s.days != c.compiled.times[0].days {
			return &slip{"a list of days and hours could mean either or both", `write "during mon-fri and during 09:00-17:00", or put "or" between them`}
		}
	}
	return nil
}

func readSpan(text string) (span, bool) {
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		to = from
	}
	if first, last := weekday(from), weekday(to); first >= 0 && last >= 0 {
		return span{true, first, last + 1}, true
	}
	start, end := minute(from), minute(to)
	return span{false, start, end}, start >= 0 && end >= 0 && start != end
}

func weekday(name string) int {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String())+"s", name) {
			return int(day)
		}
	}
	return -1
}

func minute(text string) int {
	if text == "24:00" {
		return 24 * 60
	}
	for _, layout := range []string{"15:04", "3:04pm", "3pm"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Hour()*60 + t.Minute()
		}
	}
	return -1
}

func (c *clause) during(now time.Time) bool {
	return slices.ContainsFunc(c.compiled.times, func(s span) bool {
		at := now.Hour()*60 + now.Minute()
		if s.days {
			at = int(now.Weekday())
		}
		if s.from < s.to {
			return s.from <= at && at < s.to
		}
		return s.from <= at || at < s.to
	})
}
