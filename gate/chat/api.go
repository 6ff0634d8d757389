// Package chat brings cards to the owner, through Telegram or a command, and
// takes the owner's answers from Telegram.
package chat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// DefaultAPI is Telegram's own Bot API server.
const DefaultAPI = "https://api.telegram.org"

const (
	pollSeconds = 25
	callTime    = 20 * time.Second // beyond any polling
	slowestRate = 100 << 10        // bytes a second, for files
	maxReply    = 16 << 20
)

// API is one bot on one Bot API server. No error that it returns holds the token.
type API struct {
	URL   string `json:"api"`
	Token string `json:"token"`
}

// refusal is the server's no.
type refusal struct {
	code       int
	text       string
	retryAfter int // seconds
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("Telegram answered %d %s", r.code, r.text)
	switch r.code {
	case http.StatusUnauthorized, http.StatusNotFound:
		text += "\n  hint: the token is wrong or has been revoked; run gate pair with the one that @BotFather shows"
	case http.StatusConflict:
		text += "\n  hint: another program reads this bot, or it has a webhook; gate needs a bot of its own"
	case http.StatusForbidden:
		text += "\n  hint: unblock the bot in Telegram"
	}
	return text
}

// unfit reports whether the server objects to the message itself, so that to send it again is no use.
func unfit(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.code == http.StatusBadRequest || r.code == http.StatusRequestEntityTooLarge)
}

// retryAfter is how many seconds the server has asked for.
func retryAfter(err error) time.Duration {
	if r, ok := errors.AsType[*refusal](err); ok {
		return time.Duration(min(max(r.retryAfter, 0), 24*60*60))
	}
	return 0
}

// scrub takes out the token, which is part of every URL and so of many errors.
func (a API) scrub(text string) string {
	_, secret, _ := strings.Cut(a.Token, ":")
	return gate.Brief(strings.ReplaceAll(text, secret, "…"), 300)
}

// fetch makes one request: a POST if there is a body.
func (a API) fetch(ctx context.Context, path, contentType string, body []byte, within time.Duration) (status int, reply []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, within+time.Duration(len(body)/slowestRate)*time.Second)
	defer cancel()
	defer func() {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err
		}
		if err != nil {
			err = errors.New("cannot reach Telegram: " + a.scrub(err.Error()))
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(a.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	} else if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", contentType)
	}
	// A redirect would hand the token to another host.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1)); len(reply) > maxReply {
		err = errors.New("the reply is too large")
	}
	return response.StatusCode, reply, err
}

// lenient keeps one odd update from hiding the others in its batch.
var lenient = jsontext.AllowInvalidUTF8(true)

func post[Result any](ctx context.Context, a API, method, contentType string, body []byte, within time.Duration) (Result, error) {
	var reply struct {
		OK          bool   `json:"ok"`
		Result      Result `json:"result"`
		Code        int    `json:"error_code"`
		Description string `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	status, data, err := a.fetch(ctx, "/bot"+a.Token+"/"+method, contentType, body, within)
	switch {
	case err != nil:
	case json.Unmarshal(data, &reply, lenient) != nil:
		err = &refusal{code: status, text: "with something that is not the Bot API's"}
	case !reply.OK:
		err = &refusal{max(reply.Code, status), a.scrub(reply.Description), reply.Parameters.RetryAfter}
	}
	return reply.Result, err
}

func call[Result, Params any](ctx context.Context, a API, method string, params Params, within time.Duration) (result Result, err error) {
	body, err := json.Marshal(params, lenient)
	if err != nil {
		return result, err
	}
	return post[Result](ctx, a, method, "application/json", body, within)
}

// updates waits up to some seconds for those from offset on, and discards the ones before it for good.
func (a API) updates(ctx context.Context, offset int64, seconds int) ([]update, error) {
	return call[[]update](ctx, a, "getUpdates", struct {
		Offset  int64    `json:"offset,omitzero"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{offset, seconds, []string{"message"}}, callTime+time.Duration(seconds)*time.Second)
}

// receipt names a message in the chat.
type receipt struct {
	ID   int64 `json:"message_id"`
	Date int64 `json:"date"`
}

// sendText sends text with no markup. A preview would fetch an address of the agent's choosing.
func (a API) sendText(ctx context.Context, chat int64, t text) (receipt, error) {
	type preview struct {
		Disabled bool `json:"is_disabled"`
	}
	return call[receipt](ctx, a, "sendMessage", struct {
		Chat     int64    `json:"chat_id"`
		Text     string   `json:"text"`
		Entities []entity `json:"entities,omitempty"`
		Preview  preview  `json:"link_preview_options"`
	}{chat, t.body, t.blocks, preview{true}}, callTime)
}

func (a API) sendFile(ctx context.Context, chat int64, name string, content []byte, caption string) (receipt, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	err := errors.Join(form.WriteField("chat_id", strconv.FormatInt(chat, 10)), form.WriteField("caption", caption))
	file, fileErr := form.CreateFormFile("document", name)
	if fileErr == nil {
		_, fileErr = file.Write(content)
	}
	if err := errors.Join(err, fileErr, form.Close()); err != nil {
		return receipt{}, err
	}
	return post[receipt](ctx, a, "sendDocument", form.FormDataContentType(), body.Bytes(), callTime)
}

func (a API) download(ctx context.Context, fileID string) ([]byte, error) {
	type file struct {
		ID   string `json:"file_id"`
		Path string `json:"file_path,omitzero"`
	}
	found, err := call[file](ctx, a, "getFile", file{ID: fileID}, callTime)
	if err != nil {
		return nil, err
	}
	path := url.URL{Path: "/file/bot" + a.Token + "/" + found.Path}
	status, content, err := a.fetch(ctx, path.EscapedPath(), "", nil, callTime+gate.MaxPolicy/slowestRate*time.Second)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("the download failed with status %d", status)
	}
	return content, err
}
