package engine

import (
	"context"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
	"gate/gate/shell"
	"gate/gate/store"
)

func (r *rig) approvals(name string) string {
	r.t.Helper()
	rows, err := r.Earned(name)
	r.must(err)
	var counts []int
	for _, row := range rows {
		counts = append(counts, row.Approvals)
	}
	return fmt.Sprint(counts)
}

func TestEarning(t *testing.T) {
	r := newRig(t, "m.* | ask | n = 1 | | 2", "m.* | ask | n = 2 | | 2", "m.* | ask | n = 2 | | 2")
	counts := func(want string) {
		t.Helper()
		if got := r.approvals("m.x"); got != want {
			t.Fatalf("the counts are %s, want %s", got, want)
		}
	}
	r.yes(`ask m.a {"n":1}`)
	r.yes(`ask m.b {"n":[1,3]}`)
	r.yes(`ask m.a {"n":2}`)
	counts("[1 1]")
	r.pass(25 * time.Hour)
	all, err := r.Requests()
	r.must(err)
	for _, s := range all {
		_, err = r.Approve(s.ID, me)
		r.must(err)
	}
	counts("[1 1]")
	r.must(r.Edit(r.want(`ask m.c {"n":[2,3]}`).ID, []byte("{}"), me))
	counts("[1 0]")
	if notice, err := r.Approve(r.want(`ask m.d {"n":1}`).ID, me); err != nil || !strings.Contains(notice, "has earned") {
		t.Fatal(notice, err)
	}
	for name, want := range map[string]string{"m.*": "several rows", "x": "no row", "": "no row"} {
		_, err = r.Grant(name, me)
		r.refuse(err, want)
	}
	rows, err := r.Earned("")
	r.must(err)
	_, err = r.Grant(rows[0].ID, me)
	r.must(err)
	_, err = r.Grant(rows[0].ID, me)
	r.refuse(err, "granted already")
	r.want(`auto m.e {"n":1}`)
	r.want(`ask m.e {"n":2}`)
}

func TestWhatEndsAGrant(t *testing.T) {
	const row = "m | ask | | | 1"
	granted := func() *rig {
		r := newRig(t, row)
		r.yes("ask m first")
		_, err := r.Grant("M", me)
		r.must(err)
		return r
	}
	r := granted()
	r.write("x | auto", "`M` | **Ask** | | | 1 | | a note")
	r.want("auto m a")
	r.write("x | oops")
	r.want("ask! m a")
	other := New(r.Store.Home, r.dir+"/other.md")
	r.must(os.WriteFile(other.Policy, policyOfRows(row), 0o600))
	if a, _ := other.Check(context.Background(), r.call("m b")); a.Verdict != gate.Ask {
		t.Error("another policy borrowed the grant")
	}
	r.write(row)
	r.want("auto m a")
	r.write("m | ask | | | 2")
	r.want("auto shell cd .")
	r.write(row)
	r.want("ask m a")

	for _, policy := range []string{row, "m | aks"} {
		r = granted()
		_, err := r.Revoke("", me)
		r.refuse(err, "no granted row")
		r.write(policy)
		_, err = r.Revoke("m", me)
		r.must(err)
		r.write(row)
		r.want("ask m a")
		_, err = r.Revoke("m", me)
		r.refuse(err, "no granted row")
	}

	for rival, want := range map[string]string{"* | ask": "every time", "m | hold | n = 1": "where both fit"} {
		r = newRig(t, row, rival)
		r.yes("ask m x")
		if row, err := r.Grant("m", me); err != nil || !strings.Contains(row.Rival, want) {
			t.Errorf("%s: %+v, %v", rival, row, err)
		}
	}
}

