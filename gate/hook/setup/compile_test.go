package setup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

const neverRows = `| shell | never | runs git push -f, git push +*, rm *.md, "echo 'a b'" |
| shell | never | runs make and tainted |
| shell | never | runs ls | work |
| shell | never | not runs ls |
| shell | hold | runs cat |
| file.* | never | path under /etc, ~/.ssh |
| file.write | never | path = */.env, Makefile |
| web.fetch | never | host = *.bad.example |
| web.search, tool.CronCreate | never | |
| mcp.My-srv.send.now, mcp.bank.*, mcp.*.pay | never | |
| email.send | never | |`

func TestDenyRules(t *testing.T) {
	p := policy(neverRows)
	rules, skipped := target(t, "claude", "").denyRules(p)
	want := []string{
		"Bash(git push -f *)", "Bash(git push +*)", "Read(//etc/**)", "Edit(//etc/**)", "Read(~/.ssh/**)", "Edit(~/.ssh/**)",
		"Edit(//**/.env)", "Edit(./Makefile)", "WebFetch(domain:*.bad.example)", "WebSearch", "CronCreate", "mcp__My-srv__send_now", "mcp__bank__*",
	}
	if diff := cmp.Diff(want, rules) + cmp.Diff([]string{"policy.md:4", "policy.md:5", "policy.md:6", "policy.md:13"}, skipped); diff != "" {
		t.Error(diff)
	}

	rules, _ = target(t, "codex", "").denyRules(p)
	if len(rules) != 1 || !strings.HasPrefix(rules[0], `prefix_rule(pattern=["git", "push", "-f"], decision="forbidden"`) {
		t.Error(rules)
	}

	r := target(t, "gemini", "")
	applied(t)(r.Install(plainHook, p, true))
	var file struct {
		Rule []struct {
			McpName, ToolName, CommandPrefix, Decision string
			Priority                                   int
		}
	}
	must(t, toml.Unmarshal([]byte(read(t, r.rulesPath())), &file))
	const wantRules = "[{ run_shell_command git push -f deny 999} { google_web_search  deny 999} { CronCreate  deny 999} {My-srv send.now  deny 999} {bank *  deny 999}]"
	if got := fmt.Sprint(file.Rule); got != wantRules {
		t.Error(got)
	}
}

func TestCompileReplacesOnlyItsOwnRules(t *testing.T) {
	r := target(t, "claude", `{"permissions":{"deny":["Bash(a *)","Mine"]}}`)
	denied := func() string {
		settings, err := r.format.decode([]byte(read(t, r.Settings())))
		must(t, err)
		return fmt.Sprint(settings.at("permissions", "deny").data)
	}
	for _, c := range [][2]string{{"a, b", "[Bash(a *) Mine Bash(b *)]"}, {"b, c", "[Bash(a *) Mine Bash(b *) Bash(c *)]"}, {"c", "[Bash(a *) Mine Bash(c *)]"}} {
		if applied(t)(r.Install(plainHook, policy("| shell | never | runs "+c[0]+" |"), true)); denied() != c[1] {
			t.Errorf("runs %s: %s", c[0], denied())
		}
	}
	if applied(t)(r.Remove()); denied() != "[Bash(a *) Mine]" {
		t.Error(denied())
	}
}

func TestSkillOfALargePolicyStaysShort(t *testing.T) {
	skill := Skill(policy(strings.Repeat("| a | auto |\n| b | ask |\n| c | hold |\n| d | never |\n", 1000)))
	parts := strings.SplitN(skill, "---\n", 3)
	front, err := yamlFormat{}.decode([]byte(parts[1]))
	must(t, err)
	if n := len(front.at("description").text()); parts[0] != "" || front.at("name").text() != "gate" || n == 0 || n > 1024 {
		t.Errorf("front matter: %v", front.data)
	}
	if n := strings.Count(skill, "\n"); n >= 500 || !strings.Contains(skill, "and 910 more") {
		t.Errorf("%d lines", n)
	}
}
