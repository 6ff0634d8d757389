package gate

import (
	"strings"
	"testing"
)

const shortTable = "| Kind | Tier | When | Note |\n|-|-|-|-|\n| x | auto | | |\n"

func TestLinesThatWouldBeLost(t *testing.T) {
	const names = "\n| Kind | Tier | Agent |\n|-|-|-|\n| x | never | "
	for lines, want := range map[string]string{
		"| payment and purchase | never |":                               "more than one kind",
		"| payment / purchase | never |":                                 "more than one kind",
		"| file.read and write | never |":                                "more than one kind",
		"| file.read/write | never |":                                    "more than one kind",
		"\n| Kind | Level |\n|-|-|\n| db.drop | deny |":                  "no Kind and Tier",
		"| - db.drop | never |":                                          "not a kind",
		"| db.drop: | never |":                                           "not a kind",
		"| db.… | never |":                                               "not a kind",
		"| **a.b, c.d**, e | auto |":                                     "not a kind",
		"\n\\| y \\| never \\|":                                          "pipes are escaped",
		"\n｜ y ｜ never ｜":                                                "not a table row",
		"\n<tr><td>y</td><td>never</td></tr>":                            "not a table row",
		"\n%%\n| Kind | Tier |\n|-|-|\n| y | auto |\n%%":                 "after a %%",
		"\n| Tier | Meaning |\n|-|-|\n| auto | go |\n| * | never |":      "no Kind and Tier",
		"| payment over 100 | never |":                                   "more than one kind",
		"| Everything else | hold |":                                     "write * for all",
		"| payment | auto | | amount <= 20 |":                            "reads like a condition",
		"| file.write | auto | | Path under ~/notes |":                   "reads like a condition",
		"| payment | auto | amount < 9\nand currency = USD":              "rest of the row",
		"\n- db.drop, db.wipe: never":                                    "not a table row",
		"\n- never: db.drop, db.wipe":                                    "not a table row",
		"\n- db.drop: never (ask me)":                                    "not a table row",
		"\ndb.drop: hold if rows > 5":                                    "not a table row",
		"\npayment: never":                                               "not a table row",
		"\n# More\n\nwipe the disk | never":                              "outside any table",
		"\n| Tier | Tool |\n|-|-|\n| never | deploy |":                   "no Kind and Tier",
		"\n| Task | Tier |\n|-|-|\n| wipe disk | never |":                "no Kind and Tier",
		"\n| Kind | Payload | Expect |\n|-|-|\n| a | never |":            "table of examples",
		names + "all except cron |":                                      "list of names",
		names + "all, not cron |":                                        "list of names",
		"\n| Kind | Tier |\n|-|-|\n\ndeploy | forbidden":                 "unknown tier",
		"\nsend mail | no way":                                           "unknown tier",
		"\nKind | Tier\n-|-\n\nreport run | later":                       "unknown tier",
		"\n| Tier | Area | Thing |\n|-|-|-|\n| never | prod | db.drop |": "no Kind and Tier",
		"\n## y | never":                                                 "not a kind",
		"# payment never":                                                "not a table row",
		"\n*\tnever\tn > 1":                                              "not a table row",
		"| **db.drop** | |":                                              "no tier",
		"| **Never these** | |":                                          "no tier",
		"\ntext\n\n| deploy | never |\n|-|-|":                            "outside any table",
		"\ntext\n\n| | |\n|-|-|\n| deploy | never |":                     "outside any table",
		"\n| auto | ask | never |\n|-|-|-|\n| | | db.drop |":             "no Kind and Tier",
		"\n| Tier | When | What |\n|-|-|-|\n| never | sat | db.drop |":   "no Kind and Tier",
		names + "cron & desk |":                                          "list of names",
		names + "cron / desk |":                                          "list of names",
	} {
		p := Parse("p.md", []byte(shortTable+lines+"\n"))
		if !p.Broken() {
			t.Errorf("%q: no error", lines)
		} else if got := p.Locate(p.Problems[0]); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", lines, got, want)
		}
	}
}

