package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gate/table"
)

// The most input that gate takes. More is refused whole.
const (
	MaxPolicy  = 8 << 20
	MaxPayload = 32 << 20
	MaxDepth   = 200
)

// The errors for a payload past a limit.
var (
	ErrTooLarge = fmt.Errorf("the payload is larger than %d MiB", MaxPayload>>20)
	ErrTooDeep  = fmt.Errorf("the payload is nested more than %d deep", MaxDepth)
)

// payload is a JSON value, or plain text as one string. Its values lie in one
// list, in the order written, so that the largest payload is still small.
type payload struct {
	text  string // every key and scalar, end to end
	nodes []node
	plain bool   // it is not JSON
	made  bool   // gate made it, so its key is not the agent's text
	raw   string // all of a payload that is only in part JSON
	doubt string
	names []string // by node, the folded keys that are not ASCII
}

// node is a value. Its key is text[key:value], and its own text runs from
// there to the next node's key.
type node struct {
	key, value uint32
	end        uint32 // the node after its last descendant
	kind       jsontext.Kind
}

func plainPayload(text string) *payload {
	return &payload{text: text, plain: true, nodes: []node{{end: 1, kind: '"'}}}
}

// fieldPayload is an object with one field.
func fieldPayload(key, value string) *payload {
	return &payload{text: key + value, made: true, nodes: []node{{end: 2, kind: '{'}, {value: uint32(len(key)), end: 2, kind: '"'}}}
}

func parsePayload(src []byte) (*payload, error) {
	if len(src) > MaxPayload {
		return nil, ErrTooLarge
	}
	src = table.Decode(src)
	body := bytes.TrimLeftFunc(src, func(r rune) bool { return r <= ' ' || r == '\u00A0' || table.Invisible(r) })
	if len(body) == 0 || !strings.ContainsRune(`{["`, rune(body[0])) {
		return plainPayload(string(src)), nil
	}
	p, err := parseJSON(body)
	if err == nil || errors.Is(err, ErrTooDeep) {
		return p, err
	}
	// Doubt is a floor, so all that can be read of it still meets every row.
	p, lenient := parseJSON(body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	switch {
	case errors.Is(lenient, ErrTooDeep):
		return nil, lenient
	case errors.Is(err, jsontext.ErrDuplicateName):
		p.doubt = "the payload repeats a key"
	case body[0] == '{' || lenient == nil || bytes.HasPrefix(bytes.TrimLeft(body, "[ \t\r\n"), []byte(`{"`)):
		p.doubt = "the payload starts like JSON but is not valid"
	default:
		return plainPayload(string(src)), nil
	}
	if lenient != nil {
		p.raw = string(src)
	}
	return p, nil
}

// parseJSON returns, even with an error, the values that came before it.
func parseJSON(src []byte, options ...jsontext.Options) (*payload, error) {
	r := jsonReader{
		dec:   jsontext.NewDecoder(bytes.NewBuffer(src), options...),
		text:  make([]byte, 0, len(src)),
		nodes: make([]node, 0, min(bytes.Count(src, []byte(","))+8, len(src)/2+1)),
	}
	err := r.value(0)
	if err == nil {
		if _, next := r.dec.ReadToken(); next != io.EOF {
			err = errors.New("text after the JSON value")
		}
	}
	return &payload{text: string(r.text), nodes: r.nodes}, err
}

type jsonReader struct {
	dec   *jsontext.Decoder
	text  []byte
	nodes []node
}

// value reads one value, whose key starts at text[key].
func (r *jsonReader) value(key int) (err error) {
	at, kind := len(r.nodes), r.dec.PeekKind()
	r.nodes = append(r.nodes, node{key: uint32(key), value: uint32(len(r.text)), kind: kind})
	if kind == '{' || kind == '[' {
		err = r.members(kind)
	} else {
		err = r.scalar()
	}
	r.nodes[at].end = uint32(len(r.nodes))
	return err
}

func (r *jsonReader) members(kind jsontext.Kind) error {
	if r.dec.StackDepth() == MaxDepth {
		return ErrTooDeep
	}
	_, err := r.dec.ReadToken()
	for err == nil && r.dec.PeekKind() != '}' && r.dec.PeekKind() != ']' {
		key := len(r.text)
		if kind == '{' {
			err = r.scalar()
		}
		if err == nil {
			err = r.value(key)
		}
	}
	if err == nil {
		_, err = r.dec.ReadToken()
	}
	return err
}

func (r *jsonReader) scalar() error {
	raw, err := r.dec.ReadValue()
	if err != nil || raw.Kind() != '"' {
		r.text = append(r.text, raw...)
		return err
	}
	// The decoder has judged the string; what is not UTF-8 in it is replaced.
	r.text, _ = jsontext.AppendUnquote(r.text, raw)
	return nil
}

func (p *payload) key(at int) string { return p.text[p.nodes[at].key:p.nodes[at].value] }

func (p *payload) scalar(at int) string {
	if at+1 < len(p.nodes) {
		return p.text[p.nodes[at].value:p.nodes[at+1].key]
	}
	return p.text[p.nodes[at].value:]
}

func (p *payload) isScalar(at int) bool {
	kind := p.nodes[at].kind
	return kind == '"' || kind == '0' || kind == 't' || kind == 'f'
}

func (p *payload) children(at int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for child := at + 1; child < int(p.nodes[at].end) && yield(child); {
			child = int(p.nodes[child].end)
		}
	}
}

// Canonical returns one spelling of a JSON payload: no space, keys in order,
// and numbers as written. Any other payload stands for itself.
func Canonical(src []byte) []byte {
	value := jsontext.Value(bytes.TrimSpace(table.Decode(src)))
	if kind := value.Kind(); kind != '{' && kind != '[' || value.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) != nil {
		return src
	}
	return value
}

// IsJSON reports whether a payload is a valid JSON object or list.
func IsJSON(src []byte) bool {
	value := jsontext.Value(table.Decode(src))
	return (value.Kind() == '{' || value.Kind() == '[') && value.IsValid()
}
