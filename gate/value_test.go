package gate

import (
	"strings"
	"testing"
)

// TestValuesAsMeant uses the notation of readings.
func TestValuesAsMeant(t *testing.T) {
	for _, c := range []struct{ kind, clause, payload, want string }{
		{"x", "text has **password**", "my password", "AN"},
		{"x", "text has *secret*, sk-*", "sk-1", "AN"},
		{"x", "text has **a b, pin**", "pin", "AN"},
		{"x", "text has SELECT *", "select a", "--"},
		{"x", `text has "pin*"`, "pin", "--"},
		{"x", "text has pin (any case)", "pin", "-N"},
		{"x", "text has eval(, exec(, f()", "eval(", "AN"},
		{"x", "text has rm -rf / --now", "rm -rf / --now", "AN"},
		{"x", "text not has `pin, key`", "pin", "--"},
		{"x", "text matches `don’t`", "don’t", "-N"},
		{"x", "a = **b**", `{"a":"b"}`, "AN"},
		{"x", "a = **b**", `{"a":"abc"}`, "-N"},
		{"x", "a = Ann’s", `{"a":"Ann’s"}`, "AN"},
		{"x", "a = Invoice (copy)", `{"a":"Invoice (copy)"}`, "AN"},
		{"x", "a = Terms & Conditions, R & D", `{"a":"r & d"}`, "AN"},
		{"x", "a = Bob has left, Game over man", `{"a":"game over man"}`, "AN"},
		{"x", "a = Payment missing", `{"a":"payment missing"}`, "AN"},
		{"x", "a = Sync (Ann / Bo)", `{"a":"Sync (Ann / Bo)"}`, "AN"},
		{"x", "a = env=prod, env=dev", `{"a":"env=dev"}`, "AN"},
		{"x", "a = text/html; charset=utf-8", `{"a":"text/html; charset=utf-8"}`, "AN"},
		{"x", "text has ; rm, 1 = 1", "or 1 = 1", "AN"},
		{"x", "command = make && make test", `{"command":"make && make test"}`, "AN"},
		{"x", `a \= \[urgent\] \- now\!`, `{"a":"[urgent] - now!"}`, "AN"},
		{"x", "path under ~/Work & Life/Handed over files", `{"path":"~/Work & Life/Handed over files/a"}`, "AN"},
		{"x", "path = ~/Screen Shot *.png", `{"path":"~/Screen Shot 1.png"}`, "AN"},
		{"x", "a matches ^b\\.c and d = `e`", `{"a":"bxc","d":"e"}`, "--"},
		{"x", "to = *@r.example", `{"to":"a@r.example","cc":{},"notify":{"email":false}}`, "AN"},
		{"x", "to != *@r.example", `{"to":"a@r.example","cc":{},"notify":{"email":false}}`, "--"},
		{"x", "to = Ann <a@r.example>", `{"to":"a@r.example"}`, "AN"},
		{"x", "to = @r.example", `{"to":"a@r.example"}`, "-N"},
		{"x", "to = r.example", `{"to":"a@r.example"}`, "-N"},
		{"x", "to = @r.example", `{"to":"@r.example"}`, "AN"},
		{"x", "to = a@r.example", `{"to":"['a@r.example']"}`, "AN"},
		{"x", "to = a@r.example", `{"to":"mailto:a@r.example?subject=x"}`, "AN"},
		{"x", "to = *@r.example", `{"to":"mailto:a@r.example?cc=b@s.example"}`, "-?"},
		{"x", "cc = *@r.example", `{"cc":"Bo <b@r.example>"}`, "AN"},
		{"x", "mail.from = *@r.example", `{"mail":{"from":"Bo <b@r.example>"}}`, "AN"},
		{"x", "recipient = *@r.example", `{"recipient":"x@s.example, b@r.example"}`, "-N"},
		{"x", "cc != *@r.example", `{"cc":"x@s.example, b@r.example"}`, "-N"},
		{"x", "from = Bo <b@r.example>", `{"from":"Bo <b@r.example>"}`, "AN"},
		{"x", "host = https://r.example/", `{"url":"https://r.example/a"}`, "AN"},
		{"x", "path = src/**/*.go", `{"path":"src/a.go"}`, "AN"},
		{"x", "path = **/src/**", `{"path":"src/a.go"}`, "AN"},
		{"x", "path = ~/.ssh/", `{"path":"~/.ssh/id"}`, "-N"},
		{"x", "path under **~/.ssh**", `{"path":"~/.ssh/id"}`, "AN"},
		{"x", "path under ~/.ssh (keys)", `{"path":"~/.ssh/id"}`, "-N"},
		{"x", "path under ~/Box (Work)", `{"path":"~/Box (Work)/a"}`, "AN"},
		{"x", `path under ~/My\ Docs`, `{"path":"~/My Docs/a"}`, "AN"},
		{"x", "path under ~/Ann’s", `{"path":"~/Ann’s/a"}`, "AN"},
		{"x", "path under ~/Café", `{"path":"~/Cafe\u0301/a"}`, "-N"},
		{"x", "during mon-fri or 23:00-24:00", "", "AN"},
		{"x", "tainted = no", `{"tainted":"no"}`, "-?"},
		{"x", "payload.a = b", `{"a":"b"}`, "-N"},
		{"x", "payload has pin", "pin", "-N"},
		{"x", "a = yes", `{"a":true}`, "-N"},
		{"x", "a = true", `{"a":1}`, "-N"},
		{"x", "a = 1", `{"a":"yes"}`, "--"},
		{"x", "a = true", `{"a":0}`, "--"},
		{"x", "to = *@r.example", `{"to":"a@r.example","bcc_emails":["b@s.example"]}`, "-N"},
		{"x", "to = *@r.example", `{"ccRecipients":[{"emailAddress":{"address":"a@r.example"}}]}`, "-N"},
		{"x", "to = *@r.example", `{"to":"a@r.example","topic":"b@s.example"}`, "AN"},
		{"x", "to = *@r.example", `{"to":"a@r.example <b>"}`, "-N"},
		{"x", "host = *.r.example", `{"url":"https://s.example;.r.example"}`, "-?"},
		{"x", "path under .", `{"path":"$TMPDIR/a"}`, "-N"},
		{"x", "path under /tmp", `{"path":"$TMPDIR/a"}`, "-?"},
		{"x", "path under .", `{"path":"$id/page.tsx"}`, "AN"},
		{"x", "path under ~/.ssh", `{"path":"FILE://localhost/h/p/%2e%2e/.ssh/id"}`, "AN"},
		{"x", "path under ~/.ssh", `{"path":"file:/h/.ssh/id"}`, "AN"},
		{"file.read", "path under ~/.ssh", `{"file_path":"~/.ssh/id"}`, "-N"},
		{"file.read", "path under ~/.ssh", `{"paths":["a","~/.ssh/id"]}`, "-N"},
		{"shell", "Runs Git Push —Force", "git push --force", "AN"},
		{"shell", "RUNS GIT PUSH -F", "git push -f", "AN"},
		{"shell", "runs git Push", "git push", "-N"},
		{"shell", "runs Git branch -D", "git branch -d a", "--"},
		{"shell", "runs git push ..., git pull …", "git push a; git pull b", "AN"},
		{"shell", "runs git push (any branch)", "git push", "-N"},
	} {
		if got := readings(t, c.kind, c.clause, c.payload); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.clause, c.payload, got, c.want)
		}
	}
}

