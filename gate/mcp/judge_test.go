package mcp

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/engine"
)

func TestOnlyAutoReachesTheServer(t *testing.T) {
	r := newRig(t, 0)
	r.passes(callLine(1, "read", ""))
	r.passes(callLine(2, "read", `, "arguments" : {"b":1.50, "a":"\u0041"}`))
	r.refuses(callLine(3, "read", `,"arguments":{"q":["a s\u0065cret"]}`), "gate: never")
	r.refuses(callLine(4, "wipe", ""), "gate: never")
	r.refuses(callLine(5, "pay", ""), "gate: hold")
	r.refuses(callLine(6, "unheard_of", ""), "gate: ask")
	r.refuses(callLine(7, "re*d", ""), "is not a kind")
	r.refuses(callLine(8, "read", `,"arguments":{"a":`+strings.Repeat("[", 300)+strings.Repeat("]", 300)+"}"), "200 deep")
	r.refuses(callLine(9, "read", fmt.Sprintf(`,"arguments":{"path":%q}`, r.engine.Store.Home+"/connectors.json")), "gate: never")
}

func TestARefusalIsAToolResultThatNamesTheRequest(t *testing.T) {
	r := newRig(t, 0)
	reply := members([]byte(r.refuses(`{"id":"a","method":"tools/call","params":{"name":"send"}}`, "gate approve")))
	result := members(reply["result"])
	if reply.text("id") != "a" || string(result["isError"]) != "true" || result.text("resultType") != "complete" ||
		!strings.Contains(string(result["content"]), "request "+pendingID(t, r.engine)) {
		t.Errorf("got %s", reply.value())
	}
}

func TestAnApprovalIsForOneExactCall(t *testing.T) {
	r := newRig(t, 0)
	r.refuses(callLine(1, "send", `,"arguments":{"to":"a","n":1}`), "gate: ask")
	approve(t, r.engine)
	r.refuses(callLine(2, "send", `,"arguments":{"to":"b","n":1}`), "gate: ask")
	r.passes(callLine(3, "send", `,"arguments":{"n":1,"to":"a"},"_meta":{"progressToken":3}`))
	r.refuses(callLine(4, "send", `,"arguments":{"to":"a","n":1}`), "gate: ask")
}

func TestAWaitingCallHoldsUpNoOther(t *testing.T) {
	r := newRig(t, time.Hour)
	r.say(callLine(1, "send", ""))
	r.passes(callLine(2, "read", ""))
	r.passes(`{"id":3,"method":"ping"}`)
	approve(t, r.engine)
	r.expect(r.served, callLine(1, "send", ""))

	r.say(callLine(4, "send", ""))
	must(t, r.engine.Reject(pendingID(t, r.engine), "not today", owner))
	r.expect(r.told, "gate: never: the owner rejected this: not today")
}

func TestHoldAndUnattendedDoNotWait(t *testing.T) {
	r := newRig(t, time.Hour)
	r.refuses(callLine(1, "pay", ""), "gate: hold")
	r.Call.Unattended = true
	r.refuses(callLine(2, "send", ""), "gate: hold")
}

func TestAWaitThatRunsOutRefuses(t *testing.T) {
	newRig(t, time.Millisecond).refuses(callLine(1, "send", ""), "gate: ask")
}

func TestOnlySoManyCallsWait(t *testing.T) {
	r := newRig(t, time.Hour)
	for id := range maxWaits {
		r.say(callLine(id, "send", ""))
	}
	r.refuses(callLine(maxWaits, "send", ""), "gate: ask")
	r.passes(callLine(maxWaits+1, "read", ""))
}

