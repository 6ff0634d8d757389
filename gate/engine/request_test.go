package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
	"gate/gate/store"
)

func TestWhatAnApprovalIsBoundTo(t *testing.T) {
	elsewhere := func(c *Call) { c.Dir += "/sub" }
	nothing := func(*Call) {}
	for i, c := range []struct {
		asked, again string
		change       func(*Call)
		want         string
	}{
		{`m {"a":1,"b":[2]}`, `M { "b":[2], "a":1 }`, in("later"), "auto"},
		{"m x", "m x", elsewhere, "auto"},
		{`shell {"command":"x","description":"one"}`, `shell {"command":"x"}`, nothing, "auto"},
		{`m {"command":"x","description":"one"}`, `m {"command":"x"}`, nothing, "ask"},
		{`shell {"command":"x","description":"a","b":1}`, `shell {"command":"x","description":"a"}`, nothing, "ask"},
		{`m {"a":1}`, `m {"a":1.0}`, nothing, "ask"},
		{`m {"a":1,"a":2}`, `m {"a":2}`, nothing, "ask"},
		{"m \xff", "m \xfe", nothing, "ask"},
		{"m x", "n x", nothing, "ask"},
		{"shell x", "shell x", elsewhere, "ask"},
		{"file.write x", "file.write x", elsewhere, "ask"},
		{"m x", "m x", func(c *Call) { c.Domain = "d" }, "ask"},
		{"m x", "m x", func(c *Call) { c.Agent = "a" }, "ask"},
		{"m x", "m x", func(c *Call) { c.Command = []string{"cat"} }, "ask"},
		{"m x", "m x", func(c *Call) { c.Also = []gate.Step{{Kind: "m"}} }, "ask"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			r := newRig(t, "* | ask")
			r.yes("ask " + c.asked)
			r.want(c.want+" "+c.again, c.change)
		})
	}
}

func TestRequestsAge(t *testing.T) {
	r := newRig(t, "m | ask")
	waiting := r.want("ask m waits").ID
	r.pass(time.Second)
	lapses := r.yes("ask m lapses")
	r.pass(time.Second)
	r.yes("ask m used")
	r.must(r.Reject(r.want("ask m no").ID, "", me))
	r.wantStates("waits:pending lapses:approved used:approved")

	r.pass(24*time.Hour - time.Second)
	r.want("auto m used")
	r.want("never m no")
	r.wantStates("waits:pending lapses:lapsed")
	r.want("ask m", op(OpTake, lapses))
	r.pass(time.Second)
	r.must(r.Reject(r.want("ask m no").ID, "", me))

	// A lapsed approval can be renewed.
	_, err := r.Approve(strings.ToUpper(lapses), me)
	r.must(err)
	_, err = r.Approve(lapses, me)
	r.refuse(err, "approved already")
	r.want("auto m lapses")
	r.yes("ask m lapses")

	r.pass(6*24*time.Hour - 3*time.Second)
	if r.want("ask m waits").ID != waiting {
		t.Error("a pending request got a second id")
	}
	r.pass(time.Second)
	_, err = r.Approve(waiting, me)
	r.refuse(err, "expired")
	r.wantStates("lapses:lapsed")
	r.pass(3 * 24 * time.Hour)
	r.wantStates("")
	if keys, _ := r.Store.Keys("status"); len(keys) > 0 {
		t.Errorf("%v were not cleared away", keys)
	}
	for _, id := range []string{"../head", "bbbbbb", ""} {
		if _, err := r.Request(id); !errors.Is(err, ErrNoRequest) {
			t.Errorf("%q: %v", id, err)
		}
	}
}

func TestAClockSetBack(t *testing.T) {
	r := newRig(t, "m | ask", "n | auto | | 1/hour")
	r.yes("ask m spent")
	r.want("auto m spent")
	r.yes("ask m kept")
	r.must(r.Reject(r.want("ask m no").ID, "", me))
	r.want("auto n")
	r.pass(-30 * 24 * time.Hour)
	r.want("ask m spent")
	r.want("auto m kept")
	r.want("never m no")
	r.want("hold n")
	_, err := r.Store.Verify(nil)
	r.must(err)
}

func TestTheTableComesFirst(t *testing.T) {
	r := newRig(t, "m | ask")
	first, pending := r.yes("ask m a"), r.want("ask m b").ID
	r.yes("ask m c")
	r.write("m | hold")
	if r.want("hold m a").ID == first {
		t.Error("an approval outlasted a stricter row")
	}
	request, err := r.Request(pending)
	if r.must(err); !strings.HasPrefix(request.Why[1], "the table now says hold") {
		t.Error(request.Why)
	}
	_, err = r.Approve(pending, me)
	r.must(err)
	r.want("auto m b")
	held := r.want("hold m d").ID

	r.write("m | never")
	r.want("never m c")
	_, err = r.Approve(held, me)
	r.refuse(err, "the table says never")

	r.write("m | ask", "x | oops")
	if r.want("ask! m c", unattended).ID != "" {
		t.Error("a broken policy queued a request")
	}
	r.write("m | auto")
	r.want("auto m d")
	r.want("auto m c")
	r.wantStates("a:pending")

	// A yes can be taken back until it is used.
	r.write("m | ask")
	r.must(r.Reject(r.yes("ask m e"), "on second thoughts", me))
	r.write("m | auto")
	if a := r.want("never m e"); !strings.HasSuffix(a.Reason, "on second thoughts") {
		t.Error(a.Reason)
	}
}

