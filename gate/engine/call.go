// Package engine puts a decision together with what gate remembers: it reads
// the policy, queues and releases requests, and logs all of it.
package engine

import (
	"context"

	"gate/gate"
	"gate/gate/shell"
)

// Checker is all that an agent may ask of gate. The Engine answers from a
// local home, and the socket client from a server.
type Checker interface {
	// Check returns an error only for a bad call. Every other failure is an
	// Answer that asks and has a Fault.
	Check(ctx context.Context, call Call) (Answer, error)
}

// Op says what a Call wants.
type Op string

// The things that an agent may ask.
const (
	OpCheck   Op = ""        // decide the action, and queue or release it
	OpExplain Op = "explain" // show the table's reasoning; change nothing
	OpStatus  Op = "status"  // tell whether request ID is still Waiting; log nothing
	OpTake    Op = "take"    // spend the approval of request ID
	OpList    Op = "list"    // list the approvals that can be taken
	OpPropose Op = "propose" // queue the payload as a new policy
	OpPolicy  Op = "policy"  // return the policy's text as the payload
	OpStart   Op = "start"   // a session begins in Root
	OpRan     Op = "ran"     // tool call ToolUse of Session ran; needs no Kind or Payload
)

// The ways in which a call reaches gate.
const (
	ViaCheck = "check"
	ViaRun   = "run"
	ViaHook  = "hook"
	ViaMCP   = "mcp"
)

// Call is one question from an agent.
type Call struct {
	Op Op     `json:"op,omitzero"`
	ID string `json:"id,omitzero"` // OpStatus, OpTake

	gate.Action
	Place

	Via        string `json:"via,omitzero"`
	Unattended bool   `json:"unattended,omitzero"` // ask becomes hold
	Prompt     bool   `json:"prompt,omitzero"`     // an ask goes to the runtime's own prompt
	ToolUse    string `json:"tool_use,omitzero"`   // the runtime's id for this tool call, if it has one

	// Connector marks a call that a server will carry out itself. Only the
	// owner's yes releases one; a client's word that a prompt said yes does not.
	Connector bool `json:"-"`
}

// Place is what only the caller's machine knows.
type Place struct {
	Root      string      `json:"root,omitzero"`      // where the session started, if it is not on record; else Dir
	Home      string      `json:"home,omitzero"`      // what ~ stands for
	Protected []string    `json:"protected,omitzero"` // gate's binary, and hook settings that a variable has moved
	Files     shell.Files `json:"-"`
}

// Answer is gate's reply. The zero value asks.
type Answer struct {
	Verdict gate.Tier     `json:"verdict"`
	Kind    string        `json:"kind"`
	Reason  string        `json:"reason"` // one line, safe to print, with the deciding row and its note
	Rows    []gate.Cite   `json:"rows"`
	ID      string        `json:"id,omitzero"`      // the request, if there is one
	Waiting bool          `json:"waiting,omitzero"` // the owner has yet to answer request ID
	Edited  bool          `json:"edited,omitzero"`  // the owner approved another version, for OpTake
	Fault   string        `json:"fault,omitzero"`   // why gate cannot work; may be several lines, each safe to print
	Policy  string        `json:"policy,omitzero"`  // OpPolicy, OpStart: the policy's file name
	Payload gate.Bytes    `json:"payload,omitzero"` // OpTake, OpPolicy
	Parts   []gate.Traced `json:"parts,omitzero"`   // OpExplain
	Ready   []Ready       `json:"ready,omitzero"`   // OpList
}

// Ready is an approval that can be taken.
type Ready struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
}
