package chat

import (
	"context"
	"time"
)

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}

// backoff paces a loop that may fail for a long time.
type backoff struct {
	second time.Duration
	warn   func(string)
	pause  time.Duration
	last   string // the trouble that was last reported
}

func (d *Desk) backoff(name string) *backoff {
	return &backoff{second: d.second, warn: func(trouble string) { d.Warn(name + ": " + trouble) }}
}

// after pauses for a moment, or after an error for longer each time. It reports whether to go on.
func (b *backoff) after(ctx context.Context, err error) bool {
	if err == nil || ctx.Err() != nil {
		b.pause, b.last = 0, ""
		return sleep(ctx, b.second/10)
	}
	if err.Error() != b.last {
		b.last = err.Error()
		b.warn(b.last)
	}
	b.pause = min(max(2*b.pause, b.second/2), 30*b.second)
	return sleep(ctx, max(b.pause, retryAfter(err)*b.second))
}
