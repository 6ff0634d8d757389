package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"gate/gate"
	"gate/gate/store"
)

// version is a policy file as it was just read.
type version struct {
	*gate.Policy
	path   string
	text   []byte
	digest string // empty if the file could not be read
}

// Load reads the policy afresh.
func (e *Engine) Load() *gate.Policy { return e.load(e.Policy).Policy }

func (e *Engine) load(path string) *version {
	text, mode, err := readPolicy(path)
	if last := e.parsed.Load(); err == nil && mode&0o002 == 0 && last != nil && last.path == path && bytes.Equal(last.text, text) {
		return last
	}
	v := &version{Policy: &gate.Policy{Name: filepath.Base(path)}, path: path}
	if err != nil {
		v.Name = path
		v.Break(unreadable(err))
		return v
	}
	v.Policy, v.text, v.digest = gate.Parse(v.Name, text), text, gate.Digest(text)
	if mode&0o002 != 0 {
		v.Break("anyone on this machine may write the policy", "chmod o-w "+gate.Visible(path))
		return v
	}
	e.parsed.Store(v)
	return v
}

func unreadable(err error) (cause, hint string) {
	if errors.Is(err, fs.ErrNotExist) {
		return "there is no policy", "gate init writes a starter; --policy names another file"
	}
	return "cannot read the policy: " + gate.Visible(err.Error()), "it must be a file that gate's user can read"
}

// readPolicy reads at most one byte past the limit. The mode is that of the
// very file that was read.
func readPolicy(path string) ([]byte, fs.FileMode, error) {
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	// With it left on, os would start the network poller for this one file.
	err = syscall.SetNonblock(fd, false)
	f := os.NewFile(uintptr(fd), path)
	defer func() { _ = f.Close() }()
	info, statErr := f.Stat()
	if err := errors.Join(err, statErr); err != nil {
		return nil, 0, err
	}
	text := bytes.NewBuffer(make([]byte, 0, min(info.Size(), gate.MaxPolicy)+bytes.MinRead+1))
	_, err = text.ReadFrom(io.LimitReader(f, gate.MaxPolicy+1))
	return text.Bytes(), info.Mode(), err
}

// maxFaults is how many of a policy's problems an answer gives. gate lint gives all.
const maxFaults = 5

func (v *version) fault() string {
	var lines []string
	for _, problem := range v.Problems[:min(len(v.Problems), maxFaults)] {
		lines = append(lines, v.Locate(problem))
	}
	if more := len(v.Problems) - maxFaults; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which gate lint lists", more))
	}
	return strings.Join(lines, "\n")
}

// standing is what gate remembers about one policy file.
type standing struct {
	Digest string           `json:"digest"`
	Broken bool             `json:"broken,omitzero"`
	Trust  map[string]Trust `json:"trust,omitempty"` // by row ID
}

// Trust is how far a row has come toward running alone.
type Trust struct {
	Approvals int  `json:"approvals,omitzero"` // unedited, in a row
	Granted   bool `json:"granted,omitzero"`
}

// standingKey keeps apart the files that share a home, so that trying another
// policy neither borrows nor ends the grants of the usual one.
func (e *Engine) standingKey(path string) string {
	if path == e.Store.Home+"/policy.md" {
		return "policy"
	}
	return "policies/" + gate.Digest([]byte(path))[:32]
}

// standingOf returns what is remembered about a policy. On first meeting a
// version, it keeps a copy, logs it, and ends the trust in rows that have changed.
func (e *Engine) standingOf(tx *store.Tx, v *version) (*standing, error) {
	s, err := store.Get[standing](tx.Store, e.standingKey(v.path))
	if err != nil || s != nil && s.Digest == v.digest && s.Broken == v.Broken() {
		return s, err
	}
	if s == nil {
		s = new(standing)
	}
	r := store.Record{Event: store.Policy, Policy: v.digest, Reason: gate.Visible(v.path)}
	if v.Broken() && !s.Broken {
		r.Notice = "The policy is broken, so nothing is auto until it is mended.\n" + v.fault()
	}
	s.Digest, s.Broken = v.digest, v.Broken()
	s.forgetChanged(v.Policy)
	if v.digest != "" && len(v.text) <= gate.MaxPolicy {
		err = tx.KeepVersion(v.digest, v.text)
	}
	if err := errors.Join(err, store.Put(tx, e.standingKey(v.path), s)); err != nil {
		return nil, err
	}
	return s, tx.Commit(r)
}

// forgetChanged ends the trust in rows that p no longer has. A broken policy
// ends none: it may only be halfway through a sync.
func (s *standing) forgetChanged(p *gate.Policy) {
	if len(s.Trust) > 0 && !p.Broken() {
		rows := earnRows(p)
		maps.DeleteFunc(s.Trust, func(id string, _ Trust) bool { return rows[id] == nil })
	}
}

func earnRows(p *gate.Policy) map[string]*gate.Row {
	rows := map[string]*gate.Row{}
	for i := range p.Rows {
		if p.Rows[i].Earn > 0 {
			rows[p.Rows[i].ID()] = &p.Rows[i]
		}
	}
	return rows
}

func (s *standing) granted() (ids []string) {
	for id, trust := range s.Trust {
		if trust.Granted {
			ids = append(ids, id)
		}
	}
	return ids
}
