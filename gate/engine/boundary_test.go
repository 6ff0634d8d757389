package engine

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
	"gate/gate/store"
)

func TestADomainIsRememberedInASessionThatHasBegun(t *testing.T) {
	r := newRig(t, "a | auto")
	within := func(domain string) func(*Call) { return func(c *Call) { c.Session, c.Domain = "s", domain } }
	r.want("auto a", within(""))
	r.want("auto a", within("one"))
	r.want("ask a", within("two"))
}

func TestTheRunningBinaryIsProtected(t *testing.T) {
	r := newRig(t, "file.write | auto")
	binary, err := os.Executable()
	r.must(err)
	r.want(`never file.write {"path":"` + binary + `"}`)
}

func TestAParsedPolicyIsReusedOnlyWhileTheFileIsTheSame(t *testing.T) {
	r := newRig(t, "a | auto")
	first := r.Load()
	if r.Load() != first {
		t.Error("an unchanged policy is parsed again")
	}
	r.must(os.WriteFile(r.dir+"/twin.md", policyOfRows("a | auto"), 0o600))
	if twin := r.load(r.dir + "/twin.md"); twin.Name != "twin.md" {
		t.Errorf("its twin is called %s", twin.Name)
	}
	r.want("auto a")
	r.must(os.Chmod(r.Policy, 0o602))
	r.want("ask! a")
}

func TestAPolicyAtItsSizeLimit(t *testing.T) {
	r := newRig(t)
	text := policyOfRows("a | auto")
	text = append(text, strings.Repeat(" ", gate.MaxPolicy-len(text))...)
	r.must(os.WriteFile(r.Policy, text, 0o600))
	r.want("auto a")
	if _, err := os.Stat(r.Store.VersionPath(gate.Digest(text))); err != nil {
		t.Errorf("its version is not kept: %v", err)
	}
	r.must(os.WriteFile(r.Policy, append(text, ' '), 0o600))
	r.want("ask! a")
}

func TestAFaultListsItsCauses(t *testing.T) {
	r := newRig(t, "a | x", "a | x", "a | x", "a | x", "a | x")
	if fault := r.want("ask! a").Fault; strings.Contains(fault, "more") {
		t.Error(fault)
	}
	r = newRig(t, "a | auto", "b | ask")
	r.must(os.Mkdir(r.Store.LogPath(), 0o700))
	if a := r.want("ask! b"); !strings.HasPrefix(a.Fault, "cannot keep the log") || !strings.Contains(a.Reason, "cannot work") {
		t.Errorf("%+v", a)
	}
}

func TestExplainHoldsWhenUnattendedUnlessThereIsAFault(t *testing.T) {
	r := newRig(t, "a | auto")
	explain := op(OpExplain, "")
	r.want("auto a", explain, unattended)
	r.want("hold b", explain, unattended)
	r.write("a | x")
	r.want("ask! b", explain, unattended)
}

func TestOnlyApprovalsAreListedToTake(t *testing.T) {
	r := newRig(t, "m | ask")
	r.want("ask m pending")
	id := r.yes("ask m approved")
	if diff := cmp.Diff([]Ready{{id, "m", "approved"}}, r.want("ask x", op(OpList, "")).Ready); diff != "" {
		t.Error(diff)
	}
}

func TestAHookIsShownTheEditWithoutSpendingIt(t *testing.T) {
	r := newRig(t, "m | ask")
	r.must(r.Edit(r.want("ask m first", hooked("")).ID, []byte("second"), me))
	if a := r.want("ask m first"); a.Payload != nil {
		t.Errorf("a check is shown %s, though it can take it", a.Payload)
	}
	if a := r.want("ask m first", hooked("")); string(a.Payload) != "second" {
		t.Errorf("%+v", a)
	}
	r.want("auto m second", hooked(""))
	r.want("ask m second", hooked(""))
}

func TestAHookLeavesNoPassForAPlainAuto(t *testing.T) {
	r := newRig(t, "mcp.a.b | auto")
	r.want("auto mcp.a.b", hooked(""))
	if passes, _ := store.Get[[]pass](r.Store, "passes"); passes != nil {
		t.Error(passes)
	}
}

func TestAwaitWithNoLimitAnnouncesNoWait(t *testing.T) {
	r := newRig(t, "m | ask")
	_, err := Await(context.Background(), r, r.call("m"), 0, func(Answer) { t.Error("it waits") })
	r.must(err)
}

func TestClosedRequestsLeaveTheQueue(t *testing.T) {
	r := newRig(t, "m | ask")
	queued := func(want load) {
		t.Helper()
		q, err := store.Get[queue](r.Store, "queue")
		if r.must(err); (*q)[day(r.now)] != want {
			t.Fatalf("the queue is %v, want %v", *q, want)
		}
	}
	r.want("ask m abc")
	r.want("ask m de")
	queued(load{2, 5})
	r.write("m | auto")
	r.want("auto m de")
	queued(load{1, 3})
}

