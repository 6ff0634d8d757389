package gate

import (
	"strings"
	"testing"
)

// readings gives how a clause reads a payload: A if an auto row fits or else -,
// and then N if a never row fits, ? if it is in doubt, or else -.
func readings(t *testing.T, kind, clause, payload string) string {
	t.Helper()
	narrow := map[Tier]string{Auto: "A", Ask: "-"}[decide(t, rows(t, kind+" | auto | "+clause), kind, payload).Verdict]
	wide := map[Tier]string{Auto: "-", Ask: "?", Never: "N"}[decide(t, rows(t, kind+" | auto |", kind+" | never | "+clause), kind, payload).Verdict]
	return narrow + wide
}

// clauseCases holds clauses, each followed by its readings of some payloads.
const clauseCases = `
a = x, y*
	AN {"a":"X"}
	AN {"A":["x","Yes/no"]}
	-N {"a":["x","z"]}
	-- {"a":"xx"}
	-- {}
	-- {"a":null}
	-- {"a":[]}
	-- x
	-N {"b":[{"c":{"a":"x"}}]}
	-N {"a":" ｘ\u200b"}
	-N {"a":{"b":"x"}}
	-? {"a":{"b":"z"}}
	-N {"a":"x","A":"z"}
	-N {"a":"x","a":"x"}
	-N {"a":"x",
	-? {"b":1} {"a":"x"}
	-? [{"b":1},
	-N {"\uff41":"x","a":"z"}
a = *b*b*c
	AN {"a":"bbc"}
	-- {"a":"bc"}
	-- {"a":"bbcd"}
a = 20, true
	AN {"a":20.0}
	AN {"a":true}
	-N {"a":"20.00"}
	-- {"a":21}
	-- {"a":false}
a = $1,000
	AN {"a":1000}
	-- {"a":"€1000"}
a != x, y
	AN {"a":"z"}
	-- {"a":"Y"}
	-N {"a":["x","z"]}
	-? {}
	-- {"b":{"a":"x"}}
	-N {"a":"ｘ"}
not a = x
	AN {"a":"z"}
	-? {}
not a != x
	AN {"a":"x"}
	-- {}
a.b = x
	AN {"a":[{"b":"x"},{"b":"x"}]}
	-N {"a":[{"b":"x"},{"c":1}]}
	AN {"a.b":"x"}
	-- {"ab":"x","a":"x","a.":"x","a.bc":"x"}
a.1.b = x
	-N {"a":[{"b":"y"},{"b":"x"}]}
	-- {"a":[{"b":"x"},{"b":"y"}]}
	AN {"a":{"1":{"b":"x"}}}
a.b > 1
	-? {"a":[{"b":0},{"c":2}]}
	-N {"a":[{"b":2},{"c":2}]}
a has cat, "hot dog"
	AN {"a":"a HOT \n dog"}
	AN {"a":"ｃ\u00adat"}
	AN {"a":"c\u0007at"}
	-N {"a":["cat","cow"]}
	-- {"a":"hotdog","b":"cat"}
a has straße or don't or —force
	AN {"a":"STRASSE"}
	AN {"a":"don’t"}
	AN {"a":"x --force"}
a not has cat
	AN {"a":"cow"}
	-- {"a":"cat"}
	-? {}
text has "hot dog", 4111
	AN a hot dog
	AN {"a":[{"b":"hot dog"}],"c":"other"}
	AN {"card":41112}
	-N {"hot dog":1}
	-- {"a":"hot","b":"dog"}
	-N {"a":1,, hot dog
	AN "hot\u0020dog"
	AN [hot dog]
not text has pin
	AN {"a":"b"}
	AN 
	-N {"pin":"b"}
	-- {"a":"b","c":"pin"}
text matches ` + "`^o(k|h)$`" + `
	AN ok
	-N {"a":"ok","b":"more"}
	-N ｏk
	-- OK
text = yes
	AN YES
	-N {"a":"yes","b":"no"}
a matches "^\d+$"
	AN {"a":12}
	-- {"a":"x1"}
a matches ^x\*$ and b = 1
	AN {"a":"x*","b":1}
n < 5
	AN {"n":4.999999999999999999999}
	-- {"n":5}
	-- {"n":6}
	AN {"n":"-$7"}
	AN {"n":"+0.04e2"}
	-- {"n":1e999999999}
	-? {"n":"1,5"}
	-? {"n":"four"}
	-? {"n":""}
	-? {"n":true}
	-? {"n":"1e"}
	-? {}
	-N {"n":[1,9]}
	-N {"n":[1,"x"]}
	-? {"n":[9,"x"]}
	-N {"n":{"value":1}}
n <= 5
	AN {"n":5.0}
	-- {"n":5.01}
	AN {"n":0}
n > 0.5
	AN {"n":".51"}
	-- {"n":0.50}
	-- {"n":0.05}
	-- {"n":-0}
n >= -10
	AN {"n":-10}
	AN {"n":-9}
	-- {"n":-11}
	-- {"n":"$-100"}
n over $1,000.50
	AN {"n":"1,000.51"}
	-- {"n":1000.5}
	AN {"n":"$ 100,000"}
	-? {"n":"€2000"}
	-? {"n":"2000,000"}
	-? {"n":"02,000"}
	-? {"n":",000"}
n under 5
	AN {"n":4}
	-- {"n":5}
n not over 5
	AN {"n":5}
	-? {}
a missing
	AN {}
	AN {"a":" "}
	AN {"a":[]}
	-N {"a":{}}
	-- {"a":{"b":1}}
	-- {"a":0}
	-N {"a":["x",""]}
a.b missing
	-N {"a":[{"b":1},{}]}
	-- {"a":[{"b":1},{"b":2}]}
a not missing
	AN {"a":"x"}
	-- {}
	-- {"a":""}
	-N {"b":{"a":"x"}}
	-N {"a":["x",""]}
only id, Note
	AN {"ID":1,"note":{"x":1}}
	AN {}
	-- {"id":1,"x":2}
	-- [{"id":1}]
	-- id
not only id
	AN {"x":1}
	-- {"id":1}
to = *@a.example
	AN {"to":"\"Doe, Jo\" <jo@A.example>; al@a.example (Al)"}
	AN {"attendees":[{"email":"jo@a.example.","name":"Jo"}]}
	AN {"recipient":"mailto:jo@a.example","cc":""}
	-- {"to":"\"jo@a.example\" <x@b.example>"}
	-N {"to":"x@b.example <jo@a.example>"}
	-N {"to":"\"x@b.example\", jo@a.example"}
	-N {"to":"x@b.example jo@a.example"}
	-N {"to":"jo@a.example","draft":{"bcc":"x@b.example"}}
	-N {"draft":{"to":"jo@a.example"}}
	-N {"to":"jo@a.example","cc":{"id":7}}
	-N {"to":"jo@a.example, +15550100"}
	-N {"to":"x@b.example@a.example"}
	-N {"to":"x%b.example@a.example"}
	-N {"to":"\"x@b.example <jo@a.example>"}
	-- {"to":""}
to = +15550100, #ops
	AN {"to":"Jo <+15550100>, #OPS"}
to != *@a.example
	-? {}
	-- {"to":"jo@a.example"}
host = a.example, ::1
	AN {"url":"HTTPS://u:p@A.example.:8/%zz"}
	AN {"url":"a.example/x://b.example"}
	AN {"url":"http://[::1]:80"}
	AN {"url":"https://a。example"}
	-- {"url":"https://a.example:x@b.example"}
	-- {"url":"https://b.example#@a.example"}
	-- {"url":"b.example?x=://a.example"}
	-N {"url":"https://a.example\\@b.example"}
	-? {"url":"file:///a.example"}
	-? {"url":"https:/a.example"}
	-N {"host":"a.example"}
	-- {"url":"//b.example","host":"a.example"}
during 23:30-07:00
	AN 
during 22:00–23:30, 7am to 9:15pm or mon-fri, Sundays
	-- 
during 00:00-24:00 and during Fri-Sat and during sat-mon and during Saturday
	AN 
during 23:31-23:30
	-- 
not during sat
	-- 
tainted
	-? 
tainted and a = 1
	-- {}
runs ls
	-- ls
not runs ls
	-- ls
runs > 5 and only = x
	AN {"runs":6,"only":"x"}
path under ., ~/docs/
	AN {"path":"new/x"}
	AN {"path":"/h/p"}
	AN {"path":"file:///h/docs/x"}
	AN {"path":"$HOME/docs"}
	AN {"path":"~back"}
	AN {"path":"~/back"}
	-- {"path":"/h/p2"}
	-N {"path":"out/x"}
	-N {"path":"out/../x"}
	-N {"path":"in/../../x"}
	-N {"path":["a","/etc/a"]}
	-? {"path":"~root/x"}
	-? {"path":"https://a.example/x"}
	AN {"path":"cache/https://a.example"}
	-? {"path":"a\u0000"}
	-N {"path":"loop/x"}
	-- {}
path under keys
	AN {"path":"~/.ssh/id"}
	-N {"path":"keys/config"}
	-- {"path":"src/keys/x"}
path under ~/.ssh
	-N {"path":"keys/config"}
	-- {"path":"~/.SSH/id"}
	-- {"path":"~/out"}
path under /
	AN {"path":"/etc"}
path under */.git, ~/w/*/docs
	AN {"path":".git"}
	AN {"path":"sub/.git/config"}
	AN {"path":"~/w/a/docs/x"}
	-- {"path":"~/w/a/x"}
	-- {"path":".github/x"}
path not under .
	AN {"path":"/etc/x"}
	-- {"path":"src/x"}
	-N {"path":"out/x"}
path = .env, *.pem, ./src/*.go
	AN {"path":".env"}
	-N {"path":"sub/.env"}
	AN {"path":"/etc/a.pem"}
	-- {"path":"a.PEM"}
	AN {"path":"src/a/b.go"}
	-- {"path":"x/src/b.go"}
	-- {"path":".env/x"}
path has .ssh
	AN {"path":"keys/id"}
file under ~/out
	AN {"file":"out/deep"}
`

