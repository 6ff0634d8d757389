package setup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"gate/gate"
)

//go:embed skill.md
var skillHead string

// A skill is loaded whole into a model's context, and should stay under 500 lines.
const (
	maxSkillRows  = 90
	maxSkillWidth = 700
)

// Skill returns a SKILL.md that teaches an agent a policy.
func Skill(p *gate.Policy) string {
	var out strings.Builder
	out.WriteString(skillHead)
	for i, title := range []string{"Auto: just do these", "Ask: these need the owner's yes", "Hold: these are parked for the owner", "Never: drop these"} {
		rows := slices.DeleteFunc(slices.Clone(p.Rows), func(r gate.Row) bool { return r.Tier != gate.Auto+gate.Tier(i) || p.Broken() })
		if len(rows) > 0 {
			out.WriteString("\n## " + title + "\n\n")
		}
		for _, row := range rows[:min(len(rows), maxSkillRows)] {
			out.WriteString("- " + describe(&row) + "\n")
		}
		if more := len(rows) - maxSkillRows; more > 0 {
			fmt.Fprintf(&out, "- and %d more, which `gate explain` knows\n", more)
		}
	}
	return out.String()
}

func describe(row *gate.Row) string {
	kinds := make([]string, len(row.Kinds))
	for i, kind := range row.Kinds {
		kinds[i] = "`" + kind + "`"
	}
	text, joint := gate.Brief(strings.Join(kinds, ", "), maxSkillWidth), " when "
	for _, condition := range row.Conditions() {
		text, joint = text+joint+gate.Brief(condition.String(), maxSkillWidth), " and "
	}
	if row.Limit != nil {
		text += ", up to a limit"
	}
	if row.Earn > 0 {
		text += ", until the owner grants it"
	}
	if row.Note != "" {
		text += " (" + gate.Brief(row.Note, maxSkillWidth) + ")"
	}
	return text
}
