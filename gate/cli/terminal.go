package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/store"
)

// paint colours text for a verdict, if it goes to a terminal that wants colour.
func paint(to *os.File, tier gate.Tier, text string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !isTerminal(to) {
		return text
	}
	return "\x1b[" + [...]string{"32", "33", "35", "31"}[tier-gate.Auto] + "m" + text + "\x1b[0m"
}

func width(f *os.File) int {
	if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
		return columns - 1
	}
	return 79
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// page is output of many lines. Its first error is kept for Flush.
type page struct{ *bufio.Writer }

func newPage(f *os.File) page { return page{bufio.NewWriterSize(f, 64<<10)} }

func (p page) line(text string) { _, _ = p.WriteString(text + "\n") }

// progress shows on a terminal how much of the log has been read. Call done to wipe it.
func (a *app) progress() (show store.Progress, done func()) {
	if !isTerminal(a.stderr) {
		return nil, func() {}
	}
	last, shown, lines := time.Now(), false, 0
	return func(read, total int64) {
			if lines++; lines%1000 == 0 && time.Since(last) > 200*time.Millisecond {
				last, shown = time.Now(), true
				// The cursor goes back, so that the next line of output covers this.
				_, _ = fmt.Fprintf(a.stderr, "reading the log: %2d%%\r", 100*read/total)
			}
		}, func() {
			if shown {
				_, _ = fmt.Fprintf(a.stderr, "%22s\r", "")
			}
		}
}

// console is the controlling terminal, where no flag, variable or pipe can stand in for the owner.
type console struct{ *os.File }

func openConsole() (console, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return console{}, errors.New("this needs the owner's yes, typed at a terminal, and there is none")
	}
	return console{tty}, nil
}

// confirm shows something on the controlling terminal, and returns nil only if yes is typed there.
func confirm(show func(width int) string, question string) error {
	tty, err := openConsole()
	if err != nil {
		return err
	}
	defer func() { _ = tty.Close() }()
	if _, err := tty.WriteString(show(width(tty.File)) + question + " Type yes: "); err != nil {
		return err
	}
	typed, err := bufio.NewReader(tty).ReadString('\n')
	if err != nil || !strings.EqualFold(strings.TrimSpace(typed), "yes") {
		return errors.New("that was not yes, so nothing has changed")
	}
	return nil
}

// owner is who is at this terminal.
func owner() engine.By {
	who := "uid " + strconv.Itoa(os.Getuid())
	if name := flagOrEnv(os.Getenv("SUDO_USER"), "USER"); name != "" {
		who = gate.Brief(name, 40) + " (" + who + ")"
	}
	return engine.By{Who: who, Via: "terminal"}
}