func TestEdits(t *testing.T) {
	r := newRig(t, "m | ask", "m | never | text has pin", "m | hold | text has late")
	id, twin := r.want(`ask m {"a":1}`).ID, r.want(`hold m {"a":"late"}`).ID
	r.refuse(r.Edit(id, []byte(`{"a":`), me), "not valid JSON")
	r.refuse(r.Edit(id, []byte(`{"a":"pin"}`), me), "never")
	r.must(r.Edit(id, []byte(`{"a":"late"}`), me))
	r.refuse(r.Edit(id, []byte(`{"a":3}`), me), "edited already")
	_, err := r.Approve(twin, me)
	r.refuse(err, "replaced")
	r.wantStates(`{"a":"late"}:edited`)
	if a := r.want(`ask m {"a":1}`); !a.Edited || a.Waiting || a.ID != id {
		t.Errorf("%+v", a)
	}
	if ready := r.want("ask -", op(OpList, "")).Ready; !cmp.Equal(ready, []Ready{{id, "m", `{"a":"late"}`}}) {
		t.Error(ready)
	}
	r.want(`auto m {"a":"late"}`)
	r.want("ask -", op(OpTake, id))
	r.wantStates("")

	// A no after an edit ends both versions; an edit that changes nothing is a yes.
	id = r.want("ask m one").ID
	r.must(r.Edit(id, []byte("two"), me))
	r.must(r.Reject(id, "", me))
	r.want("never m one")
	r.want("never -", op(OpTake, id)) // the request as a whole was refused
	r.must(r.Edit(r.want("ask m two").ID, []byte("two"), me))
	r.want("auto m two")

	// The never rows are tried again when the owner's version is taken.
	id = r.want("ask m three").ID
	r.must(r.Edit(id, []byte("four"), me))
	r.write("m | never | text has four")
	if a := r.want("never -", op(OpTake, id)); a.Payload != nil {
		t.Errorf("%s was handed over", a.Payload)
	}
	r.refuse(r.Edit(r.want("ask m x", func(c *Call) { c.Also = []gate.Step{{Kind: "m"}} }).ID, nil, me), "several files")
}

func TestTake(t *testing.T) {
	r := newRig(t, "m, shell | ask")
	as := func(domain, agent string) func(*Call) { return func(c *Call) { c.Domain, c.Agent = domain, agent } }
	id := r.yes("ask m \xffx", as("d", "a"))
	for _, other := range []func(*Call){as("e", ""), as("", "b")} {
		r.want("ask -", op(OpTake, id), other)
		if ready := r.want("ask -", op(OpList, ""), other).Ready; len(ready) > 0 {
			t.Errorf("another caller sees %v", ready)
		}
	}
	if a := r.want("auto -", op(OpTake, id), as("D", "")); string(a.Payload) != "\xffx" {
		t.Errorf("%q", a.Payload)
	}
	id = r.yes("ask shell x")
	r.want("ask -", op(OpTake, id), func(c *Call) { c.Dir = "/" })
	r.want("auto -", op(OpTake, id))
	r.want("hold -", op(OpTake, r.want("ask m later").ID), unattended)

	// The session that asked is still the one that acts, unless the taker names its own.
	r.write("m | ask", "m | never | tainted", "web | auto | | | | yes")
	id = r.yes("ask m y", in("s"))
	r.want("auto web", in("s"))
	r.want("never -", op(OpTake, id))
	r.want("auto -", op(OpTake, id), in("fresh"))
}

func TestAwait(t *testing.T) {
	r := newRig(t, "m | ask", "h | hold")
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for _, c := range []struct {
		action string
		act    func(id string)
		want   gate.Tier
	}{
		{"m yes", func(id string) { _, err := r.Approve(id, me); r.must(err) }, gate.Auto},
		{"m no", func(id string) { r.must(r.Reject(id, "", me)) }, gate.Never},
		{"m edit", func(id string) { r.must(r.Edit(id, nil, me)) }, gate.Ask},
		{"h x", func(string) { t.Error("a hold waits") }, gate.Hold},
		{"m gone", func(string) { cancel() }, gate.Ask},
	} {
		if a, err := Await(ctx, r, r.call(c.action), time.Hour, func(a Answer) { c.act(a.ID) }); err != nil || a.Verdict != c.want {
			t.Errorf("%s: %+v, %v", c.action, a, err)
		}
	}
	if a, err := Await(context.Background(), r, r.call("m late"), time.Millisecond, nil); err != nil || !a.Waiting || !r.status(Call{ID: a.ID}).Waiting {
		t.Errorf("%+v, %v", a, err)
	}
}