func TestLimitsSlide(t *testing.T) {
	r := newRig(t, "m | auto | | 2/hour", "a | ask | | 1/day")
	r.want("auto m")
	r.pass(30 * time.Minute)
	r.want("auto m")
	r.pass(30*time.Minute - time.Millisecond)
	r.want("hold m")
	r.want("hold m", op(OpExplain, ""))
	r.pass(time.Millisecond)
	r.want("auto m", op(OpExplain, ""))
	r.want("auto m")
	r.write("m | auto | | 3/hour", "a | ask | | 1/day")
	r.want("auto m")
	r.want("hold m")

	// Only what is released counts, and an earlier yes does not pass a limit that has since been reached.
	r.yes("ask a 1")
	r.yes("ask a 2")
	r.want("auto a 1")
	r.want("hold a 2")
}

func TestABusyMeterErrsOnTheStrictSide(t *testing.T) {
	m, start := new(meter), time.Unix(1000, 0)
	for i := range 3000 {
		m.add(start.Add(time.Duration(i)*time.Second), big.NewRat(1, 1))
	}
	m.add(start, big.NewRat(1, 1))
	for _, u := range m.Uses {
		if u.Last-u.First > 3000_000/30 || u.Last < u.First {
			t.Errorf("%+v spans too much", u)
		}
	}
	if len(m.Uses) != maxUses || m.total().RatString() != "3001" {
		t.Error(len(m.Uses), m.total())
	}
}

func hooked(use string) func(*Call) {
	return func(c *Call) { c.Via, c.Session, c.ToolUse, c.Prompt = ViaHook, "s", use, use != "" }
}

func proxied(use string) func(*Call) {
	return func(c *Call) { c.Via, c.Session, c.ToolUse = ViaMCP, "proxy", use }
}

func TestARuntimesOwnPrompt(t *testing.T) {
	r := newRig(t, "web | ask | | 2/day | 1 | yes", "late | hold | | | | yes", "m | auto", "m | never | tainted")
	r.want("ask web a", in("s"))
	r.want("hold late a", hooked("0"))
	r.want("hold web a", hooked("0"), unattended)
	r.want("auto m", in("s"))
	r.want("ask web a", hooked("1"))
	r.want("never m", in("s"))
	r.want("ask web a", hooked("2"))
	for _, use := range []string{"1", "3"} {
		r.want("ask -", hooked(use), op(OpRan, ""))
	}
	r.want("auto -", hooked("2"), op(OpRan, ""))
	r.want("ask -", hooked("2"), op(OpRan, ""))
	r.wantStates("a:pending")
	if got := r.approvals("web"); got != "[0]" {
		t.Errorf("a prompt earned %s", got)
	}
	r.yes("ask web b", hooked("4"))
	r.want("auto -", hooked("4"), op(OpRan, ""))
	r.want("hold web b", in("s"))
}

func TestAHookAndTheProxyAreOneGate(t *testing.T) {
	r := newRig(t, "mcp.a.* | ask", "mcp.b.* | auto | | 1/day", "shell | auto")
	r.want("auto mcp.b.t {}", hooked(""))
	r.want("auto mcp.b.t {}", proxied(""))
	r.want("hold mcp.b.t {}", proxied(""))

	approved := func(payload string) {
		r.yes("ask mcp.a.t_u "+payload, hooked(""))
		r.want("auto mcp.a.t_u "+payload, hooked(""))
	}
	approved("1")
	r.want("ask mcp.a.t.u 2", proxied(""))
	r.want("ask mcp.a.t.u 1")
	r.want("auto mcp.a.t.u 1", proxied(""))
	r.want("ask mcp.a.t.u 1", proxied(""))

	approved("{}")
	r.want(`auto mcp.a.t.u {"wait_for_previous":true}`, proxied(""))

	approved("3")
	r.pass(passFor)
	r.want("ask mcp.a.t.u 3", proxied(""))
	approved("4")
	r.want("auto shell true", hooked(""))
	r.want("ask mcp.a.t.u 4", proxied(""))

	id := r.want("ask mcp.a.t_u 5", hooked("use")).ID
	r.want("ask mcp.a.t.u 5", proxied("other"))
	r.want("ask mcp.a.t.u 5", proxied("use"), func(c *Call) { c.Connector = true })
	r.want("auto mcp.a.t.u 5", proxied("use"))
	_, err := r.Approve(id, me)
	r.refuse(err, "has been used")

	// The owner's no to the hook's request outlasts the runtime's prompt.
	r.must(r.Reject(r.want("ask mcp.a.t_u 6", hooked("no")).ID, "", me))
	r.want("ask mcp.a.t.u 6", proxied("no"))

	approved("7")
	r.write("mcp.a.* | hold")
	r.want("hold mcp.a.t.u 7", proxied(""))
}

