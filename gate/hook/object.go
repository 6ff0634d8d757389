package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// object is a JSON object whose values are kept as they were written.
type object []member

type member struct {
	key   string
	value jsontext.Value
}

// lenient lets through half of a surrogate pair, which JavaScript leaves where
// it cuts a string short. In a payload the policy then doubts it.
var lenient = jsontext.AllowInvalidUTF8(true)

// readObject refuses a repeated key at any depth. Null, or nothing, is an empty object.
func readObject(data []byte) (o object, err error) {
	if len(data) == 0 || string(data) == "null" {
		return nil, nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), lenient)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		} else if token.Kind() == '}' {
			break
		}
		key := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(dec.InputOffset())
		o = append(o, member{key, data[end-len(value) : end]})
	}
	if _, err := dec.ReadToken(); err != io.EOF {
		return nil, errors.New("there is text after the JSON object")
	}
	return o, nil
}

// distinct refuses keys that differ only in case: a policy would read both, and a tool only one.
func (o object) distinct() error {
	keys := make([]string, len(o))
	for i, m := range o {
		keys[i] = strings.ToLower(strings.ToUpper(m.key))
	}
	slices.Sort(keys)
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			return fmt.Errorf("the key %q is given twice", gate.Brief(keys[i], 40))
		}
	}
	return nil
}

// get returns nil for a key that is absent or null, or that a table left empty.
func (o object) get(key string) jsontext.Value {
	for _, m := range o {
		if m.key == key && key != "" && m.value.Kind() != 'n' {
			return m.value
		}
	}
	return nil
}

func (o object) without(keys ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.key != "" && slices.Contains(keys, m.key) })
}

func (o object) bytes() gate.Bytes {
	out := gate.Bytes{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, quote(m.key)...), ':'), m.value...)
	}
	return append(out, '}')
}

// quote and unquote fail only on text that is not Unicode, which they replace.
func quote(text string) jsontext.Value {
	value, _ := jsontext.AppendQuote(nil, text)
	return value
}

func unquote(value jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// fields reads typed values from objects, and keeps the first error.
type fields struct{ err error }

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) text(o object, key string) string {
	value := o.get(key)
	if value != nil && value.Kind() != '"' {
		f.fail(fmt.Errorf("%s is not a string", key))
		return ""
	}
	return unquote(value)
}

func (f *fields) object(o object, key string) object {
	inner, err := readObject(o.get(key))
	if err != nil {
		f.fail(fmt.Errorf("%s: %w", key, err))
	}
	return inner
}

// texts returns every string in a value, at any depth, but not its keys.
func (o object) texts(key string) (all []string) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(o.get(key)), lenient)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return all
		}
		if inside, read := dec.StackIndex(dec.StackDepth()); token.Kind() == '"' && (inside != '{' || read%2 == 0) {
			all = append(all, token.String())
		}
	}
}
