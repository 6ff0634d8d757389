package chat

import (
	"context"
	"errors"
	"sync"
	"time"
)

// AddTelegram adds the home's paired chat, and reports whether there is one.
func (d *Desk) AddTelegram() (bool, error) {
	p, err := readPairing(d.Home)
	if p == nil {
		return false, err
	}
	d.add(telegram, &bot{
		Desk: d, API: p.API, owner: p.Owner, since: p.Since,
		memory: memory{path: channelFile(d.Home, telegram, "memory")}, replies: make(chan []parcel, 100),
	})
	return true, nil
}

// bot is the Telegram channel.
type bot struct {
	*Desk
	API
	owner, since int64

	memory  memory
	pace    pacer
	unnoted sync.Mutex // held from sending a card until it is in memory
	replies chan []parcel
}

func (b *bot) open() {
	if err := b.memory.load(); err != nil {
		b.Warn(err.Error() + "; earlier messages are ignored, and earlier cards must be answered by id")
	}
}

func (b *bot) listen(ctx context.Context) {
	// Replies go their own way, so that a wait to send one does not keep a no from being heard.
	var replying sync.WaitGroup
	replying.Go(func() { b.reply(ctx) })
	defer replying.Wait()
	for retry, offset := b.backoff(telegram), int64(0); ; {
		updates, err := b.updates(ctx, offset, pollSeconds)
		// An offset is used once. Kept, it would discard an update whose id had started again lower.
		offset = 0
		for _, u := range updates {
			if ctx.Err() != nil {
				return
			}
			b.hear(ctx, u)
			offset = u.ID + 1
		}
		if !retry.after(ctx, err) {
			return
		}
	}
}

// hear is the only way from an update to an act of the owner's.
func (b *bot) hear(ctx context.Context, u update) {
	m, private := u.private()
	if !private || m.From.ID != b.owner || m.Date < b.since {
		return // a stranger does not even learn that the bot is alive
	}
	var reply []parcel
	switch first, err := b.memory.first(m); {
	case !first:
		return
	case err != nil:
		reply = refuse(errors.New("gate cannot note your message: " + err.Error()))
	case !m.typed:
		reply = refuse(errors.New("only what you type here counts, not what is forwarded, quoted, scheduled or sent through a bot"))
	case time.Since(time.Unix(m.Date, 0)) > maxAge:
		reply = refuse(errors.New("that message is too old to act on"))
	default:
		if reply, err = b.obey(ctx, m); err != nil {
			reply = refuse(err)
		}
	}
	select {
	case b.replies <- reply:
	default:
		b.Warn("telegram: dropped a reply, as too many are waiting to be sent")
	}
}

func refuse(cause error) []parcel { return note("Nothing has changed: " + cause.Error()) }

func (b *bot) reply(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case reply := <-b.replies:
			for retry := b.backoff(telegram); ; {
				if err := b.send(ctx, reply); err == nil || !retry.after(ctx, err) || unfit(err) {
					break
				}
			}
		}
	}
}
