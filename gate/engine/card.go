package engine

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/table"
)

// Card is a request as the owner sees it. Every line is safe to print.
type Card struct {
	Head []string // what gate worked out
	Body []string // the whole action, as the agent wrote it
	Foot string   // gate's again, so that a long body cannot have the last word
}

// Card lays a request out.
func (r *Request) Card() Card {
	a, s := r.approved(), r.Status
	card := Card{
		Head: []string{fmt.Sprintf("Request %s: %s, %s since %s", r.ID, s.Tier, s.State, s.Asked.Local().Format(time.DateTime))},
		Foot: fmt.Sprintf("End of request %s (%d bytes).", r.ID, size(a)),
	}
	if r.Policy != "" {
		// Its notes are shown as gate's own words, and the agent may have written them.
		card.Head = append(card.Head, "This is under the policy file that the caller named below, not the one in gate's home.")
	}
	for _, why := range r.Why {
		card.Head = append(card.Head, "Why: "+why)
	}
	if r.Edit != nil {
		card.Head = append(card.Head, "The payload is your own version.")
	}
	field := func(name, value string) {
		if value != "" {
			card.Body = append(card.Body, name+": "+gate.Visible(value))
		}
	}
	field("kind", a.Kind)
	field("policy", r.Policy)
	field("domain", a.Domain)
	field("agent", a.Agent)
	field("session", a.Session)
	if boundToDir(a) {
		field("in", a.Dir)
	}
	if len(a.Command) > 0 {
		field("runs", fmt.Sprintf("%q", a.Command))
	}
	if a.Kind == gate.KindPolicy {
		a.Payload = gate.Bytes(strings.ReplaceAll(r.Diff, "\r\n", "\n"))
	}
	card.Body = append(card.Body, payloadLines(a.Payload)...)
	for _, step := range a.Also {
		field("and", step.Kind)
		card.Body = append(card.Body, payloadLines(step.Payload)...)
	}
	return card
}

// Pretty indents a JSON payload, with its strings unescaped as far as JSON allows. Other payloads stay as they are.
func Pretty(payload []byte) []byte {
	value := jsontext.Value(table.Decode(payload))
	if !gate.IsJSON(payload) || value.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(false)) != nil {
		return payload
	}
	return value
}

// payloadLines indents each line, so that none can pass for a field of the card.
func payloadLines(payload []byte) (lines []string) {
	if len(payload) == 0 {
		return []string{"(no payload)"}
	}
	lines = []string{"payload:"}
	for line := range strings.Lines(string(Pretty(payload))) {
		lines = append(lines, "  "+gate.Visible(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// Text sets the card in lines of at most width columns. A bar stands before
// each of the agent's, so that no wrap can carry its text to where gate's starts.
func (c Card) Text(width int) string {
	var out strings.Builder
	for _, line := range c.Head {
		wrap(&out, line, "", "    ", width)
	}
	out.WriteString("The agent wrote:\n")
	for _, line := range c.Body {
		wrap(&out, line, "│ ", "┆   ", width)
	}
	return out.String() + c.Foot + "\n"
}

func wrap(out *strings.Builder, line, first, later string, width int) {
	for prefix := first; line != ""; prefix = later {
		cut, used := len(line), utf8.RuneCountInString(prefix)
		for i, r := range line {
			// Counting all that might be wide as wide only wraps early.
			if used++; r >= 0x1100 {
				used++
			}
			if used > max(width, 20) {
				if cut = i; strings.LastIndexByte(line[:i], ' ') > i/2 {
					cut = strings.LastIndexByte(line[:i], ' ') + 1
				}
				break
			}
		}
		out.WriteString(prefix + line[:cut] + "\n")
		line = line[cut:]
	}
}

// Name is an action's kind as one safe word, which cannot pass for other columns of a list.
func Name(a gate.Action) string { return gate.Visible(strings.Join(strings.Fields(a.Kind), "_")) }

// Summary is the start of an action's payload, on one safe line.
func Summary(a gate.Action) string {
	text := strings.Join(strings.Fields(string(a.Payload[:min(len(a.Payload), 1000)])), " ")
	if a.Kind == gate.KindPolicy {
		text = "a new policy"
	}
	return gate.Brief(text, 70)
}

// Line is a request as an item of a list, safe to print.
func (s Status) Line(now time.Time) string {
	state := string(s.State)
	if s.State == Pending {
		state = s.Tier.String()
	}
	age := now.Sub(s.Asked)
	ago := fmt.Sprintf("%dm", max(age/time.Minute, 0))
	if age >= 48*time.Hour {
		ago = fmt.Sprintf("%dd", age/(24*time.Hour))
	} else if age >= time.Hour {
		ago = fmt.Sprintf("%dh", age/time.Hour)
	}
	return strings.TrimSpace(fmt.Sprintf("%s  %-8s %3s ago  %s  %s", s.ID, state, ago, s.Kind, s.Summary))
}
