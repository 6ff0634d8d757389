package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"gate/gate/engine"
)

// What Telegram takes.
const (
	maxUnits = 4096     // in a message
	maxFile  = 45 << 20 // its 50 MB, less room for the form
	burst    = 5        // messages at once; after those, one a second
)

// text is a message, with the stretches that are set as code. In those Telegram
// makes no link or command of what it finds, and their frame shows where they end.
type text struct {
	body   string
	blocks []entity
}

func units(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

func (t text) plain(s string) text { return text{t.body + s, t.blocks} }

func (t text) block(s string) text {
	return text{t.body + s, append(slices.Clip(t.blocks), entity{"pre", units(t.body), units(s)})}
}

func (t text) fits() bool { return units(t.body) <= maxUnits }

// parcel is one thing to send: a text, or else a file with the text as its caption.
type parcel struct {
	text
	name    string
	file    []byte
	request string // if it is a card: whose
}

// note is anything but a card. It may quote an agent, so all of it is literal.
func note(s string) []parcel {
	if t := (text{}).block(strings.TrimSpace(s)); t.fits() {
		return []parcel{{text: t}}
	}
	return asFiles("gate.txt", s, "This is too long for a message.", "")
}

// cardOf sets gate's words and the agent's in frames of their own, which no
// wrapping on a narrow screen can run together.
func cardOf(r *engine.Request) []parcel {
	card := r.Card()
	t := text{}.block(strings.Join(card.Head, "\n")).plain("\nThe agent wrote:\n").
		block(strings.Join(card.Body, "\n")).plain("\n" + card.Foot + prompt(r))
	if t.fits() {
		return []parcel{{text: t, request: r.ID}}
	}
	return cardFiles(r)
}

func cardFiles(r *engine.Request) []parcel {
	return asFiles("request-"+r.ID+".txt", whole(r), "Request "+r.ID+" is whole in this file. Read it to the end."+prompt(r), r.ID)
}

func prompt(r *engine.Request) string {
	if r.Status.State != engine.Pending {
		return ""
	}
	return fmt.Sprintf("\nReply yes or no to this message, or send: yes %s", r.ID)
}

func asFiles(name, content, caption, request string) (parts []parcel) {
	for content != "" {
		cut := min(len(content), maxFile)
		for cut < len(content) && !utf8.RuneStart(content[cut]) {
			cut++
		}
		part := parcel{text{}.plain(caption), name, []byte(content[:cut]), request}
		if content = content[cut:]; content != "" || parts != nil {
			part.name = fmt.Sprintf("part-%d-%s", len(parts)+1, name)
		}
		if content != "" {
			part.text, part.request = text{}.plain("This goes on in the next file."), ""
		}
		parts = append(parts, part)
	}
	return parts
}

// pacer keeps to Telegram's rate for one chat.
type pacer struct {
	mu      sync.Mutex
	due     time.Time // when all that was sent would have gone, at one a second
	blocked time.Time // until when Telegram wants nothing
}

func (p *pacer) wait(ctx context.Context, second time.Duration) bool {
	for {
		p.mu.Lock()
		backlog := max(time.Until(p.due), 0)
		pause := max(backlog-(burst-1)*second, time.Until(p.blocked))
		if pause <= 0 {
			p.due = time.Now().Add(backlog + second)
		}
		p.mu.Unlock()
		if pause <= 0 {
			return true
		} else if !sleep(ctx, pause) {
			return false
		}
	}
}

func (p *pacer) block(pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pause > time.Until(p.blocked) {
		p.blocked = time.Now().Add(pause)
	}
}

func (b *bot) deliver(ctx context.Context, news engine.News) error {
	r := news.Request
	if r == nil {
		return b.send(ctx, note(news.Notice))
	}
	parcels := cardOf(r)
	err := b.send(ctx, parcels)
	// A card that Telegram will not take must not hold up the ones behind it.
	if unfit(err) && parcels[0].file == nil {
		err = b.send(ctx, cardFiles(r))
	}
	if unfit(err) {
		err = b.send(ctx, note(pointer(r)))
	}
	return err
}

func (b *bot) send(ctx context.Context, parcels []parcel) error {
	for _, p := range parcels {
		if !b.pace.wait(ctx, b.second) {
			return ctx.Err()
		} else if err := b.sendOne(ctx, p); err != nil {
			b.pace.block(retryAfter(err) * b.second)
			return err
		}
	}
	return nil
}

func (b *bot) sendOne(ctx context.Context, p parcel) (err error) {
	// A send that is cut off may have arrived, and would be repeated after the restart.
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { sleep(finishing, time.Second); cancel() })()
	if p.request != "" {
		b.unnoted.Lock()
		defer b.unnoted.Unlock()
	}
	var sent receipt
	if p.file != nil {
		sent, err = b.sendFile(finishing, b.owner, p.name, p.file, p.body)
	} else {
		sent, err = b.sendText(finishing, b.owner, p.text)
	}
	if err == nil && p.request != "" {
		if err := b.memory.addCard(sentCard{sent, p.request}); err != nil {
			b.Warn("cannot note a card that was sent: " + err.Error())
		}
	}
	return err
}

// sentCard finds a card, even if the owner's answer has overtaken Telegram's receipt for it.
func (b *bot) sentCard(fits func(sentCard) bool) (sentCard, bool) {
	if card, found := b.memory.card(fits); found {
		return card, true
	}
	b.unnoted.Lock()
	defer b.unnoted.Unlock()
	return b.memory.card(fits)
}
