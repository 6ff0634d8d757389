// Package store keeps gate's log, and the state that follows from it.
//
// The log is the truth: each record carries its own changes to state/, as whole
// values, so applying one twice is harmless and replaying all rebuilds it.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// Version is the format of the records that this gate writes.
const Version = 1

// Event is what a record is about.
type Event string

// The events in a log.
const (
	Decision Event = "decision"
	Approve  Event = "approve"
	Reject   Event = "reject"
	Edit     Event = "edit"
	Grant    Event = "grant"
	Revoke   Event = "revoke"
	Policy   Event = "policy"  // a version of the policy was first used
	Session  Event = "session" // a runtime began one
	Serve    Event = "serve"   // a server came up
	Expire   Event = "expire"  // old requests were cleared away
	Mend     Event = "mend"    // the log's end was repaired
)

// Known reports whether e is one of the events above.
func (e Event) Known() bool {
	return slices.Contains([]Event{Decision, Approve, Reject, Edit, Grant, Revoke, Policy, Session, Serve, Expire, Mend}, e)
}

// Record is one line of the log.
type Record struct {
	V     int       `json:"v"`
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Event Event     `json:"event"`

	Verdict   string      `json:"verdict,omitzero"` // what the caller was told
	Table     string      `json:"table,omitzero"`   // what the table said, before any request
	Action    gate.Action `json:"action,omitzero"`
	Abridged  bool        `json:"abridged,omitzero"` // long strings in the action are given by digest
	Reason    string      `json:"reason,omitzero"`
	Rows      []gate.Cite `json:"rows,omitzero"`
	Unmatched []string    `json:"unmatched,omitzero"`
	Policy    string      `json:"policy,omitzero"` // its digest
	Root      string      `json:"root,omitzero"`
	Home      string      `json:"home,omitzero"`
	Tainted   bool        `json:"tainted,omitzero"`
	ID        string      `json:"id,omitzero"`
	Card      bool        `json:"card,omitzero"`   // request ID is new to the owner, and asks
	Notice    string      `json:"notice,omitzero"` // something else that the owner should hear
	By        string      `json:"by,omitzero"`     // the owner who acted, or who approved
	Via       string      `json:"via,omitzero"`    // through what
	Lost      int64       `json:"lost,omitzero"`   // Mend: whole records that had gone from the end

	Changes []Change `json:"changes,omitzero"`
	Prev    string   `json:"prev"`
}

// Change sets a file under state/, or with no value removes it.
type Change struct {
	Key   string         `json:"key"`
	Value jsontext.Value `json:"value,omitzero"`
}

// A line ends with the hash of all that comes before that.
const (
	hashKey  = `,"hash":"`
	hashSize = 64
	sealSize = len(hashKey) + hashSize + len(`"}`)
)

// Paths and names need not be UTF-8, and must not keep a decision out of the log.
var lenient = jsontext.AllowInvalidUTF8(true)

// seal returns the record's line and hash.
func (r *Record) seal() (line []byte, hash string, err error) {
	line, err = json.Marshal(r, lenient)
	if err != nil {
		return nil, "", err
	}
	line = line[:len(line)-1]
	hash = gate.Digest(line)
	return append(line, hashKey+hash+"\"}\n"...), hash, nil
}

// follows checks that a line is whole and comes after the hash prev, and returns its own.
func follows(line []byte, prev string) (hash string, err error) {
	if len(line) < sealSize {
		return "", errors.New("it is not a record")
	}
	body, seal := line[:len(line)-sealSize], line[len(line)-sealSize:]
	hash = gate.Digest(body)
	switch {
	case string(seal) != hashKey+hash+`"}`:
		return "", errors.New("it does not match its hash")
	case !bytes.HasSuffix(body, []byte(`"prev":"`+prev+`"`)):
		return "", errors.New("it does not follow the line before it")
	case !bytes.HasPrefix(line, fmt.Appendf(nil, `{"v":%d,`, Version)):
		return "", errors.New("it was written by a newer gate")
	}
	return hash, nil
}

// Decode reads a line of the log.
func Decode(line []byte) (r Record, err error) {
	err = json.Unmarshal(line, &r)
	return r, err
}
