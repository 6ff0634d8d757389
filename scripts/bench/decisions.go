package main

import (
	"fmt"
	"strings"
)

// commandRules gives each tool the same n rules on commands, in its own
// language. Every third forbids, and the rest allow.
func commandRules(n int) (table, starlark, data string) {
	var rows, rules, items []string
	for i := range n {
		tier, decision := "auto", "allow"
		if i%3 == 0 {
			tier, decision = "never", "forbidden"
		}
		rows = append(rows, fmt.Sprintf("| shell | %s | runs tool%d deploy | rule %[2]d |", tier, i))
		rules = append(rules, fmt.Sprintf(`prefix_rule(pattern=["tool%d","deploy"], decision=%q, justification="rule %[1]d")`, i, decision))
		items = append(items, fmt.Sprintf(`{"prefix":["tool%d","deploy"],"tier":%q,"note":"rule %[1]d"}`, i, tier))
	}
	return header + strings.Join(rows, "\n") + "\n", strings.Join(rules, "\n") + "\n", `{"rules":[` + strings.Join(items, ",") + "]}"
}

const header = "| Kind | Tier | When | Note |\n|---|---|---|---|\n"

const rego = `package gate

tiers contains rule.tier if {
	some rule in data.rules
	array.slice(input.argv, 0, count(rule.prefix)) == rule.prefix
}

default verdict := "ask"

verdict := "never" if "never" in tiers

verdict := "auto" if tiers == {"auto"}
`

// mixedRules is a table of n rows for as many kinds, with a mix of clauses.
func mixedRules(n int) string {
	clauses := []string{"amount <= 20 and currency = USD", "", "to = *@acme.example", `text has password, "api key"`, ""}
	table := []byte(header)
	for i := range n {
		table = fmt.Appendf(table, "| app%d.update | %s | %s | rule %[1]d |\n", i, []string{"auto", "auto", "ask", "never", "hold"}[i%5], clauses[i%5])
	}
	return string(table)
}

func hookInput(home, command string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":"%s/proj","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q},"tool_use_id":"t"}`, home, command)
}

const payment = `{"amount":12.5,"currency":"USD"}`

func decisions() {
	for _, n := range []int{50, 1000, 10_000} {
		table, starlark, data := commandRules(n)
		home, allowed := newHome(table), fmt.Sprintf("tool%d", (n-2)/3*3+1)
		hook := gate("gate hook claude", home, 0, "", "hook", "claude")
		hook.stdin = hookInput(home, allowed+" deploy now")
		jobs := []*job{
			empty(home),
			gate("gate check, auto", home, 0, "auto", "check", "shell", allowed+" deploy now"),
			gate("gate check, never", home, 30, "never", "check", "shell", "tool3 deploy now"),
			hook,
			gate("gate check, rows for many kinds", newHome(mixedRules(n)), 0, "auto", "check", fmt.Sprintf("app%d.update", n-5), payment),
		}
		if *codexBin != "" {
			argv := []string{*codexBin, "execpolicy", "check", "--rules", write(home+"/p.rules", starlark), allowed, "deploy", "now"}
			jobs = append(jobs, &job{name: "codex execpolicy check", home: home, argv: argv, says: `"decision":"allow"`})
		}
		if *opaBin != "" {
			argv := []string{*opaBin, "eval", "-f", "raw", "-I", "-d", write(home+"/p.rego", rego), "-d", write(home+"/data.json", data), "data.gate.verdict"}
			jobs = append(jobs, &job{name: "opa eval", home: home, argv: argv, stdin: fmt.Sprintf(`{"argv":[%q,"deploy","now"]}`, allowed), says: "auto"})
		}
		compare(fmt.Sprintf("%d rules", n), jobs...)
	}

	const pipeline = "git status && grep -rn TODO . | sort | uniq -c | head -20"
	home := newHome("")
	gate("init", home, 0, "wrote", "init").once()
	hook := gate("gate hook claude, a pipeline", home, 0, "", "hook", "claude")
	hook.stdin = hookInput(home, pipeline)
	compare("The starter", empty(home), gate("gate check, a pipeline", home, 0, "auto", "check", "shell", pipeline), hook,
		gate("gate check, a file write", home, 0, "auto", "check", "file.write", `{"path":"main.go"}`))
}
