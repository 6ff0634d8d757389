package setup

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A schema's line says what some settings must be, and then names them as
// value.find does. It gives a type, a number's least value after >=, or each
// allowed word after a |.

//go:embed claude.txt
var claudeSchema string

const hooksSchema = `
list hooks.PreToolUse hooks.PostToolUse hooks.SessionStart hooks.Stop hooks.BeforeTool hooks.*.#.hooks
object hooks hooks.*.#.hooks.#
string hooks.*.#.matcher hooks.*.#.hooks.#.type hooks.*.#.hooks.#.command hooks.*.#.hooks.#.statusMessage
number>=0 hooks.*.#.hooks.#.timeout
boolean hooks.*.#.hooks.#.async
|continue|block hooks.*.#.hooks.#.onFailure
`

const codexSchema = `
absent *
string description
object hooks
list hooks.*
whole hooks.*.#.hooks.#.timeout
object hooks.*.#
|command|prompt|agent|mcp_tool hooks.*.#.hooks.#.type
`

// mistyped describes each value that a schema does not allow. The last line that names a value counts.
func mistyped(settings value, schema string) (wrong []string) {
	faults := map[string]string{}
	for line := range strings.Lines(schema) {
		words := strings.Fields(line)
		for i := 1; i < len(words) && words[0] != "#"; i++ {
			for _, v := range settings.find(words[i]) {
				faults[v.path] = v.fault(words[0])
			}
		}
	}
	for path, fault := range faults {
		if fault != "" {
			wrong = append(wrong, path+" "+fault)
		}
	}
	slices.Sort(wrong)
	return wrong
}

func (v value) fault(want string) string {
	kind, least, bounded := strings.Cut(want, ">=")
	switch allowed := strings.Split(want, "|")[1:]; {
	case want == "absent":
		return "is not a key that it knows"
	case want == "whole":
		if n := v.number(); v.data != nil && (v.kind() != "number" || n < 0 || n != math.Trunc(n)) {
			return "must be a whole number"
		}
	case len(allowed) > 0:
		if !slices.Contains(allowed, v.text()) {
			return "must be one of " + strings.Join(allowed, ", ")
		}
	case v.kind() != kind:
		return fmt.Sprintf("has the wrong type: %s in place of %s", v.kind(), kind)
	case bounded && v.number() < document(least).number():
		return "must be at least " + least
	}
	return ""
}
