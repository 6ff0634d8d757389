package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
)

// release is a tool call that gate has let through.
type release struct {
	tool      string
	arguments jsontext.Value // as the client gave them
	edit      jsontext.Value // what the owner put in their place, if anything
}

// sent is the arguments that the server gets.
func (as *release) sent() jsontext.Value {
	if as.edit != nil {
		return as.edit
	}
	return as.arguments
}

// admit judges a tool call. Only one that waits for the owner leaves the
// client's reader, so calls keep their order and none holds up the rest.
func (r *relay) admit(ctx context.Context, m *message) {
	if as := r.repeated(ctx, m); as != nil {
		r.forward(m, as)
		return
	}
	call := r.question(m.tool, m.payload(m.arguments))
	call.ToolUse = members(m.params["_meta"]).text("claudecode/toolUseId")
	call.Dir = r.dirOf(ctx, call)
	answer, err := r.Check(ctx, call)
	if err == nil && answer.Verdict == gate.Ask && answer.Waiting && r.Wait > 0 {
		if r.waits.begin(ctx, m.id, func(ctx context.Context) { r.await(ctx, m, call, answer) }) {
			return
		}
	}
	r.conclude(ctx, m, call, answer, err)
}

// question is the call to put to gate about a tool and its arguments.
func (r *relay) question(tool string, arguments jsontext.Value) engine.Call {
	call := r.Call
	call.Via, call.Files = engine.ViaMCP, engine.Here().Files
	call.Kind, call.Payload = Kind(r.Name, tool), gate.Bytes(arguments)
	return call
}

// dirOf is the server's folder, if it has one, from which a call's relative paths lead to what is refused.
func (r *relay) dirOf(ctx context.Context, call engine.Call) string {
	for _, folder := range r.folders {
		there := call
		there.Op, there.Dir = engine.OpExplain, folder
		if answer, err := r.Check(ctx, there); err == nil && answer.Verdict == gate.Never {
			return folder
		}
	}
	return call.Dir
}

// Check makes a fault of a panic, which would end a gate server for all its clients.
func (r *relay) Check(ctx context.Context, call engine.Call) (answer engine.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			answer, err = engine.Failed(call.Kind, fmt.Errorf("internal error: %v", cause)), nil
		}
	}()
	return r.Checker.Check(ctx, call)
}

// primed gives an answer that is already in hand before it asks again, so that an ask is logged once.
type primed struct {
	engine.Checker
	first *engine.Answer
}

func (p *primed) Check(ctx context.Context, call engine.Call) (engine.Answer, error) {
	if first := p.first; first != nil {
		p.first = nil
		return *first, nil
	}
	return p.Checker.Check(ctx, call)
}

func (r *relay) await(ctx context.Context, m *message, call engine.Call, first engine.Answer) {
	answer, err := engine.Await(ctx, &primed{r, &first}, call, r.Wait, func(a engine.Answer) {
		r.warn(fmt.Sprintf("waiting up to %s for the owner to answer request %s", r.Wait, a.ID))
	})
	if !errors.Is(context.Cause(ctx), errCancelled) {
		r.conclude(ctx, m, call, answer, err)
	}
}

// conclude sends a tool call to the server, or its refusal to the client.
func (r *relay) conclude(ctx context.Context, m *message, call engine.Call, answer engine.Answer, err error) {
	as := &release{tool: m.tool, arguments: m.arguments}
	if err == nil && answer.Edited {
		call.Op, call.ID, call.Files = engine.OpTake, answer.ID, engine.Here().Files
		answer, err = r.Check(ctx, call)
		if edit := jsontext.Value(gate.Canonical(answer.Payload)); edit.Kind() == '{' && edit.IsValid() {
			as.edit = m.adopt(edit)
		} else if answer.Verdict == gate.Auto {
			err = errors.New("the owner's version of the arguments is not a JSON object")
		}
	}
	switch {
	case err != nil:
		r.toClient(refusal(m.fields["id"], "gate: refused: "+gate.Brief(err.Error(), 500)+"\nThe tool did not run."))
	case answer.Verdict != gate.Auto || answer.Fault != "":
		r.toClient(refusal(m.fields["id"], r.advice(answer)))
	default:
		r.forward(m, as)
	}
}

// advice tells the model why a call did not run, and what to do next.
func (r *relay) advice(a engine.Answer) string {
	text := fmt.Sprintf("gate: %s: %s", max(a.Verdict, gate.Ask), a.Reason)
	if a.ID != "" {
		text += "; request " + a.ID
	}
	if a.Fault != "" {
		r.warn(a.Fault)
		text += "\n" + a.Fault
	}
	text += "\nThe tool did not run. "
	switch {
	case a.Verdict == gate.Never:
		return text + "Drop this, and do not try to do it another way."
	case a.Fault != "":
		return text + "Tell the owner that gate needs mending."
	case a.Verdict == gate.Hold:
		return text + "It is parked for the owner. Go on with other work, and do not try to do it another way."
	case a.Waiting:
		return text + "Tell the owner that it needs their yes (gate approve " + a.ID + "), and after that make exactly the same call again."
	}
	return text + "It needs the owner's yes, so try it again later."
}

func editNote(as *release) string {
	return "gate: the owner edited this call before approving it. The tool ran with these arguments, not yours: " + string(as.edit)
}