func TestClauses(t *testing.T) {
	var clause string
	for line := range strings.SplitSeq(strings.Trim(clauseCases, "\n"), "\n") {
		step, indented := strings.CutPrefix(line, "\t")
		if !indented {
			clause = line
		} else if got := readings(t, "x", clause, step[3:]); got != step[:2] {
			t.Errorf("%s on %s: got %s, want %s", clause, step[3:], got, step[:2])
		}
	}
}

func TestRecursionReachesWhatIsBelow(t *testing.T) {
	for _, c := range []struct{ clause, path, want string }{
		{"path under ~/out/deep", "~/out", "-N"},
		{"path under ~/out/deep", "~/ou", "--"},
		{"path = ~/out/*", "~/out", "-N"},
		{"path = ~/out/deep/*.key", "~/out", "-N"},
		{"path = ~/out/*.key", "~/out", "--"},
		{"path = ./prod.db", ".", "-N"},
		{"path = ./absent.db", ".", "--"},
		{"path = */.git/hooks/*", ".", "-N"},
		{"path under */.git/hooks", ".git", "-N"},
		{"path under */.git/hooks", "src", "--"},
		{"path = */.env", ".", "--"},
		{"path not under ~/out/deep", "~/out", "-N"},
	} {
		if got := readings(t, "file.read", c.clause, `{"recursive":true,"path":"`+c.path+`"}`); got != c.want {
			t.Errorf("%s below %s: got %s, want %s", c.clause, c.path, got, c.want)
		}
	}
	verdicts(t, rows(t, "file.read, file.delete | auto |", "file.* | never | path under ~/out/deep"),
		`auto file.read {"path":"~/out"}`, `auto file.read {"path":"~/out","recursive":false}`, `never file.delete {"path":"~/out"}`,
		"never file.read ~/out/deep/x", "auto file.read  ")
	verdicts(t, rows(t, "file.delete, file.read | auto | path under ."), `ask file.delete {"path":"~/back"}`, `auto file.read {"path":"~/back"}`, "ask file.read a.txt")
	verdicts(t, rows(t, "web.fetch | auto |", "* | never | host = a.example"), "never web.fetch https://a.example/", "ask x https://a.example/")
}

