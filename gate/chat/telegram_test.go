package chat_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

const (
	secret  = "AAH-made_up_for_these_tests"
	token   = "4242:" + secret
	ownerID = 7_000_000_001 // past 32 bits
)

// telegram is a Bot API server on the loopback, with one bot.
type telegram struct {
	*httptest.Server
	t *testing.T

	mu         sync.Mutex
	queue      []queued
	nextUpdate int64
	nextID     int64
	sent       []sent
	read       int                // how many of sent the test has looked at
	troubles   map[string][]fault // by method, used up one a request
	files      map[string]string
	polls      int
	arrived    func(sent) // runs before the receipt is written
}

type queued struct {
	id   int64
	json string
}

// sent is a message from the bot.
type sent struct {
	ID       int64
	At       time.Time
	Chat     int64  `json:"chat_id"`
	Text     string `json:"text"`
	Markup   string `json:"parse_mode"`
	Entities []struct {
		Type           string
		Offset, Length int
	}
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Buttons    json.RawMessage `json:"reply_markup"`
	Name, File string
}

// block is the text of one entity.
func (s sent) block(i int) string {
	e := s.Entities[i]
	return string(utf16.Decode(utf16.Encode([]rune(s.Text))[e.Offset:][:e.Length]))
}

type fault func(http.ResponseWriter, *http.Request)

func status(code int, more string) fault {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(code)
		_, _ = fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":"no to %s"%s}`, code, r.URL.Path, more)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func badGateway(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "<html>", http.StatusBadGateway)
}

func newTelegram(t *testing.T) *telegram {
	tg := &telegram{t: t, nextUpdate: 900, troubles: map[string][]fault{}, files: map[string]string{}}
	tg.Server = httptest.NewServer(tg)
	t.Cleanup(tg.Close)
	return tg
}

func (tg *telegram) locked(do func()) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	do()
}

func (tg *telegram) fail(method string, faults ...fault) {
	tg.locked(func() { tg.troubles[method] = append(tg.troubles[method], faults...) })
}

func (tg *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, known := strings.CutPrefix(strings.TrimPrefix(r.URL.Path, "/file"), "/bot"+token+"/")
	var trouble fault
	tg.locked(func() {
		if waiting := tg.troubles[method]; len(waiting) > 0 {
			trouble, tg.troubles[method] = waiting[0], waiting[1:]
		}
	})
	result := ""
	switch {
	case !known:
		trouble = status(http.StatusUnauthorized, "")
	case trouble != nil:
	case method == "getMe":
		result = `{"id":4242,"is_bot":true,"first_name":"Gate","username":"my_gate_bot"}`
	case method == "getUpdates":
		result = tg.getUpdates(r)
	case method == "getFile":
		id := params[struct {
			ID string `json:"file_id"`
		}](r).ID
		result = fmt.Sprintf(`{"file_id":%q,"file_unique_id":"u","file_path":"documents/%s"}`, id, id)
	case strings.HasPrefix(method, "documents/"):
		tg.locked(func() { _, _ = io.WriteString(w, tg.files[strings.TrimPrefix(method, "documents/")]) })
		return
	default:
		result = tg.send(method, r)
	}
	if trouble == nil && result == "" {
		trouble = status(http.StatusBadRequest, "")
	}
	if trouble != nil {
		trouble(w, r)
		return
	}
	_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
}

func params[T any](r *http.Request) (p T) {
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &p) // what cannot be read is refused as missing
	return p
}

func (tg *telegram) getUpdates(r *http.Request) string {
	p := params[struct{ Offset, Timeout int64 }](r)
	tg.locked(func() { tg.polls++ })
	for ; ; time.Sleep(time.Millisecond) {
		var batch []string
		tg.locked(func() {
			tg.queue = slices.DeleteFunc(tg.queue, func(u queued) bool { return u.id < p.Offset })
			for _, u := range tg.queue {
				batch = append(batch, u.json)
			}
		})
		// A poll with an offset ends at once, as a real one would long before a week has passed.
		if batch != nil || p.Timeout == 0 || p.Offset != 0 || r.Context().Err() != nil {
			return "[" + strings.Join(batch, ",") + "]"
		}
	}
}