func TestSessionsKeepTheirRoot(t *testing.T) {
	r := newRig(t, "file.write | auto | path under .")
	moved := func(c *Call) { c.Dir, c.Root = "/elsewhere", "/elsewhere" }
	for _, more := range []func(*Call){func(*Call) {}, moved} {
		if a := r.want("ask -", op(OpStart, ""), in("s"), more); !strings.Contains(a.Reason, gate.Digest(policyOfRows("file.write | auto | path under ."))[:12]) {
			t.Error(a.Reason)
		}
	}
	r.must(os.RemoveAll(r.Store.Home + "/state"))
	r.want(`ask file.write {"path":"x"}`, in("s"), moved)
	r.want(`auto file.write {"path":"~/p/x"}`, in("s"), moved)
}

func TestDeletedStateIsRebuiltTheSame(t *testing.T) {
	r := newRig(t, "m | ask | | 9/day | 1", "web | auto | | | | yes", "mcp.* | ask")
	r.yes("ask m used", in("s"))
	r.want("auto m used", in("s"), func(c *Call) { c.Domain = "" })
	r.want("auto web", in("s"), func(c *Call) { c.Domain = "d" })
	_, err := r.Grant("m", me)
	r.must(err)
	r.must(r.Reject(r.want("ask x no").ID, "why", me))
	r.must(r.Edit(r.want("ask x old").ID, []byte("\xffnew"), me))
	r.want("ask mcp.a.b {}", hooked("1"))
	_, err = r.Propose(policyOfRows("m | auto"), me)
	r.must(err)
	before := r.state()
	r.must(os.RemoveAll(r.Store.Home + "/state"))
	r.states()
	if diff := cmp.Diff(before, r.state()); diff != "" || len(before) < 12 {
		t.Error(len(before), diff)
	}
}

func TestProposals(t *testing.T) {
	r := newRig(t, "m | ask")
	synced := r.dir + "/synced.md"
	r.must(os.Rename(r.Policy, synced))
	r.must(os.Symlink(synced, r.Policy))
	r.must(os.Chmod(synced, 0o640))
	propose := func(verdict string, lines ...string) string {
		return r.want(verdict+" - "+string(policyOfRows(lines...)), op(OpPropose, "")).ID
	}
	id := propose("ask", "m | auto")
	if propose("ask", "m | auto") != id {
		t.Error("a proposal got a second card")
	}
	r.refuse(r.Edit(id, nil, me), "proposed policy")
	r.must(r.Reject(id, "", me))
	propose("never", "m | auto")

	r.write("m | oops")
	propose("ask!", "m | hold")
	_, err := r.Propose([]byte("Kind|Tier\n-|-\nm|ask\n\nKind|Expect\n-|-\nm|auto\n"), me)
	r.refuse(err, "expects auto")
	mended, err := r.Propose(policyOfRows("m | hold"), me)
	r.must(err)
	if !strings.Contains(mended.Diff, "-| m | oops |\n+| m | hold |") {
		t.Error(mended.Diff)
	}
	_, err = r.Approve(mended.ID, me)
	r.must(err)
	r.want("hold m")
	if info, err := os.Lstat(synced); err != nil || info.Mode() != 0o640 || Here().Files.Look(r.Policy).Real != Here().Files.Look(synced).Real {
		t.Error("the link or the mode was lost", err)
	}
}

