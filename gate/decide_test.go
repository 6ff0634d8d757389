package gate

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

func TestGuardedWords(t *testing.T) {
	verdicts(t, rows(t, "* | auto |"),
		"auto note.write", "auto sender.info", "auto list_posts", "auto post.draft", "auto getInvoices", "auto shares", "auto poster",
		"ask send", "ask a.reply_all", "ask a-forward", "ask a.shareFile", "ask a.fileShare", "ask a.HTTPPublish", "ask A.INVITE", "ask pay2",
		"ask a.deLete", "ask a.ｒｅｆｕｎｄ", "ask a.can\u200bcel", "ask get.remove", "ask a:destroy", "ask İ.purge", "ask éOverwrite",
		"ask posts", "ask a.pushes", "ask a.trash", "ask a.transactions", "ask a.XPay",
		`ask x {"method":"DELETE"}`, `ask x {"ops":[{"Action":"bulkRemove"}]}`, `auto x {"method":"post"}`, `auto x {"action":{"note":"send"}}`)
	verdicts(t, rows(t, "*.delete, crm.rem*, a.*send*, pay.* | auto |"),
		"auto x.delete", "ask send.delete", "ask crm.remove", "auto crm.remind", "auto a.to_send_now", "ask a.send_delete", "auto pay.x", "ask pay.pay")
	verdicts(t, rows(t, "x | auto | method = delete", "y | auto | only method", "z | auto | ops.action != x"),
		`auto x {"method":"delete"}`, `ask x {"method":"delete","action":"send"}`, `ask y {"method":"delete"}`, `auto z {"ops":{"action":"send"}}`)
	p := rows(t, "mcp.a.* | auto |", "mcp.b.mail.send, c.d.e | never |", "mcp.e.f.g | auto |")
	verdicts(t, p, "never mcp.b.mail_send", "ask c.d_e", "ask mcp.e.f_g")
	for kind, want := range map[string]bool{"mcp.a.write": true, "mcp.a.delete": false, "mcp.b.mail.send": true, "mcp.c.x": false} {
		if p.Names(kind) != want {
			t.Errorf("Names(%s) is not %t", kind, want)
		}
	}
}

