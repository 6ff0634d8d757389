package engine

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gate/gate"
)

// rig is an engine in a home of its own, with a clock that the test moves.
type rig struct {
	*Engine
	t   testing.TB
	dir string
	now time.Time
}

var me = By{"me", "test"}

func newRig(t testing.TB, lines ...string) *rig {
	dir := t.TempDir()
	r := &rig{Engine: New(dir+"/.gate", ""), t: t, dir: dir, now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)}
	r.Store.Now = func() time.Time { return r.now }
	r.must(os.Mkdir(r.Store.Home, 0o700))
	r.write(lines...)
	return r
}

func policyOfRows(lines ...string) []byte {
	return []byte("| Kind | Tier | When | Limit | Earn | Taints | Note |\n|---|\n| " + strings.Join(lines, " |\n| ") + " |\n")
}

func (r *rig) write(lines ...string) { r.must(os.WriteFile(r.Policy, policyOfRows(lines...), 0o600)) }

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) refuse(err error, want string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.t.Fatalf("got %v, want %q", err, want)
	}
}

func (r *rig) pass(d time.Duration) { r.now = r.now.Add(d) }

// call makes a call from "KIND PAYLOAD", changed by any options.
func (r *rig) call(action string, options ...func(*Call)) Call {
	kind, payload, _ := strings.Cut(action, " ")
	call := Call{Action: gate.Action{Kind: kind, Payload: gate.Bytes(payload), Dir: r.dir + "/p"}, Place: Here(), Via: ViaCheck}
	call.Home = r.dir
	for _, option := range options {
		option(&call)
	}
	return call
}

// want makes a call from "VERDICT KIND PAYLOAD", and wants that verdict with no fault.
func (r *rig) want(step string, options ...func(*Call)) Answer {
	r.t.Helper()
	want, action, _ := strings.Cut(step, " ")
	answer, err := r.Check(context.Background(), r.call(action, options...))
	if want, faulty := strings.CutSuffix(want, "!"); err != nil || answer.Verdict.String() != want || (answer.Fault != "") != faulty {
		r.t.Fatalf("%s: got %+v, %v", step, answer, err)
	}
	return answer
}

// yes asks for an action, and approves it.
func (r *rig) yes(step string, options ...func(*Call)) (id string) {
	r.t.Helper()
	id = r.want(step, options...).ID
	_, err := r.Approve(id, me)
	r.must(err)
	return id
}

func (r *rig) states() string {
	r.t.Helper()
	all, err := r.Requests()
	r.must(err)
	var states []string
	for _, s := range all {
		states = append(states, s.Summary+":"+string(s.State))
	}
	return strings.Join(states, " ")
}

func (r *rig) wantStates(want string) {
	r.t.Helper()
	if got := r.states(); got != want {
		r.t.Fatalf("the requests are %q, want %q", got, want)
	}
}

// state reads all that is under state/.
func (r *rig) state() map[string]string {
	files := map[string]string{}
	r.must(filepath.WalkDir(r.Store.Home+"/state", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || d.Name() == "scratch" {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

func in(session string) func(*Call) { return func(c *Call) { c.Session = session } }

func op(op Op, id string) func(*Call) { return func(c *Call) { c.Op, c.ID = op, id } }

func unattended(c *Call) { c.Unattended = true }
