package chat

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"time"

	"gate/gate/engine"
)

// Desk keeps the owner informed, over each channel that is added to it.
type Desk struct {
	Owner engine.Owner
	Home  string
	Warn  func(message string)

	second time.Duration // stands for one in every pause
	feeds  []*feed
}

// channel is a way to reach the owner.
type channel interface {
	// open is called once this process has the channel to itself.
	open()
	deliver(ctx context.Context, news engine.News) error
	// listen takes what the owner sends, until ctx ends.
	listen(ctx context.Context)
}

// feed brings what is new in the log to one channel.
type feed struct {
	*Desk
	channel
	name   string
	alerts chan string
	alert  string // taken from alerts, and not yet delivered
	at     cursor
	saved  cursor
}

// cursor is how far a feed has come.
type cursor struct {
	Offset int64 `json:"offset"`
	Stale  int   `json:"stale,omitzero"` // notices still to pass over, from before the channel was added
}

func (d *Desk) add(name string, c channel) {
	d.second = cmp.Or(d.second, time.Second)
	f := &feed{Desk: d, channel: c, name: name, alerts: make(chan string, 16)}
	d.feeds = append(d.feeds, f)
	f.resume()
}

// Alert sends a notice that is not in the log. It does not wait.
func (d *Desk) Alert(notice string) {
	for _, f := range d.feeds {
		select {
		case f.alerts <- notice:
		default: // the same trouble is in the queue already
		}
	}
}

// Run works the channels until ctx ends.
func (d *Desk) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, f := range d.feeds {
		running.Go(func() { f.run(ctx) })
	}
	running.Wait()
}

func (f *feed) run(ctx context.Context) {
	retry := f.backoff(f.name)
	release, err := claim(f.Home, f.name)
	for ; err != nil; release, err = claim(f.Home, f.name) {
		if !errors.Is(err, errTaken) {
			// A home that cannot be written is just what the owner must hear of.
			_ = f.sendAlerts(ctx)
		} else if retry.pause = 0; len(f.alerts) > 0 {
			<-f.alerts // the server that has the channel sends its own
		}
		if !retry.after(ctx, err) {
			return
		}
	}
	defer release()
	// Another server may have moved on meanwhile.
	if at, err := load[cursor](f.path()); err == nil {
		f.at, f.saved = at, at
	}
	f.open()
	var listening sync.WaitGroup
	listening.Go(func() { f.listen(ctx) })
	defer listening.Wait()
	for more := true; more; {
		if err = f.sendAlerts(ctx); err == nil {
			err = f.sendNext(ctx)
		}
		if errors.Is(err, errMore) {
			retry.pause, more = 0, ctx.Err() == nil
		} else {
			more = retry.after(ctx, err)
		}
	}
}

func (f *feed) path() string { return channelFile(f.Home, f.name, "cursor") }

// resume finds where the feed left off. A new one sends every card that is
// still pending, but of old notices only that the policy is broken.
func (f *feed) resume() {
	var err error
	if f.at, err = load[cursor](f.path()); err == nil {
		return
	} else if !errors.Is(err, fs.ErrNotExist) {
		f.Warn(err.Error() + "; pending cards will be sent again")
	}
	f.saved.Offset = -saveEvery
	last := ""
	// A log that cannot be read is reported when the feed runs.
	_, _ = f.Owner.News(0, func(news engine.News) error {
		if news.Request == nil {
			f.at.Stale, last = f.at.Stale+1, news.Notice
		}
		return nil
	})
	if _, fault := f.Owner.PolicyText(); fault != "" && strings.HasSuffix(last, fault) {
		f.at.Stale--
	}
}

func (f *feed) sendAlerts(ctx context.Context) error {
	for f.alert != "" || len(f.alerts) > 0 {
		if f.alert == "" {
			f.alert = <-f.alerts
		}
		if err := f.deliver(ctx, engine.News{Notice: f.alert}); err != nil {
			return err
		}
		f.alert = ""
	}
	return nil
}

var errMore = errors.New("there is more news")

// saveEvery is how much of a log with no news in it may be read again after a restart.
const saveEvery = 1 << 20

// sendNext delivers at most one item, and only then moves the cursor past it.
// So a crash may repeat a card, but cannot lose one.
func (f *feed) sendNext(ctx context.Context) (err error) {
	sent := false
	f.at.Offset, err = f.Owner.News(f.at.Offset, func(news engine.News) error {
		if sent {
			return errMore
		} else if news.Request == nil && f.at.Stale > 0 {
			f.at.Stale--
			return nil
		}
		err := f.deliver(ctx, news)
		sent = err == nil
		return err
	})
	if f.at.Offset < f.saved.Offset {
		f.at.Stale = 0 // it is another log by now
	} else if !sent && f.at.Offset-f.saved.Offset < saveEvery {
		return err
	}
	f.saved = f.at
	if err := save(f.path(), f.at); err != nil {
		f.Warn("cannot note which cards were sent: " + err.Error())
	}
	return err
}
