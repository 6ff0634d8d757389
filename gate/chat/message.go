package chat

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// update is one event. Edits, button taps and the like come under other names, which are never read.
type update struct {
	ID      int64          `json:"update_id"`
	Message jsontext.Value `json:"message"`
}

// message is what a person sent to the bot.
type message struct {
	receipt
	From user `json:"from"`
	Chat struct {
		ID   int64  `json:"id"`
		Type string `json:"type"`
	} `json:"chat"`
	Text     string   `json:"text"`
	Entities []entity `json:"entities"`
	Document struct {
		ID   string `json:"file_id"`
		Name string `json:"file_name"`
		Size int64  `json:"file_size"`
	} `json:"document"`
	// ReplyTo has no text, as that is not the sender's.
	ReplyTo *receipt `json:"reply_to_message"`

	typed bool // the sender wrote it there and then
}

type user struct {
	ID       int64  `json:"id"`
	IsBot    bool   `json:"is_bot"`
	Name     string `json:"first_name"`
	Username string `json:"username"`
}

// entity marks a stretch of text, in UTF-16 units.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

// secondHand are the fields that mark a message as another's words, or a
// machine's, though it bears the sender's id.
var secondHand = [...]string{
	"forward_origin", "forward_date", "forward_from", "forward_from_chat", "forward_sender_name", "is_automatic_forward",
	"via_bot", "sender_chat", "business_connection_id", "sender_business_bot",
	"guest_query_id", "guest_bot_caller_user", "guest_bot_caller_chat",
	"is_from_offline", "edit_date",
}

// private returns the update's message, if a person sent it in their own chat with the bot.
func (u update) private() (m message, ok bool) {
	var fields map[string]jsontext.Value
	if json.Unmarshal(u.Message, &m, lenient) != nil || json.Unmarshal(u.Message, &fields, lenient) != nil {
		return m, false
	}
	m.typed = !m.has("blockquote", "expandable_blockquote") && !slices.ContainsFunc(secondHand[:], func(name string) bool {
		value, present := fields[name]
		return present && value.Kind() != 'n' && value.Kind() != 'f'
	})
	return m, m.Chat.Type == "private" && m.From.ID > 0 && m.Chat.ID == m.From.ID && !m.From.IsBot
}

func (m message) has(entityTypes ...string) bool {
	return slices.ContainsFunc(m.Entities, func(e entity) bool { return slices.Contains(entityTypes, e.Type) })
}

// key is the same each time that a message is delivered. An update's id is no
// guide: after a quiet week it starts again at random.
func (m message) key() string {
	return gate.Digest(fmt.Appendf(nil, "%d %d %s", m.ID, m.Date, m.Text))[:32]
}