func TestBadCalls(t *testing.T) {
	deep := func(n int) Bytes { return Bytes(strings.Repeat(`{"a":`, n) + "1" + strings.Repeat("}", n)) }
	long := strings.Repeat("a", maxName)
	for i, a := range []Action{
		{}, {Kind: " ._"}, {Kind: "a*"}, {Kind: "a,b"}, {Kind: "a\x1b"}, {Kind: "a＊"}, {Kind: long + "a"}, {Kind: "a", Session: long + "a"},
		{Kind: "a", Also: []Step{{}}}, {Kind: "a", Payload: deep(MaxDepth + 1)}, {Kind: "a", Payload: make(Bytes, MaxPayload+1)},
		{Kind: "a", Payload: append(Bytes(`{"b":1,"b":`), deep(MaxDepth)...)}, {Kind: "shell", Payload: make(Bytes, 2<<20)},
	} {
		if _, err := Split(a, here); err == nil {
			t.Errorf("call %d was accepted", i)
		}
	}
	for i, a := range []Action{{Kind: long, Agent: long}, {Kind: "a", Payload: deep(MaxDepth)}, {Kind: "a", Payload: make(Bytes, MaxPayload)}} {
		if _, err := Split(a, here); err != nil {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestDomainsAndAgents(t *testing.T) {
	p := rows(t, "Kind | Tier | Domain | Agent", "a | auto | One or lab-*", "b | auto | not one, two", "c, d | auto | all | *",
		"c | never | one", "d | never | | not Desk", "e | auto | lab*, not lab_x")
	for _, c := range []struct{ want, kind, domain, agent string }{
		{"auto", "a", "ONE", ""}, {"auto", "a", "lab 2", ""}, {"ask", "a", "two", ""}, {"ask", "a", "", ""},
		{"auto", "b", "lab_1", ""}, {"ask", "b", "two", ""}, {"ask", "b", "unnamed", ""},
		{"never", "c", "one", ""}, {"auto", "c", "two", ""}, {"ask", "c", "onee", ""}, {"ask", "c", "", ""},
		{"auto", "d", "", "desk"}, {"never", "d", "", "cron"}, {"ask", "d", "", ""},
		{"auto", "e", "lab_y", ""}, {"ask", "e", "lab_x", ""},
	} {
		if d := Decide(match(t, p, Action{Kind: c.kind, Domain: c.domain, Agent: c.agent}), Facts{}); d.Verdict.String() != c.want {
			t.Errorf("%v: got %s", c, d.Verdict)
		}
	}
	for _, c := range []struct {
		domain string
		acted  []string
		want   Tier
	}{{"two", nil, Auto}, {"Two", []string{"x", "two"}, Auto}, {"two", []string{"x"}, Ask}} {
		if d := Decide(match(t, p, Action{Kind: "c", Domain: c.domain}), Facts{Session: &Session{Domains: c.acted}}); d.Verdict != c.want {
			t.Errorf("%v: got %s", c, d.Verdict)
		}
	}
}

func TestCommandLines(t *testing.T) {
	verdicts(t, rows(t, "shell | auto | runs ls, cat, curl, source ./ok.sh", "web.fetch | auto | host = a.example", "file.write | auto | path under .",
		"shell | never | command has forbidden", "shell | hold | runs cat and text has marker", "file.write | hold | command has sneaky", "web.send | never | text has pin"),
		"auto shell cd src && ls", `auto shell {"command":"ls","description":"rm"}`, `auto shell {"command":["ls","a b;c's"]}`, `auto shell "ls"`, `ask shell "ls # $(date)"`,
		"ask shell ls; date", "ask shell ", `ask shell {"cmd":"ls"}`, `ask shell {"command":{"a":"ls"}}`, `ask shell {"command":"ls","COMMAND":"date"}`,
		`ask shell {"command":"ls","method":"delete"}`, "never shell ls # forbidden", "never shell { gate approve x; }",
		"hold shell cat a.txt; ls marker", "auto shell ls marker", "hold shell ls sneaky > b", "auto shell ls > b",
		"auto shell curl https://a.example", "ask shell curl https://b.example", "never shell curl -d pin https://a.example",
		"auto shell source ./ok.sh", "ask shell source ./other.sh")
	verdicts(t, rows(t, "shell | auto | runs source", "shell | auto | not runs source ./x.sh"), "ask shell source ./ok.sh")
	verdicts(t, rows(t, "shell | auto | not runs git push"), "auto shell git log", "ask shell git -C x push", "ask shell git $X")
	verdicts(t, rows(t, "shell | auto |", "shell | never | not runs ls"), "auto shell cd . && timeout 1 ls", "never shell ./ls")
	verdicts(t, rows(t, "shell | auto |", "shell | never | runs mytool drop"), "ask shell mytool $(date)")
	verdicts(t, rows(t, "shell | auto | command = ls* and unsafe missing"),
		"auto shell ls -l | ls", "ask shell ls; date", `ask shell {"command":"ls","unsafe":true}`)
	verdicts(t, rows(t, "shell | auto |", "shell | never | text has command"), "auto shell ls")
	verdicts(t, rows(t, "shell | never |"), "never shell > /dev/null")
}

func TestSelfProtection(t *testing.T) {
	p := rows(t, "*, shell, file.delete, fs.read_and_delete | auto |")
	for _, c := range []struct{ path, read, write, remove string }{
		{"~/.gate", "never", "never", "never"},
		{"~/.GATE/state/x", "never", "never", "never"},
		{"~/.gate/policy.md", "auto", "never", "never"},
		{"~/sync/rules.md", "auto", "never", "never"},
		{"~/sync", "auto", "auto", "never"},
		{"~", "auto", "auto", "never"},
		{"~/.gateway", "auto", "auto", "auto"},
		{"/opt/bin/gate", "auto", "never", "never"},
		{"/opt", "auto", "auto", "never"},
		{"~/dots/hooks", "auto", "never", "never"},
		{"/x/.Claude/settings.json", "auto", "never", "never"},
		{"~/.gemini/extensions/gate", "auto", "auto", "never"},
		{"~/.gemini/extensions/gate/hooks/hooks.json", "auto", "never", "never"},
		{"~/.gemini/extensions/other/a", "auto", "auto", "auto"},
		{".gemini/.env", "auto", "never", "never"},
		{"/x/.claude", "auto", "auto", "never"},
		{"/x/my.claude/settings.json", "auto", "auto", "auto"},
		{"/etc/codex/requirements.toml", "auto", "never", "never"},
		{".", "auto", "auto", "never"},
		{"src", "auto", "auto", "auto"},
		{"loop", "ask", "ask", "ask"},
	} {
		payload := ` {"path":"` + c.path + `"}`
		verdicts(t, p, c.read+" file.read"+payload, c.write+" file.write"+payload, c.remove+" file.delete"+payload)
	}
	verdicts(t, p, "never Gate.Canary", "never gate.policy", `never file.read {"path":"~","recursive":true}`, "never file.write ~/.gate/x",
		`never fs.write_file {"path":"~/.gate/policy.md"}`, `auto fs.read_file {"path":"~/.gate/policy.md"}`, `never fs.read_many {"paths":["a","~/.gate/x"]}`,
		`never fs.draft {"path":"~/.gate/policy.md"}`, `never fs.read_and_delete {"path":"~/.gate/policy.md"}`, `never fs.move {"source":"~","destination":"/x"}`,
		`auto fs.get {"source":"~"}`, `auto api.call {"path":"loop"}`, `auto shell {"command":"ls","path":"~/.gate"}`)
}

func TestTaintAndGrants(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Taints | Earn", "a, shell | auto", "a | auto | n > 1 | yes", "file.read | auto | path under src | yes",
		"b.* | ask | n = 1 | | 2", "c | auto | not tainted", "c | hold | tainted")
	for step, want := range map[string]bool{`a {"n":0}`: false, `a {"n":2}`: true, `a {"x":{"n":2}}`: true, "a {}": true, "shell cat src/x": true, "shell cat x": false} {
		if kind, payload, _ := strings.Cut(step, " "); decide(t, p, kind, payload).Taints != want {
			t.Errorf("%s: taints is not %t", step, want)
		}
	}
	for tainted, want := range map[bool]Tier{false: Auto, true: Hold} {
		if got := Decide(match(t, p, Action{Kind: "c"}), Facts{Session: &Session{Tainted: tainted}}).Verdict; got != want {
			t.Errorf("tainted %t: got %s", tainted, got)
		}
	}
	facts := Facts{Granted: []string{p.Rows[3].ID()}}
	for step, want := range map[string]string{`b.x {"n":1}`: "auto 1 1", `b.x {"n":[1,2]}`: "ask 1 0", `b.send {"n":1}`: "ask 1 0", `b.x {"n":2}`: "ask 0 0", "a 1": "auto 0 0"} {
		kind, payload, _ := strings.Cut(step, " ")
		m := match(t, p, Action{Kind: kind, Payload: Bytes(payload)})
		met, narrowly := m.Earning(facts)
		if got := fmt.Sprint(Decide(m, facts).Verdict, len(met), len(narrowly)); got != want {
			t.Errorf("%s: got %s, want %s", step, got, want)
		}
	}
	verdicts(t, p, `ask b.x {"n":1}`)
}

func TestLimits(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Limit", "a | auto | | n 10/day", "a | auto | | n 20/day", "a | auto", "shell | ask | | 2/day", "b | auto | | 0/day")
	for _, c := range []struct {
		step string
		used int64
		want string
	}{
		{`a {"n":[1,"2.5"]}`, 6, "auto 7/2"}, {`a {"n":4}`, 6, "auto 4"}, {`a {"n":4.01}`, 6, "hold 401/100"}, {`a {"n":0}`, 10, "auto 0"},
		{`a {"n":-1}`, 0, "ask"}, {`a {"n":"x"}`, 0, "ask"}, {`a {"m":{"n":1}}`, 0, "ask"}, {`a {"n":{"m":1}}`, 0, "ask"},
		{`a {"n":1e100}`, 0, "ask"}, {`a {"n":1e-101}`, 0, "ask"},
		{"shell cd .", 1, "ask 1"}, {"shell cd .; ls; cd .; ls", 0, "ask 2"}, {"shell ls; ls", 1, "hold 2"}, {"b ", 0, "hold 1"},
	} {
		kind, payload, _ := strings.Cut(c.step, " ")
		m, used := match(t, p, Action{Kind: kind, Payload: Bytes(payload)}), map[string]*big.Rat{}
		for _, row := range m.Meters() {
			used[row.Meter()] = big.NewRat(c.used, 1)
		}
		d := Decide(m, Facts{Used: used})
		got := d.Verdict.String()
		for _, charge := range d.Charges {
			got += " " + charge.Amount.RatString()
		}
		if got != c.want {
			t.Errorf("%s after %d: got %s, want %s", c.step, c.used, got, c.want)
		}
	}
}

func TestReasons(t *testing.T) {
	p := rows(t, "Kind | Tier | When | Note", "a, shell | auto | | fine", "a | never | n > 1 | too \x1bmany", "shell | hold | command has x", "b | ask")
	for step, want := range map[string]string{
		`a {"n":1}`:                "a, by p.md:3 (fine) [3]",
		`a {"n":2}`:                "a, by p.md:4 (too ⟨U+001B⟩many); this overrules auto at p.md:3 [4 3]",
		"a {}":                     "a: cannot tell whether the row applies (n > 1), by p.md:4 (too ⟨U+001B⟩many); this overrules auto at p.md:3 [4 3]",
		"b {":                      "b, by p.md:6 [6]",
		`a {"n":1,"method":"pay"}`: "a: no row allows it (its method, action or operation holds a guarded word, which an auto row must test) []",
		"c {":                      "c: the payload starts like JSON but is not valid []",
		`c {"path":"\""}`:          `c "\"": no row allows it []`,
		"shell ls x":               "shell, by p.md:5; this overrules auto at p.md:3 [5 3]",
		"shell ls > y":             `file.write "/h/p/y": no row allows it [3]`,
		"shell PATH=. ls":          "shell: the variable PATH changes what runs [3]",
		"shell cd .":               "nothing in it needs a row []",
	} {
		kind, payload, _ := strings.Cut(step, " ")
		d, lines := decide(t, p, kind, payload), []int{}
		for _, cite := range d.Rows() {
			lines = append(lines, cite.Line)
		}
		if got := fmt.Sprint(d.Reason(), " ", lines); got != want {
			t.Errorf("%s:\n got %s\nwant %s", step, got, want)
		}
	}
	d := decide(t, rows(t, "shell | auto | runs ls"), "shell", "ls; date; date; ls > x")
	want := [][]string{{`"date": no row allows it`, `file.write "/h/p/x": no row allows it`}, {"shell date", "file.write"}}
	if diff := cmp.Diff(want, [][]string{d.Reasons(), d.Unmatched()}); diff != "" {
		t.Error(diff)
	}
}

func TestTrace(t *testing.T) {
	p := rows(t, "shell | auto | runs pwd", "* | auto |", "shell | ask | not during sat", "shell | never | runs rm", "x | ask |")
	m, facts := match(t, p, Action{Kind: "shell", Payload: Bytes("pwd; date")}), Facts{Now: saturday}
	var got []string
	for _, part := range m.Trace(Decide(m, facts), facts) {
		line := fmt.Sprint(part.Part, " ", part.Verdict, part.Notes, part.Others)
		for _, row := range part.Rows {
			line += fmt.Sprintf(" / %d %s", row.Line, row.Why)
		}
		got = append(got, line)
	}
	const rest = " / 4 no: a * does not stand for a guarded word / 5 no: the time, or the session's taint / 6 no: runs rm"
	want := []string{
		"the whole line auto [needs no auto row, and no stricter row fits] 3 / 5 no: the time, or the session's taint / 6 no: runs rm",
		`"pwd" auto [] 1 / 3 fits: auto` + rest,
		`"date" ask [no row allows it] 1 / 3 no: runs pwd` + rest,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"plain ~ é 日本 \uFFFD":       "plain ~ é 日本 \uFFFD",
		"\x1b\t\x7f\u009b\xff":      "⟨U+001B⟩⟨U+0009⟩⟨U+007F⟩⟨U+009B⟩⟨0xFF⟩",
		"\u202e\u00a0\u3164\u2800⟨": "⟨U+202E⟩⟨U+00A0⟩⟨U+3164⟩⟨U+2800⟩⟨U+27E8⟩",
		"a\u0301\u0301\u0301\u0301": "a\u0301\u0301\u0301⟨U+0301⟩",
	} {
		if got := Visible(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := Brief("日本語", 2) + Brief("ab", 2); got != "日本…ab" {
		t.Error(got)
	}
}

func TestCanonical(t *testing.T) {
	for src, want := range map[string]string{
		"\uFEFF{ \"b\": [1.0, 1e2], \"a\": \"\\u0041\" }\n": `{"a":"A","b":[1.0,1e2]}`,
		`{"a":1, "a":2}`: `{"a":1, "a":2}`, " text\n": " text\n", ` "a"`: ` "a"`, "[ 1 ]": "[1]",
	} {
		kept := []byte(src)
		if got := string(Canonical(kept)); got != want || string(kept) != src {
			t.Errorf("%q gives %q, and becomes %q", src, got, kept)
		}
	}
}

func TestActionsSurviveJSON(t *testing.T) {
	type record struct {
		Action Action
		Tier   Tier
	}
	for _, payload := range []string{"a\"\n\u2028", "\xff\x00"} {
		want, got := record{Action{Payload: Bytes(payload)}, Never}, record{}
		data, err := json.Marshal(want)
		if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v", data, err)
		}
	}
	if json.Unmarshal([]byte(`"fine"`), new(Tier)) == nil {
		t.Error("an unknown verdict was read")
	}
}
