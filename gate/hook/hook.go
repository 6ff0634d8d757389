package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"gate/gate"
	"gate/gate/engine"
)

// Deadline is how long a hook may take, beyond any wait for the owner. A
// runtime that has to end a hook may run the tool, so gate gives up first.
const Deadline = 8 * time.Second

// Hook answers one event.
type Hook struct {
	Runtime *Runtime
	Checker engine.Checker
	Call    engine.Call   // who is asking, and from where
	Wait    time.Duration // for the owner, on ask
}

// Answer reads an event and replies to it, whatever goes wrong and within the deadline.
func (h Hook) Answer(stdin io.Reader) Reply {
	done, read := make(chan Reply, 1), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- h.Runtime.Fault(fmt.Errorf("internal error: %v", cause))
			}
		}()
		e, err := readEvent(stdin)
		if close(read); err != nil {
			done <- h.Runtime.unreadable(err)
			return
		}
		done <- h.reply(ctx, e)
	}()
	limit := time.NewTimer(Deadline)
	defer limit.Stop()
	for waited := h.Wait <= 0; ; waited = true {
		select {
		case reply := <-done:
			return reply
		case <-limit.C:
		}
		// Only a hook that has its event can be waiting for the owner.
		if waited || !closed(read) {
			return h.Runtime.Fault(fmt.Errorf("the hook had no answer within its deadline of %s", Deadline))
		}
		limit.Reset(h.Wait)
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (h Hook) reply(ctx context.Context, e *event) Reply {
	r, call := h.Runtime, h.Call
	call.Session = cmp.Or(e.session, call.Session)
	if dir := os.Getenv(r.dirVariable); path.IsAbs(dir) {
		e.cwd = dir
	}
	call.Root, call.Dir = r.root(e, call.Dir), cmp.Or(e.cwd, call.Dir)
	switch {
	case e.name == r.Before:
		return h.before(ctx, e, call)
	case e.name == r.Start:
		call.Op = engine.OpStart
		return r.greet(h.ask(ctx, call, 0))
	case slices.Contains(r.Ran, e.name):
		call.Op, call.ToolUse = engine.OpRan, e.toolUse
		if answer := h.ask(ctx, call, 0); answer.Fault != "" {
			return Reply{Code: exitBlock, Stderr: "gate: the tool ran, but gate cannot record that: " + answer.Fault}
		}
		return Reply{}
	case listed(r.idle, e.name):
		return Reply{}
	}
	return r.Fault(fmt.Errorf("%q is not an event of %s\n  hint: the hook's command must name the runtime that runs it", gate.Brief(e.name, 40), r.Title))
}

// root is where the session started, for one that is not on record. own is the hook's working directory.
func (r *Runtime) root(e *event, own string) string {
	fixed := e.cwd
	if r.cwdMoves && e.name != r.Start {
		fixed = ""
	}
	return cmp.Or(os.Getenv(r.rootVariable), e.workspace, fixed, own)
}

func (h Hook) before(ctx context.Context, e *event, call engine.Call) Reply {
	r := h.Runtime
	if err := r.translate(e, &call); err != nil {
		return r.unreadable(err)
	}
	if _, isMCP := e.mcpKind(); isMCP {
		call.Dir = h.mcpDir(ctx, call, e.input)
	}
	if e.reviewOnly {
		call.Op = engine.OpExplain
	}
	if r.Prompts && h.Wait <= 0 && !e.hasTurn {
		call.Prompt, call.ToolUse = true, e.toolUse
	}
	switch answer := h.ask(ctx, call, h.Wait); {
	case answer.Fault != "":
		return r.refuse(verdictLine(answer) + "\n" + adviceFault + "\n" + answer.Fault)
	case answer.Verdict == gate.Auto:
		// To say allow would skip Claude Code's own permission rules, and Codex counts it as a failure.
		return Reply{}
	case answer.Verdict == gate.Ask && call.Prompt && !answer.Edited:
		return prompt(answer)
	default:
		return r.refuse(advise(answer, call))
	}
}

// ask makes a fault of a bad call, since a runtime must be stopped on both.
func (h Hook) ask(ctx context.Context, call engine.Call, wait time.Duration) engine.Answer {
	answer, err := engine.Await(ctx, h.Checker, call, wait, nil)
	if err != nil {
		return engine.Failed(call.Kind, err)
	}
	return answer
}