func (tg *telegram) send(method string, r *http.Request) string {
	var s sent
	most := 4096
	if method == "sendMessage" {
		s = params[sent](r)
	} else if file, header, err := r.FormFile("document"); err == nil && method == "sendDocument" {
		content, _ := io.ReadAll(file)
		s, most = sent{Text: r.FormValue("caption"), Name: header.Filename, File: string(content)}, 1024
		_, _ = fmt.Sscan(r.FormValue("chat_id"), &s.Chat)
	}
	if size := len(utf16.Encode([]rune(s.Text))); size == 0 || size > most {
		tg.t.Errorf("%s with a text of %d units", method, size)
		return ""
	} else if s.Chat != ownerID || s.Markup != "" || s.Buttons != nil || s.File == "" && !s.Preview.Disabled {
		tg.t.Errorf("not literal text for the owner, with no preview or button: %+v", s)
	}
	var arrived func(sent)
	tg.locked(func() {
		tg.nextID++
		s.ID, s.At = tg.nextID, time.Now()
		tg.sent, arrived = append(tg.sent, s), tg.arrived
	})
	if arrived != nil {
		arrived(s)
	}
	return fmt.Sprintf(`{"message_id":%d,"date":%d}`, s.ID, s.At.Unix())
}

// message is the owner's, with some fields replaced or added.
func (tg *telegram) message(text, changes string) string {
	fields := map[string]json.RawMessage{}
	quoted, _ := json.Marshal(text)
	tg.locked(func() {
		tg.nextID++
		usual := fmt.Sprintf(`"message_id":%d,"date":%d,"text":%s,"chat":{"id":%d,"type":"private"},"from":{"id":%[4]d,"is_bot":false,"first_name":"Ada"}`,
			tg.nextID, time.Now().Unix(), quoted, int64(ownerID))
		for _, members := range []string{usual, changes} {
			if err := json.Unmarshal([]byte("{"+members+"}"), &fields); err != nil {
				tg.t.Error(err)
			}
		}
	})
	whole, _ := json.Marshal(fields)
	return string(whole)
}

func (tg *telegram) push(kind, payload string) (u queued) {
	tg.locked(func() {
		tg.nextUpdate++
		u = queued{tg.nextUpdate, fmt.Sprintf(`{"update_id":%d,%q:%s}`, tg.nextUpdate, kind, payload)}
		tg.queue = append(tg.queue, u)
	})
	return u
}

func (tg *telegram) say(text string, changes ...string) queued {
	return tg.push("message", tg.message(text, strings.Join(changes, ",")))
}

func replyTo(s sent) string {
	quoted, _ := json.Marshal(s.Text)
	return fmt.Sprintf(`"reply_to_message":{"message_id":%d,"date":%d,"text":%s}`, s.ID, s.At.Unix(), quoted)
}

func (tg *telegram) upload(name, content string, changes ...string) {
	tg.locked(func() { tg.files[name] = content })
	tg.say("", append(changes, fmt.Sprintf(`"document":{"file_id":%q,"file_name":%[1]q,"file_size":%d}`, name, len(content)))...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(10 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// next waits for the bot's next message, which must hold each of want in its text or file.
func (tg *telegram) next(want ...string) (s sent) {
	tg.t.Helper()
	eventually(tg.t, fmt.Sprintf("a message with %q", want), func() (found bool) {
		tg.locked(func() {
			if found = tg.read < len(tg.sent); found {
				s = tg.sent[tg.read]
				tg.read++
			}
		})
		return found
	})
	for _, piece := range want {
		if !strings.Contains(s.Text+s.File, piece) {
			tg.t.Fatalf("want %.200q in:\n%s\n%.2000s", piece, s.Text, s.File)
		}
	}
	return s
}

// drain returns once the bot has handled all that was said, with its replies.
func (tg *telegram) drain() (replies []sent) {
	tg.t.Helper()
	tg.say("help")
	for s := tg.next(); !strings.HasPrefix(s.Text, "yes ID"); s = tg.next() {
		replies = append(replies, s)
	}
	return replies
}