func TestLinesThatAreNoError(t *testing.T) {
	for lines, want := range map[string]int{
		"\ncrm contact wipe | never":                                           2,
		"| everything else | ask |":                                            2,
		"| mcp.a.tools/list | never |":                                         2,
		"| &nbsp; | <br> |\n| a,<br>b | auto | \\- |":                          2,
		"| * .read, **.list | auto |":                                          2,
		"\n%% an aside %%\n%%\nmore\n%%\n| Kind | Tier |\n|-|-|\n| y | auto |": 2,
		"| call.hand over | never |":                                           2,
		"| y | auto | | only reads; see x -> y |":                              2,
		"| y | auto | | safe = yes |":                                          2,
		"| y | auto | n < 5\n## More":                                          2,
		"| y | auto | n < 5\n```\ncode\n```":                                   2,
		"<!— | y | auto | —>":                                                  1,
		"\n<!—\n| Kind | Tier |\n|-|-|\n| y | auto |\n—>":                      1,
		"\nThe tiers are auto | ask | never":                                   1,
		"\nauto | ask | hold | never":                                          1,
		"\nPick one, in lower case, of auto | ask | hold | never.":             1,
		"\nSee [[tiers|ask]]\n\n![[chart.png|300]]":                            1,
		"\n[Home](home.md) | [Log](log.md)":                                    1,
		"\nTo see refusals, run `gate log | grep never`.":                      1,
		"\n## Money | Geld\n\n### Auto | safe things":                          1,
		"\nAsk ann@acme.example":                                               1,
		"\n•\tauto\tjust do it":                                                1,
		"## Always ask":                                                        1,
		"Otherwise ask.":                                                       1,
		"\n| Stufe | Bedeutung | Beispiel |\n|-|-|-|\n| auto | sofort tun | note.write |\n| never | nie | db.drop |": 1,
		"\n| Colour | Tier | Meaning |\n|-|-|-|\n| red | never | drop it |":                                          1,
		"\n| Date | Kind | From | To |\n|-|-|-|-|\n| 1 May | cal.move | ask | auto |":                                1,
		"\n| auto | ask | hold | never |\n|-|-|-|-|\n| go | wait | park | drop |":                                    1,
		"\n| | |\n|-|-|\n| auto | just do it |\n| never | refuse |":                                                  1,
		"\n| | |\n|-|-|\n| Kind | Tier |\n| y | auto |":                                                              2,
		"| **Email** | | | |\n| [y.z](http://y.z) | <b>auto</b> | | see [[a|b]] |":                                   2,
		"\n| Kind | Tier | Domain | Taints? |\n|-|-|\n| y | auto :ok: | R&D | ❌ |":                                   2,
		"\nNever delete":                        1,
		"\nDefault: ask":                        1,
		"\nPayments ask when they are large.":   1,
		"\nemail.send never runs alone.":        1,
		"\npolicy.md: never edit it in a hurry": 1,
	} {
		if p := Parse("p.md", []byte(shortTable+lines+"\n")); p.Broken() || len(p.Rows) != want {
			t.Errorf("%q: %d rows, %v", lines, len(p.Rows), p.Problems)
		}
	}
}

func TestLimitsAsTyped(t *testing.T) {
	verdicts(t, rows(t, "Kind | Tier | Limit", "a | auto | max 5/hour", "b | auto | up to 0 a day", "c | auto | amount $200/week"),
		"auto a", "hold b", `auto c {"amount":"$190"}`, `auto c {"amount":190}`, `ask c {"amount":"£190"}`)
}

func TestKindsAsTyped(t *testing.T) {
	verdicts(t, rows(t, "**note**. | auto |", "mcp.* | auto |", "mcp__db__drop | never |"),
		"auto note", "ask footnotes", "never mcp.db.drop", "never mcp__db__drop", "auto mcp.db.count")
}
