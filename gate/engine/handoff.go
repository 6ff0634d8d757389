package engine

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"gate/gate"
	"gate/gate/store"
)

// hand notes that an ask goes to a runtime's own prompt, from where the action
// may run without gate being asked again. It reports whether status changed.
func (t *trial) hand(l *ledger, status *Status) bool {
	if !t.call.Prompt || t.call.Unattended || t.decision.Verdict != gate.Ask {
		return false
	}
	if s := t.facts.Session; s != nil {
		s.Tainted = s.Tainted || t.decision.Taints
	}
	if status == nil || t.call.ToolUse == "" {
		return false
	}
	t.leavePass(l, pass{Prompted: t.call.ToolUse})
	if status.Handed != "" {
		t.tx.Remove(status.Handed)
	}
	status.Handed = handedKey(t.call.Session, t.call.ToolUse)
	l.keep(store.Put(t.tx, status.Handed, status.ID))
	return true
}

func handedKey(session, toolUse string) string {
	return "handed/" + gate.Digest([]byte(session + "\n" + toolUse))[:32]
}

// handed finds the open request, if any, of a tool call that went to a prompt.
func (e *Engine) handed(session, toolUse string) (*Request, error) {
	id, err := store.Get[string](e.Store, handedKey(session, toolUse))
	if id == nil {
		return nil, err
	}
	r, err := e.request(*id)
	if errors.Is(err, ErrNoRequest) {
		return nil, nil
	}
	return r, err
}

// ran closes the request of a tool call that the runtime's own prompt let run.
// It counts toward limits, but earns nothing: gate did not see who said yes.
func (e *Engine) ran(call Call) (Answer, error) {
	r, err := e.handed(call.Session, call.ToolUse)
	if err != nil {
		return Failed(call.Kind, err), nil
	} else if r == nil {
		return Answer{Reason: "no request was waiting on this call"}, nil
	}
	r.Action.Session = call.Session
	call.Action = r.Action
	return e.decide(call, func(t *trial) error {
		status, err := store.Get[Status](e.Store, statusKey(t.digest))
		if err != nil {
			return err
		}
		if status.at(t.now) == Rejected {
			status = nil // the owner's no is still to be remembered
		}
		l := &ledger{tx: t.tx}
		t.release(l, status, nil)
		t.answer.ID, t.answer.Reason, t.record.By = r.ID, "it ran after the runtime's own prompt", "the runtime's prompt"
		return l.done()
	})
}

// pass is what a hook leaves for gate's proxy, so that an MCP call that goes
// through both is asked, counted and spent once.
type pass struct {
	Call     string    `json:"call"`
	Session  string    `json:"session"`
	Tier     gate.Tier `json:"tier"`
	Until    time.Time `json:"until"`
	Meters   []string  `json:"meters,omitzero"`
	Prompted string    `json:"prompted,omitzero"` // the tool call, if a prompt and not gate let it through
}

const (
	passFor   = 30 * time.Minute // a runtime's prompt may come between the two
	maxPasses = 64
)

// passName is the same for a call as the hook sees it, with its name mangled by the runtime, and as the proxy does.
func passName(a gate.Action) string {
	kind := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, gate.Normal(a.Kind))
	// Gemini CLI adds this argument to each tool. Its hook leaves it out, but its servers get it.
	return digest(gate.Action{Kind: kind, Payload: without(a.Payload, "wait_for_previous")})
}

func (t *trial) passes(l *ledger) []pass {
	passes, err := store.Get[[]pass](t.Store, "passes")
	if l.keep(err); passes == nil {
		return nil
	}
	return slices.DeleteFunc(*passes, func(p pass) bool { return !t.now.Before(p.Until) })
}

func (t *trial) savePasses(l *ledger, passes []pass) {
	if len(passes) == 0 {
		t.tx.Remove("passes")
		return
	}
	l.keep(store.Put(t.tx, "passes", passes[max(len(passes)-maxPasses, 0):]))
}

func (t *trial) leavePass(l *ledger, p pass) {
	if t.call.Via == ViaHook && strings.HasPrefix(gate.Normal(t.call.Kind), "mcp.") {
		p.Call, p.Session, p.Tier, p.Until = passName(t.call.Action), t.call.Session, t.decision.Verdict, t.now.Add(passFor).UTC()
		t.savePasses(l, append(t.passes(l), p))
	}
}

// usePass spends the pass for a call to the proxy, if there is one that the table still allows.
func (t *trial) usePass(l *ledger) *pass {
	shell := t.call.Via == ViaHook && gate.Normal(t.call.Kind) == gate.KindShell
	if t.call.Via != ViaMCP && !shell {
		return nil
	}
	passes := t.passes(l)
	if shell {
		// A command could start a proxy of its own, and use a pass that the runtime left unused.
		if kept := slices.DeleteFunc(slices.Clone(passes), func(p pass) bool { return p.Session == t.call.Session }); len(kept) < len(passes) {
			t.savePasses(l, kept)
		}
		return nil
	}
	if len(passes) == 0 {
		return nil
	}
	name := passName(t.call.Action)
	i := slices.IndexFunc(passes, func(p pass) bool {
		return p.Call == name && (p.Prompted == "" || p.Prompted == t.call.ToolUse && !t.call.Connector)
	})
	if i < 0 {
		return nil
	}
	p := passes[i]
	t.savePasses(l, slices.Delete(passes, i, i+1))
	for _, meter := range p.Meters {
		delete(t.facts.Used, meter)
	}
	if t.consult(); t.decision.Verdict > p.Tier {
		return nil
	}
	if p.Prompted == "" {
		return &p
	}
	// The hook's request may know the action by another name. The owner's answer to it beats the prompt's.
	r, err := t.handed(p.Session, p.Prompted)
	if l.keep(err); r == nil || r.Status.State != Pending && r.Status.State != Approved {
		return nil
	}
	if r.Digest != t.digest {
		l.close(r.Digest, &r.Status, "has been used")
	}
	return &p
}
