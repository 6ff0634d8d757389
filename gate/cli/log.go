package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/store"
)

// moment is a flag for a time in the past.
type moment struct{ time.Time }

func sinceFlag(flags *pflag.FlagSet) *moment {
	m := new(moment)
	flags.Var(m, "since", "only from `WHEN` on: 24h, 7d, or a date such as 2027-01-31")
	return m
}

func (m *moment) String() string { return "" }

func (m *moment) Type() string { return "time" }

func (m *moment) Set(text string) (err error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		m.Time = time.Now().AddDate(0, 0, -int(days))
		return nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		m.Time = time.Now().Add(-ago)
		return nil
	}
	if m.Time, err = time.ParseInLocation(time.DateOnly, text, time.Local); err != nil {
		return errors.New("write it like 24h, 7d or 2027-01-31")
	}
	return nil
}

func stamp(t time.Time) string { return t.Local().Format(time.DateTime) }

// filter picks records. An empty field picks all.
type filter struct {
	kind, verdict, event, domain, agent, session, id string
	since                                            *moment
}

func (f *filter) picks(r *store.Record) bool {
	named := func(want, got string) bool { return want == "" || gate.Glob(gate.Normal(want), gate.Normal(got)) }
	return named(f.kind, r.Action.Kind) && named(f.verdict, r.Verdict) && named(f.event, string(r.Event)) && named(f.id, r.ID) &&
		named(f.domain, r.Action.Domain) && named(f.agent, r.Action.Agent) && named(f.session, r.Action.Session) && !r.Time.Before(f.since.Time)
}

func logCommand() command {
	return command{
		name: "log", summary: "show the decisions and owner acts, or verify the log", owner: true,
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			verify := flags.Bool("verify", false, "check the hash chain, and exit 1 if the log was changed")
			f := filter{since: sinceFlag(flags)}
			flags.StringVar(&f.kind, "kind", "", "only kinds that fit `GLOB`")
			flags.StringVar(&f.verdict, "verdict", "", "only one `VERDICT`")
			flags.StringVar(&f.event, "event", "", "only one `EVENT`, such as decision or approve")
			flags.StringVar(&f.domain, "domain", "", "only the domain `NAME`")
			flags.StringVar(&f.agent, "agent", "", "only the agent `NAME`")
			flags.StringVar(&f.session, "session", "", "only the session `ID`")
			flags.StringVar(&f.id, "id", "", "only the request `ID`")
			last := flags.Uint16P("last", "n", 0, "only the last `N` of those")
			asJSON := jsonFlag(flags)
			return a.ownerAct(flags, 0, 0, func(e *engine.Engine, _ []string) error {
				if _, ok := gate.ParseTier(gate.Normal(f.verdict)); f.verdict != "" && !ok {
					return badCallf("unknown verdict %s\n  hint: name auto, ask, hold or never", f.verdict)
				} else if f.event != "" && !store.Event(gate.Normal(f.event)).Known() {
					return badCallf("unknown event %s\n  hint: name decision, approve, reject, edit, grant, revoke, policy, session, serve, expire or mend", f.event)
				} else if *verify {
					return a.verify(e.Store)
				}
				return a.showLog(e, &f, int(*last), *asJSON)
			})
		},
	}
}

func (a *app) showLog(e *engine.Engine, f *filter, last int, asJSON bool) (err error) {
	out := newPage(a.stdout)
	progress, done := a.progress()
	each := func(from int64, show func(line string)) error {
		return e.RecordsFrom(from, progress, func(r *store.Record, raw []byte) error {
			switch {
			case !f.picks(r):
			case asJSON:
				show(safeJSON(raw))
			default:
				show(logLine(r))
			}
			return nil
		})
	}
	var tail []string
	if last == 0 {
		err = each(0, out.line)
	} else {
		tail, err = lastLines(e.Store, last, each)
	}
	done()
	for _, line := range tail {
		out.line(line)
	}
	return errors.Join(err, out.Flush())
}

// lastLines looks for the last n lines that each shows in ever more of the log's end.
func lastLines(s *store.Store, n int, each func(from int64, show func(line string)) error) ([]string, error) {
	for size := int64(n) << 10; ; size *= 16 {
		from, err := s.Tail(size)
		if err != nil {
			return nil, err
		}
		var tail []string
		err = each(from, func(line string) { tail = append(tail[max(len(tail)-n+1, 0):], line) })
		if err != nil || len(tail) == n || from == 0 {
			return tail, err
		}
	}
}

func logLine(r *store.Record) string {
	what := r.Verdict
	if r.Event != store.Decision {
		what = string(r.Event)
	}
	words := []string{stamp(r.Time), fmt.Sprintf("%-7s", gate.Visible(what))}
	for _, word := range [...]struct{ before, text string }{
		{"", engine.Name(r.Action)},
		{"", engine.Summary(r.Action)},
		{"request ", gate.Visible(r.ID)},
		{"by ", gate.Visible(r.By)},
		{"via ", gate.Visible(r.Via)},
		{"– ", printable(r.Reason)},
	} {
		if word.text != "" {
			words = append(words, word.before+word.text)
		}
	}
	return strings.Join(words, "  ")
}

func (a *app) verify(s *store.Store) error {
	progress, done := a.progress()
	report, err := s.Verify(progress)
	if done(); err != nil {
		return err
	}
	line := "ok: " + counted(int(report.Records), "record", "records")
	if report.Records > 0 {
		line += ", ending in " + report.Last
	}
	if report.Mended > 0 {
		line += "\n" + counted(report.Mended, "torn line has", "torn lines have") + " been mended"
	}
	if report.Torn {
		line += "\nthe last line is torn, as by a crash; the next check mends it"
	}
	return a.say(line)
}
