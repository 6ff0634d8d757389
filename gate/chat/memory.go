package chat

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	maxAge      = 48 * time.Hour      // of a message that is obeyed; Telegram itself keeps one for a day
	rememberFor = 16 * 24 * time.Hour // longer than a request lasts, lapsed included
)

// memory is what the chat must know after a restart.
type memory struct {
	path string
	mu   sync.Mutex
	kept remembered
}

type remembered struct {
	Since   int64            `json:"since,omitzero"` // what came before this may have been handled and forgotten
	Cards   []sentCard       `json:"cards"`          // oldest first
	Handled map[string]int64 `json:"handled"`        // when, by the message's key
}

type sentCard struct {
	receipt
	Request string `json:"request"`
}

func (m *memory) load() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept, err = load[remembered](m.path); errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err != nil {
		m.kept.Since = time.Now().Unix()
	}
	if m.kept.Handled == nil {
		m.kept.Handled = map[string]int64{}
	}
	return err
}

func (m *memory) save() error {
	oldest := time.Now().Add(-rememberFor).Unix()
	m.kept.Cards = slices.DeleteFunc(m.kept.Cards, func(c sentCard) bool { return c.Date < oldest })
	maps.DeleteFunc(m.kept.Handled, func(_ string, when int64) bool { return when < oldest })
	return save(m.path, m.kept)
}

// first reports whether a message is new, and notes it before it is obeyed. So
// a crash may drop an answer, but cannot apply one twice.
func (m *memory) first(msg message) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, handled := m.kept.Handled[msg.key()]; handled || msg.Date < m.kept.Since {
		return false, nil
	}
	m.kept.Handled[msg.key()] = max(msg.Date, time.Now().Unix())
	return true, m.save()
}

func (m *memory) addCard(c sentCard) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.kept.Cards = append(m.kept.Cards, c)
	return m.save()
}

// card returns the oldest that fits.
func (m *memory) card(fits func(sentCard) bool) (sentCard, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.kept.Cards, fits); i >= 0 {
		return m.kept.Cards[i], true
	}
	return sentCard{}, false
}