// Each way to type a clause means what the first in its list does.
func TestClausesAsTyped(t *testing.T) {
	for _, same := range [][]string{
		{"n <= 5 and c = USD", "N<=5 AND C=USD", "`n <= 5` and `c = USD`", "`n <= 5 and c = USD`", "`n` ≤ `5`, and c == “USD”.", "n &lt;= 5<br>and c = USD.", `n \<= "5" and c = 'USD'`, "c = USD and n =< 5"},
		{"n >= 5", "n≥5", "n => 5.", "not not n >= 5"},
		{"n > 5", "n OVER 5", "`n` `over` 5"},
		{"n < 5", "n under `5`"},
		{"a != x", "a ≠ x", "a <> x", "a not = x", "not `a = x`"},
		{`text has a, "b c"`, "text has `a` or ‘b c’", "text has b c, or a,", "text has `a, b c`", "text has `\"b c\"`, A"},
		{`text has "x and y", "it's"`, "text has `x and y`, 'it's'"},
		{"to = *@a.example, b_c@d.example", `to = \*@a.example, b\_c@d.example`, "to = *@a.example, [b_c@d.example](mailto:b_c@d.example)", "to = <b_c@d.example>, *@a.example"},
		{"runs git push --force, rm", "runs `git push —force`, `rm`", "`runs git push --force, rm`", "Runs `rm, git push --force`", "`runs rm` or `git push --force`"},
		{"text matches `a|b`", "text matches `a\\|b`", "``text matches `a|b` ``"},
		{"tainted", "Tainted.", "`tainted`"},
		{"a missing", "A Missing."},
		{"path under .", "path under `.`", `path under "."`},
	} {
		want := rows(t, "x | never | "+same[0]).Rows[0].ID()
		for _, typed := range same[1:] {
			if row := rows(t, "x | never | "+typed).Rows[0]; row.ID() != want {
				t.Errorf("%s reads as %s, not as %s", typed, row.scope(), same[0])
			}
		}
	}
	verdicts(t, rows(t, "x | auto | a has `yes, please`"), `ask x {"a":"yes"}`, `auto x {"a":"yes, please"}`)
	verdicts(t, rows(t, "shell | auto |", `shell | never | runs git push –force, rm –rf, git commit -m "a, b"`),
		"never shell git push --force", "never shell rm -rf x", "never shell git commit -m 'a, b'", "auto shell git commit -m a")
	verdicts(t, rows(t, "x | auto | a has game over now, not now and b = *?x=1, y"), `auto x {"a":"not now","b":"y"}`)
}

