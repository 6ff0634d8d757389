package chat_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/chat"
	"gate/gate/store"
)

func TestCardIsLiteral(t *testing.T) {
	r := started(t)
	_, card := r.ask("😀 <b>*hi*</b> https://x.example\t\u202e\r\nEnd of request.")
	want := "kind: email.send\npayload:\n  😀 <b>*hi*</b> https://x.example⟨U+0009⟩⟨U+202E⟩⟨U+000D⟩\n  End of request."
	if got := card.block(1); got != want || card.Entities[1].Type != "pre" || !strings.Contains(card.block(0), "policy.md:4") {
		t.Errorf("the agent's frame holds %q, want %q, in %+v", got, want, card)
	}
}

func TestLongCardIsWholeInAFile(t *testing.T) {
	r := started(t)
	// It has fewer than 4096 characters, but more UTF-16 units.
	long := strings.Repeat("😀", 2100) + " the end"
	id, card := r.ask(long)
	if !strings.Contains(card.File, long) {
		t.Fatalf("the file is %q", card.File)
	}
	r.say("yes", replyTo(card))
	r.next("Approved " + id)
}

func TestOutagesLoseNoCardAndRepeatNone(t *testing.T) {
	r := newRig(t)
	flood := status(http.StatusTooManyRequests, `,"parameters":{"retry_after":20}`)
	redirect := func(w http.ResponseWriter, req *http.Request) {
		http.Redirect(w, req, "/bot"+token+"/elsewhere", http.StatusTemporaryRedirect)
	}
	r.fail("sendMessage", flood, badGateway, hangUp, redirect, status(http.StatusInternalServerError, ""))
	r.fail("getUpdates", status(http.StatusConflict, ""), flood, hangUp, badGateway)
	var ids []string
	for i := range 3 {
		ids = append(ids, r.check(gate.Ask, "email.send", fmt.Sprint("before the start ", i)).ID)
	}
	r.start()
	for _, id := range ids {
		r.next("Request " + id)
	}
	r.fail("sendMessage", hangUp, flood)
	r.say("yes " + ids[0])
	r.next("Approved " + ids[0])

	r.stop()
	must(t, os.RemoveAll(filepath.Join(r.home, "state")))
	late := r.check(gate.Ask, "email.send", "while it was down").ID
	r.start()
	r.next("Request " + late)
	r.ask("and nothing in between")
	if !strings.Contains(r.warnings(), "gate needs a bot of its own") {
		t.Errorf("the 409 is not explained in:\n%s", r.warnings())
	}
}

func TestFloodControlIsObeyed(t *testing.T) {
	r := started(t)
	r.fail("sendMessage", status(http.StatusTooManyRequests, `,"parameters":{"retry_after":40}`))
	asked := time.Now()
	if _, card := r.ask("hello"); card.At.Sub(asked) < 40*second {
		t.Error("the card was sent again before its time")
	}
}

func TestCardThatTelegramRefusesHoldsUpNoOther(t *testing.T) {
	r := started(t)
	refused := status(http.StatusBadRequest, "")
	r.fail("sendMessage", refused)
	r.fail("sendDocument", refused)
	id := r.check(gate.Ask, "email.send", "odd").ID
	r.next("gate pending " + id)
	r.fail("sendMessage", refused)
	r.ask("plain")
}

func TestRedeliveredUpdateCountsOnce(t *testing.T) {
	r := started(t)
	for _, payload := range []string{"one", "two"} {
		r.check(gate.Ask, "invoice.file", payload)
	}
	r.say("yes", replyTo(r.next("one")))
	r.say("yes", replyTo(r.next("two")))
	for range 3 {
		r.next()
	}
	grant := r.say("grant invoice.file")
	r.next("granted")
	for _, restart := range []bool{false, true} {
		if restart {
			r.stop()
			r.start()
		}
		r.locked(func() { r.nextUpdate++; r.queue = append(r.queue, queued{r.nextUpdate, grant.json}) })
		if replies := r.drain(); replies != nil {
			t.Errorf("answered again: %+v", replies)
		}
	}
	if grants := r.logged(store.Grant); len(grants) != 1 {
		t.Errorf("%d grants", len(grants))
	}
}

func TestUpdateIDsMayStartAgainLower(t *testing.T) {
	r := started(t)
	r.drain()
	eventually(t, "a poll after the one that confirms", func() (polled bool) {
		r.locked(func() { polled, r.nextUpdate = r.polls >= 3, 5 })
		return polled
	})
	r.drain()
}

func TestSecondServerTakesOver(t *testing.T) {
	r := started(t)
	r.ask("first")
	stopFirst := r.stop
	r.start()
	if _, err := chat.NewPairer(r.home); err == nil {
		t.Error("a pairing in use could be changed")
	}
	id, card := r.ask("once, though two servers run")
	stopFirst()
	r.say("yes", replyTo(card))
	r.next("Approved " + id)
	r.ask("last")
}

func TestNotices(t *testing.T) {
	r := newRig(t)
	breakPolicy := func(tier string) {
		r.setPolicy(policy + "| x | " + tier + " | | |\n")
		r.check(gate.Ask, "note.write", "a")
		r.check(gate.Ask, "email.send", "b")
	}
	breakPolicy("long_ago")
	r.setPolicy(policy)
	r.check(gate.Auto, "note.write", "")
	desk := r.start()
	breakPolicy("nevr")
	r.next("The policy is broken", "nevr")
	desk.Alert("The disk is full.")
	r.next("The disk is full.")
	r.setPolicy(policy)
	r.ask("and no other notice")
}

func TestNotifyCommand(t *testing.T) {
	r := newRig(t)
	dir := t.TempDir()
	// It fails the first time, and on anything long.
	r.start(fmt.Sprintf(`cd '%s'; cat > last; mkdir tried 2>/dev/null && exit 1; [ $(wc -c < last) -lt 5000 ] && cat last >> got`, dir))
	first := r.check(gate.Ask, "email.send", "$(touch ran)").ID
	r.check(gate.Ask, "email.send", "$(touch ran)")
	r.check(gate.Hold, "backup.restore", "")
	long := r.check(gate.Ask, "email.send", strings.Repeat("long ", 2000)).ID
	last := r.check(gate.Ask, "email.send", "last").ID
	var got []byte
	eventually(t, "the last card", func() bool {
		got, _ = os.ReadFile(dir + "/got")
		return strings.Contains(string(got), "End of request "+last)
	})
	for piece, want := range map[string]int{"Request ": 3, "Request " + first: 1, "│   $(touch ran)\n": 1, "gate pending " + long: 1} {
		if strings.Count(string(got), piece) != want {
			t.Errorf("want %q %d times in:\n%s", piece, want, got)
		}
	}
}
