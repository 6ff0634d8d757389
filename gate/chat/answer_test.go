package chat_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/chat"
	"gate/gate/engine"
	"gate/gate/store"
)

func TestYesAsPhonesTypeIt(t *testing.T) {
	r := started(t)
	for _, typed := range []string{"yes ID", "Yes ID.", "YES UPPER", " Yes,\u00a0ID! ", "/yes@my_gate_bot ID", "yes\nID", "Approve #ID 👍", "\u200eyes ID\u200b"} {
		id, _ := r.ask(typed)
		r.say(strings.NewReplacer("ID", id, "UPPER", strings.ToUpper(id)).Replace(typed))
		r.next("Approved " + id)
		r.check(gate.Auto, "email.send", typed)
	}
	if first := r.logged(store.Approve)[0]; first.By != fmt.Sprint("user ", int64(ownerID)) || first.Via != "telegram" {
		t.Errorf("approved by %q through %q", first.By, first.Via)
	}
}

func TestReplyNeedsNoID(t *testing.T) {
	r := started(t)
	_, first := r.ask("one")
	_, other := r.ask("two")
	r.stop()
	r.start()
	r.say("Yes", replyTo(first))
	r.say("No, Bob has left", replyTo(other))
	r.drain()
	r.check(gate.Auto, "email.send", "one")
	if reason := r.check(gate.Never, "email.send", "two").Reason; !strings.HasSuffix(reason, ": Bob has left") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestReplyMayOvertakeTheReceipt(t *testing.T) {
	r := newRig(t)
	r.arrived = func(s sent) {
		if strings.HasPrefix(s.Text, "Request") {
			r.say("yes", replyTo(s))
			time.Sleep(20 * second)
		}
	}
	r.start()
	id, _ := r.ask("hello")
	r.next("Approved " + id)
}

func TestOnlyTheOwnersOwnYesApproves(t *testing.T) {
	r := started(t)
	other, _ := r.ask("another")
	id, card := r.ask("hello")
	yes := "yes " + id
	for _, change := range []string{
		`"forward_origin":{"type":"hidden_user"}`, `"forward_date":1`, `"forward_from":{"id":5}`, `"forward_from_chat":{"id":5}`,
		`"forward_sender_name":"x"`, `"is_automatic_forward":true`, `"via_bot":{"id":5}`, `"sender_chat":{"id":5}`,
		`"business_connection_id":"b"`, `"sender_business_bot":{"id":5}`, `"guest_query_id":"g"`, `"guest_bot_caller_user":{"id":5}`,
		`"guest_bot_caller_chat":{"id":5}`, `"is_from_offline":true`, `"edit_date":1`,
		`"entities":[{"type":"blockquote","offset":0,"length":10}]`,
		`"chat":{"id":-100,"type":"group"}`, `"chat":{"id":7000000001,"type":"supergroup"}`, `"chat":{"id":5,"type":"private"}`,
		`"from":{"id":7000000001,"is_bot":true}`, `"from":{"id":5}`, `"from":null`, `"from":"me"`,
		`"from":{"id":5,"first_name":"Ada"},"chat":{"id":5,"type":"private"}`,
		fmt.Sprintf(`"date":%d`, card.At.Unix()-5), `"date":1`,
		fmt.Sprintf(`"text":null,"caption":%q`, yes),
		fmt.Sprintf(`"text":"what?","quote":{"text":%q},%s`, yes, replyTo(card)),
		fmt.Sprintf(`"text":"yes","external_reply":{"message_id":%d},"quote":{"text":%q}`, card.ID, yes),
		`"text":"yes",` + replyTo(sent{ID: 9999, Text: card.Text}),
		replyTo(sent{ID: card.ID - 1}), // the other request's card
	} {
		r.say(yes, change)
	}
	for _, kind := range []string{"edited_message", "channel_post", "business_message", "edited_business_message", "guest_message", "message_reaction"} {
		r.push(kind, r.message(yes, ""))
	}
	r.push("callback_query", fmt.Sprintf(`{"id":"1","from":{"id":7000000001},"data":%q,"message":%s}`, yes, r.message(yes, "")))
	for _, text := range []string{"yes", "/yes", "yes all", id, yes + "?", yes + " but not to Bob", yes + " " + other, `"` + yes + `"`, "> " + yes, "not " + yes} {
		r.say(text)
	}
	r.say("yes but tomorrow", replyTo(card))
	r.say("yes?", replyTo(card))
	r.drain()
	if approved := r.logged(store.Approve); approved != nil {
		t.Fatalf("approved: %+v", approved)
	}
	r.say(yes)
	r.next("Approved " + id)
}

func TestStrangerGetsNoReply(t *testing.T) {
	r := started(t)
	r.say("pending", `"from":{"id":5},"chat":{"id":5,"type":"private"}`)
	if replies := r.drain(); replies != nil {
		t.Errorf("replied %+v", replies)
	}
}

func TestEditIsWhatGetsApproved(t *testing.T) {
	r := started(t)
	id, card := r.ask(`{"to":"bob@x.example","body":"Hi"}`)
	r.say("edit " + id + " body: my password")
	r.next("Nothing has changed", "never")
	r.say("edit body: init", replyTo(card), `"entities":[{"type":"bold","offset":11,"length":4}]`)
	r.next("Nothing has changed", "formatting")
	r.say("Edit body: Dear Bob,\nthanks", replyTo(card))
	r.next("Approved your version of "+id, `"body": "Dear Bob,\nthanks"`)
	taken := r.call(gate.Auto, engine.Call{Op: engine.OpTake, ID: id})
	if want := `{"to":"bob@x.example","body":"Dear Bob,\nthanks"}`; string(taken.Payload) != want {
		t.Errorf("took %s, want %s", taken.Payload, want)
	}
}

func TestEdited(t *testing.T) {
	const mail = `{"to":["a@x"], "n":12345678901234567890, "ok":true, "Subject":"Hi", "opts":{"tag":null}}`
	for _, c := range []struct{ payload, change, old, new string }{
		{mail, "subject: Lunch: at 1", `"Hi"`, `"Lunch: at 1"`},
		{mail, "Subject=42", `"Hi"`, `"42"`},
		{mail, "subject = “Hello”", `"Hi"`, `"Hello"`},
		{mail, "subject: the “big” day", `"Hi"`, `"the “big” day"`},
		{mail, "subject:", `"Hi"`, `""`},
		{mail, "to: b@x, c@x", `["a@x"]`, `["b@x","c@x"]`},
		{mail, "ok: false", `true`, `false`},
		{mail, "n: 5.50", `12345678901234567890`, `5.50`},
		{mail, "opts.tag: red", `null`, `"red"`},
		{mail, "{“to”: “z@x”}", mail, `{"to": "z@x"}`},
		{"git push", "git push origin a:b", "git push", "git push origin a:b"},
		// With no old text, it is refused.
		{mail, "", "", "say what"},
		{mail, "subjct: Hello", "", "The fields are: to, n, ok, Subject, opts"},
		{mail, "to be more polite", "", "name one field"},
		{mail, "n: five", "", "same type"},
		{mail, `to: ["b@x"`, "", "same type"},
		{mail, "subject: Hello\nto: b@x", "", "second field"},
		{mail, `{"to":`, "", "not valid JSON"},
		{`{"to":"a","To":"b"}`, "to: c", "", "name one field"},
	} {
		got, err := chat.Edited([]byte(c.payload), c.change)
		if c.old == "" && (err == nil || !strings.Contains(err.Error(), c.new)) {
			t.Errorf("%q: got %s, %v; want an error with %q", c.change, got, err, c.new)
		} else if want := strings.Replace(c.payload, c.old, c.new, 1); c.old != "" && (err != nil || string(got) != want) {
			t.Errorf("%q: got %s, %v; want %s", c.change, got, err, want)
		}
	}
}

func TestHoldWaitsQuietlyUntilAskedFor(t *testing.T) {
	r := started(t)
	held := r.check(gate.Hold, "backup.restore", "tuesday").ID
	unattended := r.call(gate.Hold, engine.Call{Action: gate.Action{Kind: "email.send"}, Unattended: true}).ID
	r.next("Request " + unattended)
	r.say("Pending")
	r.next(held, unattended)
	r.say("yes "+held, fmt.Sprintf(`"date":%d`, time.Now().Add(-time.Hour).Unix()))
	r.next("older than")
	r.say("pending " + held)
	r.say("yes", replyTo(r.next("Request "+held, "tuesday")))
	r.next("Approved " + held)
	r.check(gate.Auto, "backup.restore", "tuesday")
}

func TestGrantAndRevoke(t *testing.T) {
	r := started(t)
	r.say("grant invoice.file")
	r.next("Nothing has changed", "0 of the 2")
	for _, payload := range []string{"one", "two"} {
		r.check(gate.Ask, "invoice.file", payload)
		r.say("yes", replyTo(r.next("Request")))
		r.next()
	}
	// The second reply and the notice come in either order.
	if last := r.next(); strings.Count(last.Text+r.sent[r.read-2].Text, "has earned its grant") != 1 {
		t.Errorf("no single notice in %+v", r.sent)
	}
	r.say("Grant invoice. File.")
	r.next("granted")
	r.check(gate.Auto, "invoice.file", "three")
	r.say("revoke invoice.file")
	r.next("Revoked")
	r.check(gate.Ask, "invoice.file", "four")
}

func TestPolicyFromThePhone(t *testing.T) {
	r := started(t)
	r.say("/policy")
	if file := r.next(); file.Name != "policy.md" || file.File != policy {
		t.Fatalf("got %+v", file)
	}
	looser := policy + "| photo.tag | auto | | |\n"
	r.upload("policy.md", policy+"| photo.tag | atuo | | |\n")
	r.next("Nothing has changed", ":8: unknown tier")
	r.upload("cat.jpg", looser)
	r.next("Nothing has changed")
	r.upload("forwarded.md", looser, `"forward_date":1`)
	r.next("Nothing has changed")
	r.say("", `"document":{"file_id":"x","file_name":"huge.md","file_size":9000000}`)
	r.next("larger than 8 MiB")
	r.upload("overruled.md", policy+"| backup.restore | auto | | |\n")
	r.next("Warning", "never decides")
	r.next("+| backup.restore | auto")

	r.fail("getFile", badGateway, hangUp)
	r.upload("policy-2.md", looser, `"caption":"yes"`)
	card := r.next("+| photo.tag | auto")
	if now, _ := os.ReadFile(r.engine.Policy); string(now) != policy {
		t.Fatalf("the policy changed before a yes:\n%s", now)
	}
	r.say("yes", replyTo(card))
	r.next("in force")
	r.check(gate.Auto, "photo.tag", "")
}
