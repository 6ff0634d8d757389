package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
)

func statsCommand() command {
	return command{
		name: "stats", summary: "show verdicts by row, unused rows, asks with no row, and progress toward Earn", owner: true,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			since := sinceFlag(flags)
			return a.ownerAct(flags, 0, 0, func(e *engine.Engine, _ []string) error {
				progress, done := a.progress()
				s, err := e.Stats(since.Time, progress)
				if done(); err != nil {
					return err
				}
				if s.Policy.Broken() {
					a.warn(s.Policy.Locate(s.Policy.Problems[0]))
				}
				out := newPage(a.stdout)
				a.showVerdicts(out, s)
				a.showRows(out, s)
				showUnmatched(out, s.Unmatched)
				showEarned(out, s.Earned)
				return out.Flush()
			})
		},
	}
}

const barWidth = 20

// share is the length of a bar for n out of most. Anything at all shows.
func share(n, most int) int { return (n*barWidth + most - 1) / max(most, 1) }

func bar(n, most int) string {
	return strings.Repeat("█", share(n, most)) + strings.Repeat("·", barWidth-share(n, most))
}

func (a *app) showVerdicts(out page, s engine.Stats) {
	out.line(counted(s.All.Sum(), "decision", "decisions"))
	for i, n := range s.All {
		tier := gate.Auto + gate.Tier(i)
		out.line(fmt.Sprintf("  %-5s %s %7d  %3d%%", tier, paint(a.stdout, tier, bar(n, s.All.Sum())), n, 100*n/max(s.All.Sum(), 1)))
	}
}

func (a *app) showRows(out page, s engine.Stats) {
	type counted struct {
		row   *gate.Row
		tally engine.Tally
	}
	var rows []counted
	for i := range s.Policy.Rows {
		rows = append(rows, counted{&s.Policy.Rows[i], *s.ByRow[s.Policy.Rows[i].ID()]})
	}
	slices.SortStableFunc(rows, func(a, b counted) int { return b.tally.Sum() - a.tally.Sum() })
	for i, r := range rows {
		label := fmt.Sprintf("%s %s", s.Policy.At(r.row.Line), gate.Brief(r.row.Label(), 60))
		if r.tally.Sum() == 0 {
			if i == 0 || rows[i-1].tally.Sum() > 0 {
				out.line("\nUnused rows")
			}
			out.line("  " + label)
			continue
		}
		if i == 0 {
			out.line("\nVerdicts by row")
		}
		var verdicts []string
		for i, n := range r.tally {
			if n > 0 {
				verdicts = append(verdicts, fmt.Sprintf("%d %s", n, gate.Auto+gate.Tier(i)))
			}
		}
		out.line(fmt.Sprintf("  %s\n    %s %s", label, paint(a.stdout, r.row.Tier, bar(r.tally.Sum(), rows[0].tally.Sum())), strings.Join(verdicts, ", ")))
	}
}

// maxShown is how many kinds with no row are listed.
const maxShown = 30

func showUnmatched(out page, asks map[string]int) {
	kinds := slices.SortedFunc(maps.Keys(asks), func(a, b string) int { return cmp.Or(asks[b]-asks[a], cmp.Compare(a, b)) })
	for i, kind := range kinds {
		switch i {
		case 0:
			out.line("\nAsks with no row")
		case maxShown:
			out.line(fmt.Sprintf("  and %d rarer kinds", len(kinds)-i))
			return
		}
		out.line(fmt.Sprintf("  %s %7d  %s", bar(asks[kind], asks[kinds[0]]), asks[kind], printable(kind)))
	}
}

func showEarned(out page, rows []engine.Earned) {
	for i, row := range rows {
		if i == 0 {
			out.line("\nEarning")
		}
		state := fmt.Sprintf("%d/%d", min(row.Approvals, row.Need), row.Need)
		if row.Granted {
			state, row.Approvals = "granted; gate revoke "+row.ID+" takes it back", row.Need
		} else if row.Approvals >= row.Need {
			state += " earned; gate grant " + row.ID + " lets it run alone"
		}
		out.line(fmt.Sprintf("  %s %s  %s\n    %s %s", row.At, gate.Brief(row.Row, 60), row.ID, bar(min(row.Approvals, row.Need), row.Need), state))
	}
}
