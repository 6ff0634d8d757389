package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"gate/gate"
	"gate/gate/chat"
)

const pairingTime = 10 * time.Minute

func pairCommand() command {
	return command{
		name: "pair", summary: "connect gate to your Telegram chat", owner: true,
		about: "It asks on the terminal for a bot's token, and shows a code for you to send to that bot.\n" +
			"gate serve then sends you its cards, and takes your answers.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			api := flags.String("api", "", "use the Bot API server at `URL`, not Telegram's own ($GATE_TELEGRAM_API)")
			remove := flags.Bool("remove", false, "forget the pairing and the token")
			return func([]string) error {
				address := cmp.Or(flagOrEnv(*api, "GATE_TELEGRAM_API"), chat.DefaultAPI)
				if err := wantArgs(flags, 0, 0); err != nil {
					return err
				} else if err := chat.CheckURL(address); err != nil {
					return badCall{err}
				}
				dir, err := home()
				if err != nil {
					return err
				}
				pairer, err := chat.NewPairer(dir)
				if err != nil {
					return err
				}
				defer pairer.Close()
				if !*remove {
					return a.pair(pairer, address)
				} else if err := pairer.Remove(); err != nil {
					return err
				}
				return a.say("No chat is paired now.")
			}
		},
	}
}

func (a *app) pair(pairer *chat.Pairer, address string) error {
	tty, err := openConsole()
	if err != nil {
		return err
	}
	defer func() { _ = tty.Close() }()
	token, err := tty.secret("1. In Telegram, send /newbot to @BotFather. The bot must be gate's alone, not your agent's.\n"+
		"2. Paste its token here. It is not shown, and goes only to "+gate.Visible(address)+".\n", "Token: ")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), pairingTime)
	defer cancel()
	invitation, err := chat.API{URL: address, Token: token}.Invite(ctx)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(tty, "3. From your own account, send @%s this code: %s\n   or open https://t.me/%[1]s?start=%[2]s\nWaiting up to %.0[3]f minutes…\n",
		invitation.Bot, invitation.Code, pairingTime.Minutes()); err != nil {
		return err
	}
	pairing, name, err := invitation.Await(ctx, a.warn)
	if err != nil {
		return err
	}
	if err := confirm(func(int) string { return "The code came from " + name + ".\n" }, "Let this account approve actions and change the policy?"); err != nil {
		return err
	} else if err := pairer.Save(pairing); err != nil {
		return err
	} else if err := pairing.Greet(context.Background()); err != nil {
		a.warn(err.Error())
	}
	return a.say("Paired with " + name + ". Start gate serve, or restart it, to get cards there.")
}

// secret reads a line without showing it. The echo is off before the prompt is there to answer.
func (tty console) secret(intro, prompt string) (string, error) {
	if _, err := tty.WriteString(intro); err != nil {
		return "", err
	}
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return "", err
	}
	line, err := term.NewTerminal(tty, "").ReadPassword(prompt)
	if errors.Is(err, io.EOF) {
		err = errors.New("no token was given, so nothing has changed")
	}
	return strings.TrimSpace(line), errors.Join(err, term.Restore(int(tty.Fd()), before))
}
