package chat_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/chat"
	"gate/gate/engine"
	"gate/gate/store"
)

const policy = `| Kind | Tier | When | Earn |
|---|---|---|---|
| email.send | never | text has password | |
| email.send | ask | | |
| invoice.file | ask | | 2 |
| backup.restore | hold | | |
| note.write | auto | | |
`

const second = 5 * time.Millisecond

// rig is a home that is paired with a mock Telegram.
type rig struct {
	*telegram
	engine *engine.Engine
	home   string
	stop   func()

	warned struct {
		sync.Mutex
		strings.Builder
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{telegram: newTelegram(t), home: t.TempDir()}
	r.engine = engine.New(r.home, "")
	r.setPolicy(policy)
	pairer, err := chat.NewPairer(r.home)
	must(t, err)
	defer pairer.Close()
	must(t, pairer.Save(chat.Pairing{API: chat.API{URL: r.URL, Token: token}, Owner: ownerID}))
	t.Cleanup(func() {
		log, _ := os.ReadFile(r.engine.Store.LogPath())
		if strings.Contains(r.warnings()+string(log), secret) {
			t.Errorf("the token is in the log or in:\n%s", r.warnings())
		}
	})
	return r
}

func started(t *testing.T) *rig {
	r := newRig(t)
	r.start()
	return r
}

func (r *rig) setPolicy(text string) { must(r.t, os.WriteFile(r.engine.Policy, []byte(text), 0o600)) }

func (r *rig) warnings() string {
	r.warned.Lock()
	defer r.warned.Unlock()
	return r.warned.String()
}

// start runs a desk as a new server would: with Telegram, or else with a command.
func (r *rig) start(command ...string) *chat.Desk {
	desk := &chat.Desk{Owner: r.engine, Home: r.home, Warn: func(message string) {
		r.warned.Lock()
		defer r.warned.Unlock()
		r.warned.WriteString(message + "\n")
	}}
	desk.Hurry(second)
	if command != nil {
		desk.AddCommand(command[0])
	} else if paired, err := desk.AddTelegram(); !paired {
		r.t.Fatal("not paired: ", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { desk.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(r.stop)
	return desk
}

func (r *rig) call(want gate.Tier, call engine.Call) engine.Answer {
	r.t.Helper()
	call.Place = engine.Here()
	answer, err := r.engine.Check(context.Background(), call)
	if err != nil || answer.Verdict != want {
		r.t.Fatalf("%s %.100s: got %+v, %v; want %s", call.Kind, call.Payload, answer, err, want)
	}
	return answer
}

func (r *rig) check(want gate.Tier, kind, payload string) engine.Answer {
	r.t.Helper()
	return r.call(want, engine.Call{Action: gate.Action{Kind: kind, Payload: gate.Bytes(payload)}})
}

// ask queues an email, and returns its id and its card.
func (r *rig) ask(payload string) (string, sent) {
	r.t.Helper()
	id := r.check(gate.Ask, "email.send", payload).ID
	return id, r.next("Request " + id)
}

func (r *rig) logged(event store.Event) (records []store.Record) {
	must(r.t, r.engine.Records(nil, func(record *store.Record, _ []byte) error {
		if record.Event == event {
			records = append(records, *record)
		}
		return nil
	}))
	return records
}
