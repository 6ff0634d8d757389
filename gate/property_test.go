package gate

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The properties run from one seed, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func rowOf(tiers ...string) *rapid.Generator[string] {
	clause := rapid.SampledFrom([]string{
		"n < 5", "n >= 5", "a = x", "a != x", "text has x", "a missing", "only a, n", "path under .", "not path under ~/.ssh",
		"runs ls", "runs cat, rm", "not runs ls", "tainted", "during sat", "to = *@a.example",
	})
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join([]string{
			rapid.SampledFrom([]string{"a.x", "a.*", "*", "a.send, shell", "shell", "file.*", "*.delete"}).Draw(t, "kind"),
			rapid.SampledFrom(tiers).Draw(t, "tier"),
			strings.Join(rapid.SliceOfN(clause, 0, 2).Draw(t, "when"), " and "),
			rapid.SampledFrom([]string{"", "", "", "me", "not me"}).Draw(t, "agent"),
			rapid.SampledFrom([]string{"", "", "", "1/day", "n 6/day"}).Draw(t, "limit"),
		}, " | ")
	})
}

var (
	anyRows   = rapid.SliceOfN(rowOf("auto", "auto", "auto", "ask", "hold", "never"), 1, 6)
	anyAction = rapid.Custom(func(t *rapid.T) Action {
		a := Action{Agent: rapid.SampledFrom([]string{"", "me", "you"}).Draw(t, "agent")}
		a.Kind = rapid.SampledFrom([]string{"a.x", "a.send", "b", "file.read", "file.delete", "shell", "shell"}).Draw(t, "kind")
		payloads := []string{"", "x", `{"a":"x","n":4}`, `{"n":[1,9]}`, `{"b":{"a":"x"}}`, `{"a":`, `{"path":"keys/id"}`, `{"path":"src"}`, `{"to":"j@a.example"}`}
		if a.Kind == KindShell {
			payloads = []string{"ls", "ls; ls", "cat keys/id", "rm a.txt", "ls > x", "date | $X"}
		}
		a.Payload = Bytes(rapid.SampledFrom(payloads).Draw(t, "payload"))
		return a
	})
)

func verdictOf(t *testing.T, lines []string, a Action) Tier {
	p := rows(t, append([]string{"Kind | Tier | When | Agent | Limit"}, lines...)...)
	return Decide(match(t, p, a), Facts{Now: saturday}).Verdict
}

func TestOrderAndDuplicatesNeverMatter(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lines, a := anyRows.Draw(r, "rows"), anyAction.Draw(r, "action")
		more := append(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 3).Draw(r, "twins"), lines...)
		if before, after := verdictOf(t, lines, a), verdictOf(t, rapid.Permutation(more).Draw(r, "order"), a); before != after {
			r.Fatalf("%s became %s", before, after)
		}
	})
}

func TestAStricterRowNeverLoosens(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lines, a := anyRows.Draw(r, "rows"), anyAction.Draw(r, "action")
		more := append(slices.Clone(lines), rowOf("ask", "hold", "never").Draw(r, "stricter"))
		if before, after := verdictOf(t, lines, a), verdictOf(t, more, a); after < before {
			r.Fatalf("%s became %s", before, after)
		}
	})
}

// An auto must rest on auto rows: with them gone it asks, and each that is cited is one.
func TestNoAutoWithoutAnAutoRow(t *testing.T) {
	autos := 0
	rapid.Check(t, func(r *rapid.T) {
		lines, a := anyRows.Draw(r, "rows"), anyAction.Draw(r, "action")
		if verdictOf(t, lines, a) != Auto {
			return
		}
		autos++
		d := Decide(match(t, rows(t, append([]string{"Kind | Tier | When | Agent | Limit"}, lines...)...), a), Facts{Now: saturday})
		rest := append(slices.Clone(lines), "unrelated | ask")
		for _, cite := range d.Rows() {
			if rest[cite.Line-3] = "unrelated | ask"; cite.Tier != Auto {
				r.Fatalf("line %d is %s", cite.Line, cite.Tier)
			}
		}
		if verdictOf(t, rest, a) == Auto {
			r.Fatal("it is auto without the rows that it cites")
		}
	})
	if autos < 20 {
		t.Errorf("only %d actions were auto", autos)
	}
}

