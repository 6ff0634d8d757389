package server

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/shell"
)

const policy = `| Kind | Tier | When | Domain |
|---|---|---|---|
| file.read | never | path under ~/secrets | |
| note.write | never | text has password | |
| file.read, note.write | auto | | |
| shell | auto | runs cat | |
| email.send | ask | | |
| diary.add | auto | | personal |
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shortDir is a temporary directory whose path leaves room for a socket's name.
func shortDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "gate")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

type rig struct {
	Client
	t      testing.TB
	engine *engine.Engine
	alerts chan string
	stop   func()
}

func serve(t testing.TB, adjust ...func(*Server)) *rig {
	dir := shortDir(t)
	r := &rig{Client: Client{Socket: dir + "/s"}, t: t, engine: engine.New(dir+"/home", ""), alerts: make(chan string, 10)}
	must(t, os.Mkdir(dir+"/home", 0o700))
	must(t, os.WriteFile(r.engine.Policy, []byte(policy), 0o600))
	s := &Server{Checker: r.engine, Home: dir + "/home", Warn: func(string) {}, Alert: func(notice string) { r.alerts <- notice }}
	for _, change := range adjust {
		change(s)
	}
	listener, err := Listen(r.Socket, "")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.Serve(ctx, listener) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	return r
}

func callOf(kind, payload string) engine.Call {
	return engine.Call{Action: gate.Action{Kind: kind, Payload: gate.Bytes(payload)}, Place: engine.Here()}
}

func (r *rig) want(verdict gate.Tier, call engine.Call) engine.Answer {
	r.t.Helper()
	answer, err := r.Check(context.Background(), call)
	if err != nil || answer.Verdict != verdict {
		r.t.Fatalf("%s %.80s: got %+v, %v; want %s", call.Kind, call.Payload, answer, err, verdict)
	}
	return answer
}

func (r *rig) raw() *wire {
	w, err := r.dial(context.Background())
	must(r.t, err)
	r.t.Cleanup(w.close)
	return w
}

func (r *rig) records() int64 {
	report, err := r.engine.Store.Verify(nil)
	must(r.t, err)
	return report.Records
}

// elsewhere is a machine on which every path leads into the secrets.
type elsewhere struct{ shell.Files }

func (e elsewhere) Look(path string) shell.File {
	return e.Files.Look(strings.Replace(path, "/notes", "/secrets", 1))
}

func TestPathsAreTheCallers(t *testing.T) {
	r := serve(t)
	call := callOf("file.read", `{"path":"~/notes/a"}`)
	call.Home = t.TempDir()
	r.want(gate.Auto, call)
	call.Files = elsewhere{call.Files}
	r.want(gate.Never, call)
}

func TestNameThatIsNotUTF8IsStillFollowed(t *testing.T) {
	r, call := serve(t), callOf("shell", "cat *")
	call.Home, call.Dir = t.TempDir(), t.TempDir()
	if err := os.Symlink(call.Home+"/secrets/key", call.Dir+"/\xff"); err != nil {
		t.Skip("this file system takes only UTF-8 names")
	}
	r.want(gate.Never, call)
}

func TestAnswersAreTheEngines(t *testing.T) {
	r := serve(t)
	for _, call := range []engine.Call{callOf("shell", "cat /etc/hosts | frob"), callOf("note.write", "\xff password"), callOf("*", "")} {
		call.Op = engine.OpExplain
		want, wantErr := r.engine.Check(context.Background(), call)
		got, err := r.Check(context.Background(), call)
		same := cmp.Comparer(func(a, b []gate.Cite) bool { return len(a)+len(b) == 0 || cmp.Equal(a, b) })
		if diff := cmp.Diff(want, got, same); diff != "" || textOf(err) != textOf(wantErr) {
			t.Errorf("%s: errors %v and %v\n%s", call.Kind, wantErr, err, diff)
		}
	}
}

func TestClientThatGoesAwayIsNotDecided(t *testing.T) {
	r := serve(t)
	w := r.raw()
	must(t, w.send(message{Call: new(callOf("file.read", "")), raw: []byte(`{"path":"/a"}`)}))
	if m, err := w.receive(); err != nil || m.Look == nil {
		t.Fatalf("got %+v, %v", m, err)
	}
	must(t, w.conn.CloseWrite())
	if m, err := w.receive(); err != nil || m.Answer.Verdict != gate.Ask || m.Answer.Fault == "" || r.records() != 0 {
		t.Errorf("got %+v, %v, and %d records", m.Answer, err, r.records())
	}
}

func TestPins(t *testing.T) {
	r := serve(t, func(s *Server) { s.Domain, s.Agent = "personal", "bot" })
	call := callOf("diary.add", "")
	r.want(gate.Auto, call)
	call.Domain = "Personal"
	r.want(gate.Auto, call)
	for _, declared := range []gate.Action{{Kind: "note.write", Domain: "work"}, {Kind: "note.write", Agent: "boss"}} {
		if _, err := r.Check(context.Background(), engine.Call{Action: declared}); err == nil || !strings.Contains(err.Error(), "pinned") {
			t.Errorf("%+v: got %v", declared, err)
		}
	}
}

func TestBadCalls(t *testing.T) {
	r := serve(t)
	long := callOf("note.write", "")
	long.Dir = strings.Repeat("/x", maxField)
	for _, call := range []engine.Call{long, {Op: "approve", ID: "bcdfgh"}, callOf("note.write", strings.Repeat("x", gate.MaxPayload+1))} {
		if answer, err := r.Check(context.Background(), call); err == nil {
			t.Errorf("got %+v", answer)
		}
	}
}

func TestLargePayloadArrivesWhole(t *testing.T) {
	r := serve(t)
	large := strings.Repeat("\x01\xff", chunk*4)
	r.want(gate.Never, callOf("note.write", large+" password"))
	id := r.want(gate.Ask, callOf("email.send", large)).ID
	_, err := r.engine.Approve(id, engine.By{Who: "the test"})
	must(t, err)
	if taken := r.want(gate.Auto, engine.Call{Op: engine.OpTake, ID: id, Place: engine.Here()}); string(taken.Payload) != large {
		t.Errorf("took %d bytes, not the %d that were approved", len(taken.Payload), len(large))
	}
}

func header(size uint32) []byte {
	return append(binary.BigEndian.AppendUint32([]byte(magic), size), 0, 0, 0, 0)
}

func TestOddClientsStallNoOther(t *testing.T) {
	r := serve(t)
	for range 20 {
		r.raw()
		must(t, r.raw().write(append(header(maxJSON), '{')))
		must(t, r.raw().send(message{Call: new(callOf("shell", "")), raw: []byte("cat /a")}))
	}
	unknown := `{"call":{"kind":"note.write","policy":"/mine.md"}}`
	for _, sent := range []string{"GET / HTTP/1.1\r\n\r\n", string(header(maxJSON + 1)), string(header(2)) + "{}", string(header(uint32(len(unknown)))) + unknown} {
		w := r.raw()
		must(t, w.write([]byte(sent)))
		if m, err := w.receive(); err != nil || m.Answer == nil || m.Answer.Fault == "" {
			t.Errorf("%q: got %+v, %v", sent, m, err)
		}
	}
	r.want(gate.Auto, callOf("note.write", ""))
}

func TestCrowdDropsTheOldestAndBoundsWhatItHolds(t *testing.T) {
	r, all := serve(t), newCrowd()
	all.most = 2
	oldest, large, small := all.join(r.raw()), all.join(r.raw()), all.join(r.raw())
	if err := oldest.send(message{}); !errors.Is(err, net.ErrClosed) {
		t.Errorf("the oldest is still there: %v", err)
	}
	must(t, large.hold(maxHeld+allowance))
	must(t, small.hold(allowance))
	if err := small.hold(1); !errors.Is(err, errBusy) {
		t.Errorf("past the bound: %v", err)
	}
	large.leave()
	must(t, small.hold(1))
}

func TestManyClientsLoseNoRecord(t *testing.T) {
	r := serve(t)
	r.want(gate.Auto, callOf("note.write", ""))
	before := r.records()
	if r.load(400); r.records()-before != 400 {
		t.Errorf("%d records for 400 decisions", r.records()-before)
	}
}

func TestWhatIsNotTheServerIsAFault(t *testing.T) {
	for name, behave := range map[string]func(net.Conn){
		"hangs up": func(net.Conn) {},
		"silent":   func(c net.Conn) { _, _ = io.Copy(io.Discard, c) },
		"echoes":   func(c net.Conn) { _, _ = io.Copy(c, c) },
		"chatters": func(c net.Conn) { _, _ = io.WriteString(c, `{"verdict":"auto"}`+"\n") },
	} {
		r := &rig{Client: Client{Socket: shortDir(t) + "/s", patience: 50 * time.Millisecond}, t: t}
		listener, err := Listen(r.Socket, "")
		must(t, err)
		go func() {
			if conn, err := listener.Accept(); err == nil {
				behave(conn)
				_ = conn.Close()
			}
		}()
		if answer := r.want(gate.Ask, callOf("note.write", "")); !strings.Contains(answer.Fault, r.Socket) {
			t.Errorf("%s: got %+v", name, answer)
		}
		must(t, listener.Close())
	}
}

type panics struct{}

func (panics) Check(context.Context, engine.Call) (engine.Answer, error) { panic("a bug") }

func TestPanicEndsOneCall(t *testing.T) {
	r := serve(t, func(s *Server) { s.Checker = panics{} })
	for range 2 {
		if answer := r.want(gate.Ask, callOf("note.write", "")); !strings.Contains(answer.Fault, "internal error") {
			t.Errorf("got %+v", answer)
		}
	}
}

func TestOwnerHearsOnceOfALogThatFails(t *testing.T) {
	r := serve(t)
	for episode := 1; episode <= 2; episode++ {
		must(t, os.RemoveAll(r.engine.Store.LogPath()))
		must(t, os.Mkdir(r.engine.Store.LogPath(), 0o700))
		r.want(gate.Ask, callOf("note.write", ""))
		r.want(gate.Ask, callOf("note.write", ""))
		if len(r.alerts) != episode {
			t.Fatalf("%d alerts for %d failures", len(r.alerts), episode)
		}
		must(t, os.Remove(r.engine.Store.LogPath()))
		r.want(gate.Auto, callOf("note.write", ""))
	}
}

func TestListenReplacesOnlyAStaleSocket(t *testing.T) {
	path := shortDir(t) + "/s"
	live, err := Listen(path, "")
	must(t, err)
	if _, err := Listen(path, ""); err == nil {
		t.Error("took a live server's socket")
	}
	live.SetUnlinkOnClose(false)
	must(t, live.Close())
	again, err := Listen(path, "")
	must(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("got %v, %v", info, err)
	}
	must(t, again.Close())
	must(t, os.WriteFile(path, nil, 0o600))
	if _, err := Listen(path, ""); err == nil {
		t.Error("replaced a file")
	}
}