func TestACancelledCallNeitherRunsNorSpends(t *testing.T) {
	r := newRig(t, time.Hour)
	r.say(callLine(1, "send", ""))
	r.passes(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	r.waits.Wait()
	approve(t, r.engine)
	r.quiet()
	r.passes(callLine(2, "send", ""))
}

func TestAClientThatLeavesEndsItsWaits(t *testing.T) {
	r := newRig(t, time.Hour)
	r.fromClient(r.ctx, strings.NewReader(callLine(1, "send", "")))
	r.expect(r.told, "gate: ask")
}

func TestTheOwnersEditIsWhatRuns(t *testing.T) {
	r := newRig(t, time.Hour)
	r.say(callLine(1, "send", `,"arguments":{"to":"all"},"_meta":{"k":1}`))
	must(t, r.engine.Edit(pendingID(t, r.engine), []byte("{\n \"to\": \"me\"\n}\n"), owner))
	r.expect(r.served, `"params":{"_meta":{"k":1},"arguments":{"to":"me"},"name":"send"}`)
	got := r.answer(`{"id":1,"result":{"content":[{"type":"text","text":"sent"}]}}`)
	if !strings.Contains(got, `"sent"},{"text":"gate: the owner edited`) || !strings.Contains(got, `{\"to\":\"me\"}`) {
		t.Errorf("the model is not told of the edit: %s", got)
	}
}

func TestAnEditThatIsNoObjectDoesNotRun(t *testing.T) {
	r := newRig(t, 0)
	r.refuses(callLine(1, "send", ""), "gate: ask")
	must(t, r.engine.Edit(pendingID(t, r.engine), []byte(`["x"]`), owner))
	r.refuses(callLine(2, "send", ""), "not a JSON object")
}

type checkFunc func(engine.Call) engine.Answer

func (f checkFunc) Check(_ context.Context, call engine.Call) (engine.Answer, error) {
	return f(call), nil
}

func TestEveryFaultRefuses(t *testing.T) {
	r := newRig(t, time.Hour)
	write(t, r.engine.Policy, rules+"| mcp.s.x | autto | | |\n")
	r.refuses(callLine(1, "read", ""), "policy.md:10")
	r.Checker = checkFunc(func(engine.Call) engine.Answer { return engine.Answer{Verdict: gate.Auto, Fault: "disk full"} })
	r.refuses(callLine(2, "read", ""), "disk full")
	r.Checker = checkFunc(func(engine.Call) engine.Answer { panic("oops") })
	r.refuses(callLine(3, "read", ""), "internal error: oops")
}

func (r *rig) hook(tool, toolUse string) gate.Tier {
	call := r.question(tool, []byte("{}"))
	call.Via, call.Session, call.ToolUse, call.Prompt = engine.ViaHook, "the runtime's", toolUse, toolUse != ""
	answer, err := r.engine.Check(r.ctx, call)
	must(r.T, err)
	return answer.Verdict
}

func TestACallThatPassedAHookIsCountedAndSpentOnce(t *testing.T) {
	r := newRig(t, 0)
	if r.hook("search", "") != gate.Auto || r.hook("send", "") != gate.Ask {
		t.Fatal("the hook's verdicts are not the table's")
	}
	r.passes(callLine(1, "search", ""))
	if approve(t, r.engine); r.hook("send", "") != gate.Auto {
		t.Fatal("the hook did not release the approved call")
	}
	r.passes(callLine(2, "send", ""))
	r.refuses(callLine(3, "search", ""), "gate: hold")
	r.refuses(callLine(4, "send", ""), "gate: ask")
}

func TestTheRuntimesPromptReleasesOnlyItsCallAndNoConnector(t *testing.T) {
	r := newRig(t, 0)
	r.hook("send", "toolu_1")
	r.refuses(callLine(1, "send", `,"_meta":{"claudecode/toolUseId":"toolu_2"}`), "gate: ask")
	prompted := callLine(2, "send", `,"_meta":{"claudecode/toolUseId":"toolu_1"}`)
	r.Call.Connector = true
	r.refuses(prompted, "gate: ask")
	r.Call.Connector = false
	r.passes(prompted)
}