const slipSample = "---\nt: x\n---\n# Mine\n\n| Tier | Meaning |\n|---|---|\n| auto | go |\n\n" +
	"| Kind | Tier | When | Note |\n|---|---|---|---|\n| db.drop | never | | gone |\n| payment | hold | n > 5 |\n<!-- aside -->\n| a.*, b | auto | `x = 1` | |\n\n" +
	"```\ncode\n```\n\nTier | Kind\n---|---\nask | mail.send\nnever | shell\n\nThe end.\n\n| Kind | Tier |\n|-|-|\n| wipe | never |\n"

// Every slip of one character is tried: a loss, a swap, and each of some characters put in or over.
func TestNoSlipDropsARule(t *testing.T) {
	clean := Parse("", []byte(slipSample))
	if clean.Broken() || len(clean.Rows) != 6 {
		t.Fatal(clean.Problems)
	}
	for at := range len(slipSample) - 1 {
		before, after := slipSample[:at], slipSample[at+1:]
		slips := []string{before + after, before + after[:1] + slipSample[at:at+1] + after[1:]}
		for _, r := range "x |-\n`#>*\\~:<.—\u00A0\t1" {
			slips = append(slips, before+string(r)+after, before+string(r)+slipSample[at:])
		}
		for _, src := range slips {
			if p := Parse("", []byte(src)); !p.Broken() && len(p.Rows) < len(clean.Rows) {
				t.Errorf("a slip at %q drops a rule", src[max(at-15, 0):min(at+15, len(src))])
			}
		}
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(slipSample)
	f.Add("Kind|Tier|Domain|Limit|Earn|Taints\n-|-\na.x|ask|not b|n 5/day|2|yes\n\nKind|Expect\n-|-\na.x|ask\n")
	f.Fuzz(func(t *testing.T, src string) {
		p := Parse("", []byte(src))
		p.Overruled()
		p.Failed(here, saturday)
		for _, kind := range []string{"a.x", "b", "shell"} {
			if d := decide(t, p, kind, `{"x":1,"command":"cd ."}`); p.Broken() && d.Verdict == Auto {
				t.Fatalf("a broken policy makes %s auto", kind)
			}
		}
	})
}

// A clause that fits narrowly also fits widely, so the same one in a never row overrules it.
func FuzzClause(f *testing.F) {
	for _, seed := range []string{"n <= $1,000.5 and a != x, 'y'", "path under ~/p/*, .", "runs `git push —f`", "not text matches `a+`", "during 1pm-2pm, sat", "only a, n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, clause string) {
		if strings.ContainsAny(clause, "|\r\n") {
			t.Skip()
		}
		p := Parse("", []byte(whenHeader+"| x, shell | auto | "+clause+" |\n| x, shell | never | "+clause+" |\n"))
		for _, kind := range []string{"x", "shell"} {
			d := decide(t, p, kind, `{"a":"x","n":4,"path":"src/a","command":"git push -f","to":"j@a.example"}`)
			if d.Verdict == Auto {
				t.Fatalf("%s is auto: %s", kind, d.Reason())
			}
		}
	})
}

func FuzzPayload(f *testing.F) {
	for _, seed := range []string{`{"a":[{"n":"$1,000"}],"to":"\"A\" <a@b>","url":"//h:1","path":"~/../x"}`, `{"a":1,"a":[`, "\xff\xfe{\x00", `{"method":"aSend"}`} {
		f.Add("x", []byte(seed))
	}
	var lines []string
	for _, clause := range []string{"a.n < 5", "to != *@b", "host = h", "path under .", "text has pin", "a missing", "only a", "a matches x"} {
		lines = append(lines, "* | auto | "+clause, "* | never | "+clause)
	}
	p := rows(f, lines...)
	f.Fuzz(func(t *testing.T, kind string, payload []byte) {
		s, err := Split(Action{Kind: kind, Payload: payload, Dir: here.Root}, here)
		if err != nil || Normal(kind) == KindShell {
			return
		}
		// Whatever fits an auto row here fits its twin too.
		if d := Decide(p.Match(s), Facts{}); d.Verdict == Auto || strings.ContainsAny(d.Reason(), "\n\x1b") {
			t.Fatalf("%s: %q", d.Verdict, d.Reason())
		}
	})
}