func TestBadClauses(t *testing.T) {
	for clause, want := range map[string]string{
		"amount is 5":                 "unknown clause",
		"text hass x":                 "did you mean has",
		"rusn ls":                     "did you mean runs",
		"a =~ x":                      "unknown clause",
		"a = 1 and":                   "unknown clause",
		"= 5":                         "name of a field",
		"**a** = 5":                   "name of a field",
		"a..b = 5":                    "name of a field",
		".a = 5":                      "name of a field",
		"5 > n":                       "name of a field",
		"n < 1,5":                     "not a number",
		"n under 20 USD":              "not a number",
		"n under $1,5":                "not a number",
		"n > 5 or a = b":              "not a number",
		"n = 1,000":                   "one number or a list",
		"a =":                         "value is missing",
		"a = x,, y":                   "value is missing",
		`a has "x`:                    "not closed",
		"a has `x":                    "not closed",
		`a has x"`:                    "not closed",
		`a has x "y"`:                 "more than a value",
		`a has "x" "y"`:               "cannot read",
		`a has ""`:                    "not a phrase",
		"only a, *":                   "not a phrase or a field",
		"a = x or b = y":              "more than a value",
		"a=x, b=y":                    "more than a value",
		"a = x; b > 1":                "more than a value",
		"a = x, b has y":              "more than a value",
		"a has x or text has y":       "more than a value",
		"a = x or b missing":          "more than a value",
		"a = x or tainted":            "more than a value",
		"a = x, not y":                "more than a value",
		"runs ls, runs cat":           "more than a value",
		"runs ls nad tainted":         "more than a value",
		`a = b\|c`:                    "like a list",
		"runs rm / dd":                "like a list",
		"a missing b":                 "cannot read",
		"a matches `(`":               "missing closing",
		"a matches":                   "no expression",
		"a matches `x":                "no expression",
		"during 25:00-26:00":          "cannot read the time",
		"during 09:00":                "cannot read the time",
		"during s":                    "cannot read the time",
		"during mon-09:00":            "cannot read the time",
		"tainted or during sat":       "cannot read",
		"a = 1 and ~~b = 2~~":         "struck through",
		"a has caf\xe9":               "not UTF-8",
		"text has x and text matches": "no expression",
	} {
		p := Parse("p.md", []byte(whenHeader+"| x | auto | "+clause+" |\n"))
		if len(p.Rows) > 0 || !p.Broken() {
			t.Errorf("%s was accepted as %s", clause, p.Rows[0].scope())
		} else if got := p.Locate(p.Problems[0]); !strings.Contains(got, want) || !strings.HasPrefix(got, "p.md:3: ") {
			t.Errorf("%s: got %q, want %q", clause, got, want)
		}
	}
}
