package chat

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"gate/gate"
	"gate/gate/engine"
)

// AddCommand hands each card and notice to a shell command, on its stdin.
func (d *Desk) AddCommand(command string) {
	d.add("notify-"+gate.Digest([]byte(command))[:8], &notifier{command: command})
}

// notifier is a one-way channel.
type notifier struct {
	command  string
	failures int // in a row
}

func (n *notifier) open()                  {}
func (n *notifier) listen(context.Context) {}

func (n *notifier) deliver(ctx context.Context, news engine.News) error {
	text := news.Notice + "\n"
	if news.Request != nil {
		text = whole(news.Request)
	}
	err := n.run(ctx, text)
	// A card that is too long for the channel must not hold up the ones behind it.
	if n.failures++; err != nil && n.failures >= 3 && len(text) > 2000 && news.Request != nil {
		err = n.run(ctx, pointer(news.Request)+"\n")
	}
	if err == nil {
		n.failures = 0
	}
	return err
}

func (n *notifier) run(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", n.command)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(text), os.Stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the --notify command failed, and will be tried again: %w", err)
	}
	return nil
}

// whole is a card with no line wrapped, as the screen's width is not known.
func whole(r *engine.Request) string { return r.Card().Text(math.MaxInt) }

// pointer stands in for a card that a channel will not take.
func pointer(r *engine.Request) string {
	return fmt.Sprintf("Request %s is waiting, but its card could not be sent. Read it at the terminal: gate pending %[1]s", r.ID)
}