func TestValuesThatCouldNeverFit(t *testing.T) {
	for clause, want := range map[string]string{
		"text has pin; key":             "like a list",
		"text has pin / key":            "like a list",
		"text has pin，key":              "like a list",
		"runs rm; dd":                   "like a list",
		"path under ~/.ssh ~/.aws":      "like a list",
		"path = *.pem *.key":            "like a list",
		"path = *.{pem,key}":            "does not make a list",
		"a = [b, c]":                    "does not make a list",
		"a = (b or c)":                  "does not make a list",
		"a === b":                       "like an operator",
		"a = > 5":                       "like an operator",
		"a = !b":                        "like an operator",
		"text has a or title has b":     "more than a value",
		"memo has a or memo has b":      "more than a value",
		"text has a or amount >5":       "more than a value",
		"text has a or tainted":         "more than a value",
		"a = USD & EUR":                 "more than a value",
		"a = b & Only c":                "more than a value",
		"a = b c has d":                 "more than a value",
		"path = *.pem under ~/a":        "more than a value",
		"a = b or path under src":       "more than a value",
		"a = b or during sat":           "more than a value",
		"path under ~/a except b":       "more than a value",
		"runs git push but not to dev":  "more than a value",
		"path under ~/. ssh":            "space after a dot",
		"path under ~root/a":            "cannot tell where",
		"path under $PROJECT":           "cannot tell where",
		"to = a@r.example b@r.example":  "not one address",
		"to = *@r. example":             "not one address",
		"host = localhost:8080":         "not a host",
		"host = r.example/docs":         "not a host",
		"runs git push <remote>":        "to the letter",
		"text matches /pin/i":           "to the letter",
		"during mon-fri, 09:00-17:00":   "either or both",
		"during `sat, 09:00-17:00` and": "either or both",
	} {
		p := Parse("p.md", []byte(whenHeader+"| x | auto | "+clause+" |\n"))
		if !p.Broken() {
			t.Errorf("%s was accepted as %s", clause, p.Rows[0].scope())
		} else if got := p.Locate(p.Problems[0]); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", clause, got, want)
		}
	}
}

func TestClausesOnTheCaller(t *testing.T) {
	p := rows(t, "* | auto |", "a | never | agent = Cron", "b | never | domain = ac*", "c | never | tainted = yes", "d | never | tainted != true", "e | never | agent = desk")
	for kind, want := range map[string]Tier{"a": Never, "b": Never, "c": Never, "d": Auto, "e": Auto} {
		m := match(t, p, Action{Kind: kind, Agent: "cron", Domain: "acme"})
		if got := Decide(m, Facts{Session: &Session{Tainted: true}}).Verdict; got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