func TestStatsAndDiff(t *testing.T) {
	r := newRig(t, "old | auto")
	r.want("auto old")
	r.pass(time.Hour)
	since := r.now
	r.write("m | auto | | 1/day", "web | auto | | | | yes", "m | never | tainted")
	r.want("auto m 1", in("s"))
	r.want("hold m 2", in("s"))
	r.want("auto web", in("s"))
	r.want("never m 3", in("s"))
	r.want("hold x "+strings.Repeat("a", 5000), unattended)
	s, err := r.Stats(since, nil)
	r.must(err)
	if got := fmt.Sprint(s.All, *s.ByRow[s.Policy.Rows[0].ID()], s.Unmatched); got != "[2 0 2 1] [1 0 1 1] map[x:1]" {
		t.Error(got)
	}
	var changed []string
	n, err := r.Diff(gate.Parse("", policyOfRows("m, x | auto", "m | hold | tainted")), since, nil, func(c Changed) error {
		changed = append(changed, fmt.Sprint(c.Record.Action.Kind, " ", c.Record.Table, ">", c.Verdict))
		return nil
	})
	if got := fmt.Sprint(n, changed, err); got != "{5 3 1} [web auto>ask m never>hold x ask>auto] <nil>" {
		t.Error(got)
	}
}

func TestAFaultKeepsTheTablesRefusals(t *testing.T) {
	r := newRig(t, "a | auto", "h | hold", "n | never")
	r.must(os.Mkdir(r.Store.LogPath(), 0o700))
	for _, step := range []string{"ask! a", "hold! h", "never! n"} {
		r.want(step, unattended)
	}
	for _, o := range []Op{OpStart, OpList, OpTake} {
		r.want("ask! a", op(o, "bbbbbb"))
	}
	if _, err := r.Check(context.Background(), Call{Op: "approve"}); err == nil {
		t.Error("an unknown operation was answered")
	}
	r.refuse(r.Records(nil, func(*store.Record, []byte) error { return nil }), "directory")
}

func TestDisk(t *testing.T) {
	r := newRig(t, "a | auto")
	dir := Here().Files.Look(r.dir).Real
	r.must(os.MkdirAll(dir+"/a/B", 0o700))
	for link, target := range map[string]string{"rel": "a/B", "abs": dir + "/rel/..", "dangling": "a/new", "loop": "loop"} {
		r.must(os.Symlink(target, dir+"/"+link))
	}
	for path, want := range map[string]shell.File{
		"/rel/../x":                {Real: dir + "/a/x"},
		"/abs//./B/":               {Real: dir + "/a/B", Exists: true, Dir: true},
		"/dangling/x":              {Real: dir + "/a/new/x"},
		"/missing/../rel":          {Real: dir + "/a/B", Exists: true, Dir: true},
		"/.gate/policy.md":         {Real: dir + "/.gate/policy.md", Exists: true},
		"/loop":                    {},
		strings.Repeat("/..", 30):  {Real: "/", Exists: true, Dir: true},
		strings.Repeat("/x", 9000): {},
	} {
		if got := Here().Files.Look(dir + path); got != want {
			t.Errorf("%.40s: got %+v, want %+v", path, got, want)
		}
	}
	if got := Here().Files.Look("/proc/self/cwd/x"); got.Real != "" && got.Real != "/proc/self/cwd/x" {
		t.Errorf("gate's own directory stood for the caller's: %+v", got)
	}
	entries, err := Here().Files.List(dir + "/a")
	if err != nil || !cmp.Equal(entries, []shell.Entry{{Name: "B", Dir: true}}) {
		t.Error(entries, err)
	}
	if got := new(disk).trueCase(dir + "/a/b"); got != dir+"/a/B" {
		t.Error(got)
	}
	t.Setenv("CODEX_HOME", "/moved")
	r.want(`never file.write {"path":"/moved/hooks.json"}`)
}
