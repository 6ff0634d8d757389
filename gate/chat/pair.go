package chat

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gate/gate"
)

const telegram = "telegram"

// Pairing is a bot, and the one person whom it obeys.
type Pairing struct {
	API
	Owner int64 `json:"owner"`
	Since int64 `json:"since,omitzero"` // by Telegram's clock
}

// PairingFile is where in gate's home the pairing is kept.
func PairingFile(home string) string { return filepath.Join(home, "telegram.json") }

// readPairing returns nil if there is none.
func readPairing(home string) (*Pairing, error) {
	path := PairingFile(home)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("other users may open %s, which holds the bot's token\n  hint: chmod 600 it, and revoke the token if an agent could have read it", path)
	}
	p, err := load[Pairing](path)
	if err == nil {
		err = errors.Join(CheckURL(p.URL), checkToken(p.Token))
	}
	if err == nil && p.Owner <= 0 {
		err = errors.New("it names no owner")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the pairing in %s: %w\n  hint: run gate pair again", path, err)
	}
	return &p, nil
}

// CheckURL says what is wrong with the address of a Bot API server, if anything is.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || strings.ContainsAny(address, "?#") {
		return errors.New("the Bot API's address must look like " + DefaultAPI)
	}
	return nil
}

func checkToken(token string) error {
	id, secret, _ := strings.Cut(token, ":")
	odd := func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '_' && r != '-'
	}
	if id == "" || strings.Trim(id, "0123456789") != "" || secret == "" || strings.ContainsFunc(secret, odd) {
		return errors.New("that is not a bot's token, which is digits, a colon, and then letters and digits")
	}
	return nil
}

// Pairer changes a home's pairing, while no server is using it.
type Pairer struct {
	home    string
	release func()
}

// NewPairer claims the home's Telegram channel until Close.
func NewPairer(home string) (*Pairer, error) {
	release, err := claim(home, telegram)
	if errors.Is(err, errTaken) {
		err = errors.New("gate serve is using the present pairing\n  hint: stop it first, and start it again afterwards")
	}
	return &Pairer{home, release}, err
}

// Close lets a server have the channel.
func (p *Pairer) Close() { p.release() }

// Remove forgets the pairing, and what was sent under it.
func (p *Pairer) Remove() error {
	return errors.Join(remove(PairingFile(p.home)), remove(channelFile(p.home, telegram, "cursor")), remove(channelFile(p.home, telegram, "memory")))
}

// Save replaces the pairing.
func (p *Pairer) Save(pairing Pairing) error {
	if err := p.Remove(); err != nil {
		return err
	}
	return save(PairingFile(p.home), pairing)
}

// Invitation is a code that makes whoever sends it to the bot the owner.
type Invitation struct {
	api       API
	Bot, Code string
}

// Invite checks the token, and draws a code.
func (a API) Invite(ctx context.Context) (Invitation, error) {
	if err := checkToken(a.Token); err != nil {
		return Invitation{}, err
	}
	bot, err := call[user](ctx, a, "getMe", struct{}{}, callTime)
	return Invitation{a, gate.Brief(bot.Username, 40), rand.Text()[:10]}, err
}

// Await waits for the code, and returns the pairing with its sender and that person's name.
func (i Invitation) Await(ctx context.Context, warn func(string)) (Pairing, string, error) {
	retry := backoff{second: time.Second, warn: warn}
	for offset := int64(0); ; {
		updates, err := i.api.updates(ctx, offset, pollSeconds)
		for _, u := range updates {
			offset = u.ID + 1
			if m, ok := u.private(); ok && m.typed && i.answeredBy(m.Text) {
				// If this fails, the code comes again, to a server that has no use for it.
				_, _ = i.api.updates(ctx, offset, 0)
				return Pairing{i.api, m.From.ID, m.Date}, m.From.String(), nil
			}
		}
		if r, ok := errors.AsType[*refusal](err); ok && r.code == http.StatusUnauthorized {
			return Pairing{}, "", err
		} else if !retry.after(ctx, err) {
			return Pairing{}, "", errors.New("the code did not arrive in time, so nothing has changed")
		}
	}
}

// answeredBy takes the code as typed, or as a link's Start button sends it.
func (i Invitation) answeredBy(text string) bool {
	word, rest := nextWord(text)
	if word == "/start" {
		word, rest = nextWord(rest)
	}
	return word == strings.ToLower(i.Code) && rest == ""
}

func (u user) String() string {
	name := gate.Brief(u.Name, 64)
	if u.Username != "" {
		name += " @" + gate.Brief(u.Username, 40)
	}
	return fmt.Sprintf("%s (id %d)", name, u.ID)
}

// Greet tells the owner's chat that it is paired.
func (p Pairing) Greet(ctx context.Context) error {
	_, err := p.sendText(ctx, p.Owner, text{}.plain("Paired. Cards come here while gate serve runs.\n\n"+help))
	return err
}
