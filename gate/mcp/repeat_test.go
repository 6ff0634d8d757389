package mcp

import (
	"strings"
	"testing"
)

const (
	toA       = `,"arguments":{"to":"a"}`
	withState = `,"requestState":"x","inputResponses":{}`
	needsMore = `{"id":1,"result":{"resultType":"input_required","requestState":"x"}}`
)

func TestOnlyTheVeryCallIsRepeatedAndOnlyOnce(t *testing.T) {
	r := newRig(t, 0)
	r.approved(callLine(1, "send", toA))
	r.refuses(callLine(2, "send", toA+withState), "gate: ask")
	if got := r.answer(needsMore); got != needsMore {
		t.Fatalf("the client got %s", got)
	}
	for _, other := range []string{
		callLine(3, "send", toA),
		callLine(3, "send", toA+`,"inputResponses":{}`),
		callLine(3, "send", toA+`,"requestState":"y"`),
		callLine(3, "send", `,"arguments":{"to":"b"}`+withState),
		callLine(3, "other", toA+withState),
	} {
		r.refuses(other, "gate: ask")
	}
	r.passes(callLine(4, "send", `,"arguments":{ "to": "a" }`+withState))
	r.refuses(callLine(5, "send", toA+withState), "gate: ask")

	r.answer(`{"id":4,"result":{"resultType":"input_required","inputRequests":{}}}`)
	r.refuses(callLine(6, "send", toA), "gate: ask")
	r.refuses(callLine(6, "send", toA+`,"requestState":{},"inputResponses":{}`), "gate: ask")
	r.passes(callLine(7, "send", toA+`,"inputResponses":{}`))
}

func TestNothingButTheCallsOwnAnswerAllowsARepeat(t *testing.T) {
	for name, after := range map[string]func(*rig){
		"a finished call":         func(r *rig) { r.answer(`{"id":1,"result":{"content":[{"text":"input_required"}],"requestState":"x"}}`) },
		"a second answer":         func(r *rig) { r.answer(`{"id":1,"result":{}}`); r.answer(needsMore) },
		"another id":              func(r *rig) { r.answer(strings.Replace(needsMore, "1", "9", 1)) },
		"the server's request":    func(r *rig) { r.answer(strings.Replace(needsMore, "{", `{"method":"m",`, 1)) },
		"a request under that id": func(r *rig) { r.passes(`{"id":"1","method":"prompts/get"}`); r.answer(needsMore) },
		"a cancelled call": func(r *rig) {
			r.passes(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
			r.answer(needsMore)
		},
		"an hour ago": func(r *rig) {
			r.answer(needsMore)
			r.repeats.open[0].until = r.repeats.open[0].until.Add(-repeatFor - 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 0)
			r.approved(callLine(1, "send", toA))
			after(r)
			r.refuses(callLine(2, "send", toA+withState), "gate: ask")
		})
	}
}

func TestARepeatStillMeetsTheTable(t *testing.T) {
	for tier, want := range map[string]string{"never": "gate: never", "hold": "gate: hold", "broken": "needs mending"} {
		r := newRig(t, 0)
		r.approved(callLine(1, "send", toA))
		r.answer(needsMore)
		write(t, r.engine.Policy, rules+"| mcp.s.send | "+tier+" | | |\n")
		r.refuses(callLine(2, "send", toA+withState), want)
	}
}

func TestARepeatIsCountedOnce(t *testing.T) {
	r := newRig(t, 0)
	r.passes(callLine(1, "search", ""))
	r.answer(needsMore)
	r.passes(callLine(2, "search", withState))
	r.refuses(callLine(3, "search", ""), "gate: hold")
}

func TestARepeatKeepsTheOwnersEdit(t *testing.T) {
	r := newRig(t, 0)
	r.refuses(callLine(1, "send", toA), "gate: ask")
	must(t, r.engine.Edit(pendingID(t, r.engine), []byte(`{"to":"me"}`), owner))
	r.say(callLine(1, "send", toA))
	r.expect(r.served, `"arguments":{"to":"me"}`)
	r.answer(needsMore)
	r.say(callLine(2, "send", toA+withState))
	r.expect(r.served, `"arguments":{"to":"me"},"inputResponses":{},"name":"send","requestState":"x"`)
}

func responding(text string) string {
	return `,"requestState":"x","inputResponses":{"form":{"content":"` + text + `"}}`
}

func TestResponsesMeetTheTable(t *testing.T) {
	r := newRig(t, 0)
	r.approved(callLine(1, "send", toA))
	r.answer(needsMore)
	r.passes(callLine(1, "send", toA+responding("plain")))
	r.answer(needsMore)
	r.refuses(callLine(2, "send", toA+responding("a secret")), "gate: never")
	r.refuses(callLine(3, "read", responding("a secret")), "gate: never")
	r.refuses(callLine(4, "read", `,"arguments":{"inputResponses":"secret"}`+responding("plain")), "-32602")
}

func TestAYesDoesNotCoverResponsesThatNoServerAskedFor(t *testing.T) {
	r := newRig(t, 0)
	r.refuses(callLine(1, "send", toA), "gate: ask")
	approve(t, r.engine)
	r.refuses(callLine(2, "send", toA+responding("and to b")), "gate: ask")
}

func TestTheOwnerMayEditResponses(t *testing.T) {
	for edit, want := range map[string]string{
		`{"to":"me","inputResponses":{"form":1}}`: `"arguments":{"to":"me"},"inputResponses":{"form":1},"name"`,
		`{"to":"a"}`: `"arguments":{"to":"a"},"name"`,
	} {
		r := newRig(t, 0)
		r.refuses(callLine(1, "send", toA+responding("yes")), "gate: ask")
		must(t, r.engine.Edit(pendingID(t, r.engine), []byte(edit), owner))
		r.say(callLine(1, "send", toA+responding("yes")))
		r.expect(r.served, want)
	}
}