func TestAFullQueueStillTakesTheOwnersProposal(t *testing.T) {
	r := newRig(t, "m | ask")
	r.must(r.Store.Update(func(tx *store.Tx) error {
		r.must(store.Put(tx, "queue", queue{day(r.now): {Count: MaxPending}}))
		return tx.Commit(store.Record{})
	}))
	text := policyOfRows("m | auto")
	r.want("ask! x "+string(text), op(OpPropose, ""))
	proposal, err := r.Propose(text, me)
	r.must(err)
	_, err = r.Approve(proposal.ID, me)
	r.must(err)
	if last := r.lastRecord(); last.Event != store.Policy || last.Policy != gate.Digest(text) {
		t.Errorf("the new version is not logged: %+v", last)
	}
}

func (r *rig) lastRecord() (last store.Record) {
	r.must(r.Records(nil, func(record *store.Record, _ []byte) error {
		last = *record
		return nil
	}))
	return last
}

func TestAServerLogsThatItIsUp(t *testing.T) {
	r := newRig(t, "a | auto")
	r.must(r.Announce("here"))
	if last := r.lastRecord(); last.Event != store.Serve || last.Reason != "here" {
		t.Errorf("%+v", last)
	}
}

func TestACardSaysOnlyWhatIsSo(t *testing.T) {
	r := newRig(t, "m | ask")
	id := r.want("ask m a").ID
	card := func() string {
		request, err := r.Request(id)
		r.must(err)
		return request.Card().Text(200)
	}
	for _, absent := range []string{"your own version", "runs:", "now says", "policy:"} {
		if strings.Contains(card(), absent) {
			t.Errorf("%q is on\n%s", absent, card())
		}
	}
	r.must(r.Edit(id, []byte("b"), me))
	if !strings.Contains(card(), "your own version") {
		t.Error(card())
	}
}

func TestLinesWrapAtALateSpace(t *testing.T) {
	for line, want := range map[string]string{
		"aaaaaaaaaaaa bbbbbbbbbb":    "aaaaaaaaaaaa \nbbbbbbbbbb\n",
		"aaaaaaaaaa bbbbbbbbbbbb":    "aaaaaaaaaa bbbbbbbbb\nbbb\n",
		strings.Repeat("\u1100", 11): strings.Repeat("\u1100", 10) + "\n\u1100\n",
	} {
		var out strings.Builder
		if wrap(&out, line, "", "", 20); out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestStatsAndDiffKnowGrantsAndPastPolicies(t *testing.T) {
	r := newRig(t, "a | auto")
	r.want("auto a")
	r.write("m | ask | | | 1")
	r.yes("ask m 1")
	_, err := r.Grant("m", me)
	r.must(err)
	s, err := r.Stats(time.Time{}, nil)
	if r.must(err); len(s.Earned) != 1 || (Tally{1, 2, 4, 8}).Sum() != 15 {
		t.Errorf("%+v", s)
	}
	r.want("auto m 2")
	var changed []string
	_, err = r.Diff(r.Load(), time.Time{}, nil, func(c Changed) error {
		changed = append(changed, fmt.Sprint(c.Record.Action.Kind, " ", c.Verdict))
		return nil
	})
	if r.must(err); !cmp.Equal(changed, []string{"a ask"}) {
		t.Error(changed)
	}
}

func TestDiskLimits(t *testing.T) {
	r := newRig(t, "a | auto")
	dir := Here().Files.Look(r.dir).Real
	for i := range maxLinks + 1 {
		r.must(os.Symlink(fmt.Sprint(i+1), fmt.Sprint(dir, "/", i)))
	}
	if got := Here().Files.Look(dir + "/1").Real; got != fmt.Sprint(dir, "/", maxLinks+1) {
		t.Errorf("the longest chain of links leads to %q", got)
	}
	if got := Here().Files.Look(dir + "/0").Real; got != "" {
		t.Errorf("a longer one leads to %q", got)
	}
	if got := Here().Files.Look("/proc/no/such/file").Real; got != "/proc/no/such/file" {
		t.Errorf("a path in /proc with no link leads to %q", got)
	}
	r.must(os.Mkdir(dir+"/many", 0o700))
	if entries, err := Here().Files.List(dir + "/many"); err != nil || len(entries) > 0 {
		t.Error(entries, err)
	}
}

// A directory that is read in part would hide files from a glob.
func TestACostlyDirectoryIsRefusedWhole(t *testing.T) {
	r := newRig(t, "a | auto")
	dir := t.TempDir()
	for i := range maxEntries + 1 {
		if i == maxEntries {
			if entries, err := Here().Files.List(dir); err != nil || len(entries) != maxEntries {
				t.Fatal(len(entries), err)
			}
		}
		r.must(os.Link(r.Policy, fmt.Sprint(dir, "/", i)))
	}
	_, err := Here().Files.List(dir)
	r.refuse(err, "too large")
}

func TestANoResetsARowThatIsNewerThanTheRequest(t *testing.T) {
	r := newRig(t, "m | ask")
	old := r.want("ask m old").ID
	r.write("m | ask | | | 1")
	r.yes("ask m new")
	r.must(r.Reject(old, "", me))
	if _, err := r.Grant("m", me); err == nil {
		t.Error("the row is granted after a no")
	}
}
