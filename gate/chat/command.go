package chat

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gate/gate"
	"gate/gate/engine"
	"gate/table"
)

const help = `yes ID: approve, once
no ID why: reject
edit ID field: value
edit ID {the whole payload}
(in a reply to a card, leave the ID out)

pending, pending ID: list, or show one
grant KIND, revoke KIND
policy: get the file; send one back to change it`

// nextWord takes a word off text, without the capital, punctuation and unseen characters that a phone adds.
func nextWord(text string) (word, rest string) {
	word = strings.TrimLeftFunc(text, blank)
	if end := strings.IndexFunc(word, unicode.IsSpace); end >= 0 {
		word, rest = word[:end], strings.TrimLeftFunc(word[end:], blank)
	}
	word = strings.Map(func(r rune) rune {
		if table.Invisible(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
	return strings.TrimRight(word, ".,:;!"), rest
}

func blank(r rune) bool { return unicode.IsSpace(r) || table.Invisible(r) }

func (b *bot) by() engine.By {
	return engine.By{Who: "user " + strconv.FormatInt(b.owner, 10), Via: telegram}
}

// obey carries out the owner's own message, and returns the reply.
func (b *bot) obey(ctx context.Context, m message) ([]parcel, error) {
	if m.Document.ID != "" {
		return b.proposeFile(ctx, m)
	}
	verb, rest := nextWord(m.Text)
	if command, slashed := strings.CutPrefix(verb, "/"); slashed {
		verb, _, _ = strings.Cut(command, "@")
	}
	name := strings.Trim(strings.TrimFunc(rest, blank), ".!`")
	switch verb {
	case "yes", "approve":
		return b.answer(m, rest, b.approve)
	case "no", "reject":
		return b.answer(m, rest, b.reject)
	case "edit":
		return b.answer(m, rest, b.edit)
	case "pending":
		return b.pending(name)
	case "grant":
		return b.grant(name)
	case "revoke":
		return b.revoke(name)
	case "policy":
		return b.policy(), nil
	case "help", "start":
		return note(help), nil
	}
	return nil, errors.New("that is not a command.\n\n" + help)
}

// clockSlack is how far Telegram's clock may be behind this machine's.
const clockSlack = time.Minute

// answer finds the request that a message names or replies to, and acts on it with the rest of the text.
func (b *bot) answer(m message, rest string, act func(message, *engine.Request, string) ([]parcel, error)) ([]parcel, error) {
	var id string
	if m.ReplyTo != nil {
		card, _ := b.sentCard(func(c sentCard) bool { return c.ID == m.ReplyTo.ID })
		id = card.Request
	}
	word, after := nextWord(rest)
	switch word = strings.Trim(word, "#`"); {
	case engine.IsID(word) && id != "" && word != id:
		return nil, fmt.Errorf("you replied to request %s, but named %s", id, word)
	case engine.IsID(word):
		id, rest = word, after
	case id == "":
		return nil, errors.New("reply to a card, or give the request's id; pending lists them")
	}
	r, err := b.Owner.Request(id)
	if err != nil {
		return nil, err
	}
	card, _ := b.sentCard(func(c sentCard) bool { return c.Request == id })
	if m.Date < card.Date || card.Date == 0 && m.Date < r.Status.Asked.Add(-clockSlack).Unix() {
		return nil, fmt.Errorf("your message is older than the card for %s; read that, and answer again", id)
	}
	return act(m, r, rest)
}

func (b *bot) approve(_ message, r *engine.Request, rest string) ([]parcel, error) {
	// "yes, but not to Bob" is not a yes to this very action.
	if strings.TrimFunc(rest, func(r rune) bool { return blank(r) || strings.ContainsRune(".!👍✅", r) }) != "" {
		return nil, fmt.Errorf("a yes must stand alone. Send yes %s, or change the request with edit", r.ID)
	}
	// Its notice is in the log too, and comes from there.
	if _, err := b.Owner.Approve(r.ID, b.by()); err != nil {
		return nil, err
	} else if r.Action.Kind == gate.KindPolicy {
		return note("Approved " + r.ID + ". The new policy is in force."), nil
	}
	return note(fmt.Sprintf("Approved %s, once: %s  %s", r.ID, r.Status.Kind, r.Status.Summary)), nil
}

func (b *bot) reject(_ message, r *engine.Request, reason string) ([]parcel, error) {
	return note("Rejected " + r.ID + "."), b.Owner.Reject(r.ID, strings.TrimSpace(reason), b.by())
}

func (b *bot) edit(m message, r *engine.Request, change string) ([]parcel, error) {
	if err := r.Editable(); err != nil {
		return nil, err
	} else if m.has("bold", "italic", "underline", "strikethrough", "spoiler", "text_link") {
		return nil, errors.New("some of your characters were taken for formatting. Put the new text between ``` marks")
	}
	payload, err := edited(r.Action.Payload, change)
	if err == nil {
		err = b.Owner.Edit(r.ID, payload, b.by())
	}
	if err != nil {
		return nil, err
	}
	r.Edit = new(gate.Bytes(payload))
	return note(fmt.Sprintf("Approved your version of %s. Until it is used, no %[1]s takes that back.\n\n%s", r.ID, strings.Join(r.Card().Body, "\n"))), nil
}

func (b *bot) pending(id string) ([]parcel, error) {
	if id != "" {
		r, err := b.Owner.Request(id)
		if err != nil {
			return nil, err
		}
		return cardOf(r), nil
	}
	all, err := b.Owner.Requests()
	return list(all, func(s engine.Status) string { return s.Line(time.Now()) }, "Nothing is waiting."), err
}

func list[T any](items []T, line func(T) string, none string) []parcel {
	if len(items) == 0 {
		return note(none)
	}
	var out strings.Builder
	for _, item := range items {
		out.WriteString(line(item) + "\n")
	}
	return note(out.String())
}

func (b *bot) grant(name string) ([]parcel, error) {
	if name == "" {
		rows, err := b.Owner.Earned("")
		return list(rows, engine.Earned.String, "No row has an Earn cell."), err
	}
	row, err := b.Owner.Grant(name, b.by())
	return note(row.String() + "\n" + row.Rival), err
}

func (b *bot) revoke(name string) ([]parcel, error) {
	if name == "" {
		return nil, errors.New("name the kind, or the row's id; grant alone lists them")
	}
	rows, err := b.Owner.Revoke(name, b.by())
	return list(rows, func(row engine.Earned) string { return "Revoked " + row.String() }, ""), err
}
