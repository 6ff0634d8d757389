package gate

import (
	"fmt"
	"testing"
)

func sampleTable(n int, commands bool) []byte {
	clauses := []string{"amount <= 20 and currency = USD", "", "to = *@acme.example", `text has password, "api key"`, ""}
	table := []byte("| Kind | Tier | When | Note |\n|---|---|---|---|\n")
	for i := range n {
		kind, when := fmt.Sprintf("app%d.update", i), clauses[i%5]
		if commands {
			kind, when = "shell", fmt.Sprintf("runs tool%d deploy", i)
		}
		table = fmt.Appendf(table, "| %s | %s | %s | rule %d |\n", kind, []string{"auto", "auto", "ask", "never", "hold"}[i%5], when, i)
	}
	return table
}

func BenchmarkParse1000Rows(b *testing.B) {
	for name, commands := range map[string]bool{"kinds": false, "commands": true} {
		src := sampleTable(1000, commands)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if Parse("", src).Broken() {
					b.Fatal("the table is broken")
				}
			}
		})
	}
}

// BenchmarkDecide matches 50 rows and decides, for an action that has been split already.
func BenchmarkDecide(b *testing.B) {
	for name, a := range map[string]Action{
		"kinds":    {Kind: "app45.update", Payload: Bytes(`{"amount":12.5,"currency":"USD"}`)},
		"commands": {Kind: "shell", Payload: Bytes("tool45 deploy now")},
	} {
		p := Parse("", sampleTable(50, a.Kind == KindShell))
		s := match(b, p, a).subject
		b.Run(name+", matched already", func(b *testing.B) {
			m := p.Match(s)
			for b.Loop() {
				if Decide(m, Facts{}).Verdict != Auto {
					b.Fatal("not auto")
				}
			}
		})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, pt := range s.parts {
					pt.memo = memo{}
				}
				if Decide(p.Match(s), Facts{}).Verdict != Auto {
					b.Fatal("not auto")
				}
			}
		})
	}
}