func TestAFloodMeetsACap(t *testing.T) {
	r := newRig(t, "m | ask", "n | auto")
	fill := func(n load) {
		r.must(r.Store.Update(func(tx *store.Tx) error {
			return errors.Join(store.Put(tx, "queue", queue{day(r.now): n}), tx.Commit(store.Record{}))
		}))
	}
	refused := func(step string) {
		t.Helper()
		if a := r.want(step); a.ID != "" || a.Waiting || !strings.Contains(a.Reason, "20000 requests") {
			t.Fatalf("%+v", a)
		}
	}
	fill(load{Count: MaxPending - 1})
	last := r.want("ask m last").ID
	refused("ask m more")
	r.want("auto n")
	r.must(r.Reject(r.want("ask m last").ID, "", me))
	if id := r.want("ask m more").ID; id == "" || id == last {
		t.Fatal("an answer made no room")
	}
	r.pass(7 * 24 * time.Hour)
	refused("ask m again")
	r.pass(24 * time.Hour)
	r.yes("ask m again")
	fill(load{Count: 1, Bytes: maxPendingBytes - 2})
	refused("ask m abc")
	r.yes("ask m ab")
	r.yes("ask m cd")
}

func TestNews(t *testing.T) {
	r := newRig(t, "m | ask", "h | hold")
	r.yes("ask m answered")
	r.want("hold m night", unattended)
	r.want("ask m night")
	r.want("hold h quiet")
	r.want("hold h loosened")
	r.write("m, h | ask")
	r.want("ask h loosened")
	for _, slip := range []string{"x | a", "x | b"} {
		r.write(slip)
		r.want("ask! m x")
	}
	var got []string
	end, err := r.News(0, func(n News) error {
		if n.Request != nil {
			n.Notice = string(n.Request.Action.Payload)
		}
		got = append(got, n.Notice[:min(len(n.Notice), 20)])
		return nil
	})
	r.must(err)
	if diff := cmp.Diff([]string{"night", "loosened", "The policy is broken"}, got); diff != "" {
		t.Error(diff)
	}
	_, err = r.News(end, func(News) error { return errors.New("told twice") })
	r.must(err)
}

func TestCards(t *testing.T) {
	r := newRig(t, "shell | ask | | | | | mind")
	id := r.want(`ask shell {"command":"\u0061 \u202e","long":"`+strings.Repeat("日", 30)+` b c"}`, func(c *Call) {
		c.Dir, c.Domain, c.Agent, c.Session, c.Command = "/p", "d", "a\nkind: x", "s", []string{"x", "y z"}
		c.Also = []gate.Step{{Kind: "more"}}
	}).ID
	request, err := r.Request(id)
	r.must(err)
	card := request.Card()
	card.Head = card.Head[1:2]
	want := `Why: shell, by policy.md:3 (mind)
The agent wrote:
│ kind: shell
│ domain: d
│ agent: a⟨U+000A⟩kind: x
│ session: s
│ in: /p
│ runs: ["x" "y z"]
│ payload:
│   {
│     "command": "a ⟨U+202E⟩",
│     "long": "日日日日日日日日日日日日
┆   日日日日日日日日日日日日日日日日日日
┆    b c"
│   }
│ and: more
│ (no payload)
End of request ` + id + " (131 bytes).\n"
	if diff := cmp.Diff(want, card.Text(40)); diff != "" {
		t.Error(diff)
	}
	for age, want := range map[time.Duration]string{-time.Hour: " 0m", 59 * time.Minute: "59m", time.Hour: " 1h", 48 * time.Hour: " 2d"} {
		if line := request.Status.Line(r.now.Add(age)); !strings.HasPrefix(line, id+"  ask      "+want+" ago  shell  {") {
			t.Errorf("after %s: %s", age, line)
		}
	}
}

func TestTheLogHoldsLongStringsByDigest(t *testing.T) {
	r := newRig(t, "n | auto", "m | ask")
	long, most := strings.Repeat("a", maxString+1), strings.Repeat("b", maxString)
	many := "[" + strings.Repeat(`"cccc",`, maxLogged/7+9) + "1]"
	want := []string{most, byDigest([]byte(long)), `{"k":"` + byDigest([]byte(long)) + `","n":1.0}`, `["` + most + `"]`, byDigest([]byte(many)), byDigest([]byte(`["` + most + `"] x`))}
	for _, payload := range []string{most, long, `{"k":"` + long + `", "n":1.0}`, `["` + most + `"]`, many, `["` + most + `"] x`} {
		r.want("auto n " + payload)
	}
	var got []string
	r.must(r.Records(nil, func(record *store.Record, _ []byte) error {
		if payload := string(record.Action.Payload); record.Event == store.Decision {
			if got = append(got, payload); record.Abridged != strings.Contains(payload, "sha256:") {
				t.Errorf("record %d: abridged is %t", record.Seq, record.Abridged)
			}
		}
		return nil
	}))
	if !cmp.Equal(want, got) {
		t.Errorf("%.80q", got)
	}
	id := r.yes("ask m " + long)
	r.must(os.RemoveAll(r.Store.Home + "/state"))
	if string(r.want("auto -", op(OpTake, id)).Payload) != long {
		t.Error("the log did not hold the request whole")
	}
}
