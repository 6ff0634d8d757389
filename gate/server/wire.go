// Package server lets agents reach a gate that runs as another user, through a
// Unix socket. It is given an engine.Checker and no engine.Owner, so nothing
// that arrives on the socket can approve.
//
// A connection carries one call. Until it answers, the server may ask the
// client about its files, as paths mean what they do where the action runs.
package server

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/shell"
)

// message is what a frame holds. One with nothing set says that the server is still at work.
type message struct {
	// From the client.
	Call      *engine.Call  `json:"call,omitzero"`
	Connector string        `json:"connector,omitzero"` // with Call: relay to this one, and gate its tools
	Wait      int64         `json:"wait,omitzero"`      // with Connector: nanoseconds to wait for the owner
	File      *shell.File   `json:"file,omitzero"`
	Entries   []shell.Entry `json:"entries,omitzero"`

	// From the server.
	Look   *string        `json:"look,omitzero"`
	List   *string        `json:"list,omitzero"`
	Answer *engine.Answer `json:"answer,omitzero"`
	Open   bool           `json:"open,omitzero"` // the relay has begun
	Done   bool           `json:"done,omitzero"` // the relay has ended

	Error string `json:"error,omitzero"` // a bad call, a List that failed, or why the relay ended

	// raw follows the JSON, where escapes could make it six times as long: a payload, or a connector's output.
	raw []byte
}

// A frame is the magic, the sizes of the JSON and of the raw bytes, and then those two.
const (
	magic      = "gate\x01"
	headerSize = len(magic) + 4 + 4
	maxJSON    = 48 << 20
	chunk      = 64 << 10
)

var (
	errProtocol = errors.New("the other end is not this version of gate")
	errTooLarge = fmt.Errorf("the message is larger than %d MiB", maxJSON>>20)
)

// exact keeps strings that are not UTF-8 as they are. A link whose name was
// mended on the way would look like no file at all.
var exact = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, s string) error {
			return gate.Bytes(s).MarshalJSONTo(enc)
		})),
		json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, s *string) error {
			var b gate.Bytes
			err := b.UnmarshalJSONFrom(dec)
			*s = string(b)
			return err
		})),
	)
})

// wire is one end of a connection.
type wire struct {
	conn     *net.UnixConn
	patience time.Duration   // for each read or write; zero waits for ever
	admit    func(int) error // if set, is asked before so many more bytes are kept
	sending  sync.Mutex
}

func (w *wire) deadline() time.Time {
	if w.patience == 0 {
		return time.Time{}
	}
	return time.Now().Add(w.patience)
}

func (w *wire) close() { _ = w.conn.Close() }

func (w *wire) send(m message) error {
	frame := bytes.NewBuffer(make([]byte, headerSize, 1024))
	if err := json.MarshalWrite(frame, &m, exact()); err != nil {
		return err
	}
	size := frame.Len() - headerSize
	if size > maxJSON {
		return errTooLarge
	} else if len(m.raw) > gate.MaxPayload {
		return gate.ErrTooLarge
	}
	data := frame.Bytes()
	copy(data, magic)
	binary.BigEndian.PutUint32(data[len(magic):], uint32(size))
	binary.BigEndian.PutUint32(data[len(magic)+4:], uint32(len(m.raw)))

	w.sending.Lock()
	defer w.sending.Unlock()
	if len(m.raw) <= chunk {
		return w.write(append(data, m.raw...))
	} else if err := w.write(data); err != nil {
		return err
	}
	return w.write(m.raw)
}

func (w *wire) write(data []byte) error {
	for piece := range slices.Chunk(data, chunk) {
		if err := w.conn.SetWriteDeadline(w.deadline()); err != nil {
			return err
		} else if _, err := w.conn.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *wire) receive() (m message, err error) {
	header, err := w.read(headerSize)
	if err != nil {
		return m, err
	}
	size, rawSize := binary.BigEndian.Uint32(header[len(magic):]), binary.BigEndian.Uint32(header[len(magic)+4:])
	if string(header[:len(magic)]) != magic || size > maxJSON || rawSize > gate.MaxPayload {
		return m, errProtocol
	}
	data, err := w.read(int(size + rawSize))
	if err != nil {
		return m, err
	}
	// A field that this gate does not know might have made the answer stricter.
	if json.Unmarshal(data[:size], &m, exact(), json.RejectUnknownMembers(true)) != nil {
		return message{}, errProtocol
	}
	if rawSize > 0 {
		m.raw = data[size:]
	}
	return m, nil
}

// read takes memory only as the bytes arrive, so that to promise many costs the reader nothing.
func (w *wire) read(size int) (data []byte, err error) {
	for len(data) < size && err == nil {
		n := min(size-len(data), chunk)
		if w.admit != nil {
			if err := w.admit(n); err != nil {
				return nil, err
			}
		}
		data = append(data, make([]byte, n)...)
		if err = w.conn.SetReadDeadline(w.deadline()); err == nil {
			_, err = io.ReadFull(w.conn, data[len(data)-n:])
		}
	}
	return data, err
}
