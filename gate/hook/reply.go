package hook

import (
	"fmt"
	"slices"
	"strings"

	"gate/gate"
	"gate/gate/engine"
)

// exitBlock stops a tool in every runtime, given a reason on stderr. On other codes the tool runs.
const exitBlock = 2

// Reply is what a hook writes, and how it exits. The zero value raises no objection.
type Reply struct {
	Code           int
	Stdout, Stderr string
}

const adviceFault = "The call did not run. Tell the owner what gate says; do not try to repair gate or to work around it."

func (r *Runtime) refuse(reason string) Reply {
	reply := Reply{Code: exitBlock, Stderr: reason}
	if r != nil && r.refusal != "" {
		reply.Stdout = fmt.Sprintf(r.refusal, quote(reason))
	}
	return reply
}

// Fault blocks a call because gate cannot judge it. It works on a nil Runtime too.
func (r *Runtime) Fault(cause error) Reply {
	lines := strings.Split(cause.Error(), "\n")
	for i, line := range lines {
		lines[i] = gate.Visible(line)
	}
	return r.refuse("gate: " + strings.Join(lines, "\n") + "\n" + adviceFault)
}

func (r *Runtime) unreadable(cause error) Reply {
	return r.refuse("gate: cannot read the call: " + gate.Brief(cause.Error(), 300) + "\nThe call did not run. Mend its arguments if they are the cause; else tell the owner.")
}

func verdictLine(answer engine.Answer) string {
	line := "gate: " + answer.Verdict.String() + ": " + answer.Reason
	if answer.ID != "" {
		line += "; request " + answer.ID
	}
	return line
}

// advise tells the model what to do in place of the call.
func advise(answer engine.Answer, call engine.Call) string {
	next := "Drop it, and tell the owner if the task needs it. Do not try it in another way."
	switch {
	case answer.Verdict == gate.Never:
	case answer.Edited:
		answer.Reason, next = "the owner edited this, and approved only that version", adviseEdit(answer)
	case answer.ID == "":
		next = "It needs the owner's yes. Tell the owner, and go on with other work."
	case answer.Verdict == gate.Hold:
		next = "It is parked for the owner. Do not wait, retry or work around it: move on to other work."
	default:
		next = "Tell the owner that request " + answer.ID + " needs a yes (the owner runs: gate approve " + answer.ID + "), and go on with other work. " +
			"Once it is approved, retry exactly the same call. Do not work around it."
	}
	if answer.Verdict == gate.Ask && slices.ContainsFunc(call.Also, func(s gate.Step) bool { return s.Kind == kindCd }) {
		next += " If " + kindCd + " is the only reason, give the directory as workdir in place of cd."
	}
	return verdictLine(answer) + "\nThe call did not run. " + next
}

// maxShown is the longest edit that a model is asked to copy.
const maxShown = 16 << 10

// adviseEdit steers clear of gate take, which would spend the approval before the tool call could.
func adviseEdit(answer engine.Answer) string {
	const warning = "Do not run gate take, which would use up the approval. "
	if n := len(answer.Payload); n == 0 || n > maxShown {
		return warning + "Ask the owner for that version (the owner runs: gate pending " + answer.ID + "), and make the call with exactly those arguments."
	}
	return warning + "Make the call again with exactly these arguments, under your tool's own names: " + gate.Visible(string(gate.Canonical(answer.Payload)))
}

// prompt hands an ask to Claude Code. Without a terminal it refuses, and shows the model the reason.
func prompt(answer engine.Answer) Reply {
	reason := verdictLine(answer)
	if answer.ID != "" {
		reason += ". With no one at this prompt, the owner can run gate approve " + answer.ID + "; then retry exactly the same call."
	}
	return Reply{Stdout: fmt.Sprintf(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":%s}}`, quote(reason))}
}

// greet tells the owner and the model that gate is there, so that its absence can be noticed.
func (r *Runtime) greet(answer engine.Answer) (reply Reply) {
	text := "gate is checking each tool call against " + answer.Policy + " (" + answer.Reason + "). A refusal from gate says what to do next."
	if answer.Fault != "" {
		text = "gate cannot work, so it refuses every tool call until the owner mends this:\n" + answer.Fault
		reply.Stderr = text
	}
	reply.Stdout = fmt.Sprintf(r.greeting, quote(text))
	return reply
}
