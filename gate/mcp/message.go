package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

const (
	methodCall   = "tools/call"
	methodCancel = "notifications/cancelled"
	keyResponses = "inputResponses"
	maxID        = 256
)

// object is a JSON object whose members are kept as they were written.
type object map[string]jsontext.Value

// members reads a value as an object. Anything else has no members.
func members(value jsontext.Value) (o object) {
	if value.Kind() != '{' || json.Unmarshal(value, &o, jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	return o
}

// text is a member's string, or empty if it is not one.
func (o object) text(name string) string {
	if o[name].Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, o[name]) // a decoder has judged it
	return string(text)
}

func (o object) has(name string) bool { return o[name] != nil && o[name].Kind() != 'n' }

func (o object) value() jsontext.Value { return encode(o) }

func encode[T object | []jsontext.Value](value T) jsontext.Value {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // each member has been through a decoder or an encoder
	}
	return data
}

// line is the object as a whole JSON-RPC message.
func (o object) line() []byte {
	o["jsonrpc"] = quote("2.0")
	return append(o.value(), '\n')
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 is replaced
	return quoted
}

// message is a line from the client that no JSON parser reads another way.
type message struct {
	line   []byte
	fields object
	id     string // see idKey; empty for a notification
	method string // empty for a response

	// These are set for a tool call.
	params    object
	tool      string
	arguments jsontext.Value
	responses jsontext.Value // what it gives a server that has asked for more input, if anything
}

// The JSON-RPC error codes that gate sends.
const (
	codeParse     = -32700
	codeInvalid   = -32600
	codeNoMethod  = -32601
	codeBadParams = -32602
)

// malformed says why a line is not passed on.
type malformed struct {
	code  int
	cause string
}

// reply is the JSON-RPC error for the request with some id, which may be nil.
func (m *malformed) reply(id jsontext.Value) object {
	failure := object{"code": fmt.Append(nil, m.code), "message": quote("gate: " + m.cause)}
	return object{"id": id, "error": failure.value()}
}

func parseMessage(line []byte) (*message, *malformed) {
	// JSON takes CR for space, but some servers end a line there, and would find a message inside this one.
	if bytes.IndexByte(line, '\r') >= 0 {
		line = bytes.ReplaceAll(line, []byte("\r"), []byte("\t"))
	}
	m := &message{line: line}
	err := json.Unmarshal(line, &m.fields)
	switch kind := jsontext.Value(line).Kind(); {
	case kind == '[':
		return nil, &malformed{codeInvalid, "a batch is not passed on; send each message on its own line"}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return nil, &malformed{codeInvalid, "the message repeats a key"}
	case err != nil || kind != '{':
		return nil, &malformed{codeParse, "the line is not one valid JSON object in UTF-8"}
	}
	if bad := m.fields.lookalike("jsonrpc", "id", "method", "params", "result", "error"); bad != nil {
		return nil, bad
	}
	m.id, m.method = idKey(m.fields["id"]), m.fields.text("method")
	switch {
	case m.fields["method"] == nil && (m.fields["result"] != nil || m.fields["error"] != nil):
		return m, nil
	case m.method == "" || resembles(m.method, methodCall):
		return nil, &malformed{codeInvalid, "the method is missing, or is not spelled as the protocol spells it"}
	case m.id == "" && m.fields["id"] != nil:
		return nil, &malformed{codeInvalid, fmt.Sprintf("an id is a string or an integer of at most %d bytes", maxID)}
	case m.method == methodCall:
		return m, m.parseCall()
	}
	return m, nil
}

func (m *message) parseCall() *malformed {
	m.params = members(m.fields["params"])
	if bad := m.params.lookalike("name", "arguments", "_meta", keyResponses, "requestState"); bad != nil {
		return bad
	}
	if m.tool, m.arguments = m.params.text("name"), jsontext.Value("{}"); m.params.has("arguments") {
		m.arguments = m.params["arguments"]
	}
	if m.tool == "" || m.arguments.Kind() != '{' {
		return &malformed{codeBadParams, "a tool call needs a name, and its arguments are an object"}
	}
	if given := m.params[keyResponses]; m.params.has(keyResponses) && (given.Kind() != '{' || len(members(given)) > 0) {
		if m.responses = given; members(m.arguments)[keyResponses] != nil {
			return &malformed{codeBadParams, "a call with " + keyResponses + " cannot have an argument of that name too"}
		}
	}
	return nil
}

// payload is what gate judges: some arguments, and the call's responses as one more of them.
func (m *message) payload(arguments jsontext.Value) jsontext.Value {
	if m.responses == nil {
		return arguments
	}
	all := members(arguments)
	all[keyResponses] = m.responses
	return all.value()
}

// adopt takes the owner's version of the payload apart again, and returns its arguments.
func (m *message) adopt(payload jsontext.Value) jsontext.Value {
	if m.responses == nil {
		return payload
	}
	all := members(payload)
	if m.params[keyResponses] = all[keyResponses]; !all.has(keyResponses) {
		delete(m.params, keyResponses)
	}
	delete(all, keyResponses)
	return all.value()
}

// withArguments is a tool call's line with other arguments.
func (m *message) withArguments(arguments jsontext.Value) []byte {
	m.params["arguments"] = arguments
	m.fields["params"] = m.params.value()
	return m.fields.line()
}

// lookalike finds a key that a lenient server could take for one of names.
func (o object) lookalike(names ...string) *malformed {
	for key := range o {
		for _, name := range names {
			if resembles(key, name) {
				return &malformed{codeInvalid, fmt.Sprintf("the key %q could be taken for another", gate.Brief(key, 40))}
			}
		}
	}
	return nil
}

// resembles reports whether text is not name, but could pass for it where case
// and punctuation are ignored. Outside plain ASCII, parsers fold, drop and cut
// text in too many ways to tell, so all such text does.
func resembles(text, name string) bool {
	odd := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	return odd || text != name && strings.EqualFold(letters(text), letters(name))
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return -1
	}, text)
}

// idKey is one spelling of a request's id, which a server may echo in another.
// It is empty for what is not an id.
func idKey(id jsontext.Value) string {
	if id = id.Clone(); len(id) > maxID || id.Canonicalize() != nil {
		return ""
	}
	if id.Kind() == '"' || id.Kind() == '0' && !bytes.ContainsAny(id, ".e") {
		return string(id)
	}
	return ""
}

// salvageID finds the id of a request that cannot be read, or of which only the
// start and end are kept, so that its sender is not left waiting.
func salvageID(start, end []byte) jsontext.Value {
	var id jsontext.Value
	if at := bytes.LastIndex(end, []byte(`"id":`)); at >= 0 {
		id = bytes.TrimSuffix(bytes.TrimSpace(end[at+len(`"id":`):]), []byte("}"))
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(start), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, _ := dec.ReadToken(); open.Kind() != '{' {
		return nil
	}
	for dec.PeekKind() == '"' {
		token, _ := dec.ReadToken()
		name := token.String()
		if name == "result" || name == "error" {
			return nil // the id of a response is the server's own
		}
		value, err := dec.ReadValue()
		if err != nil {
			break
		} else if name == "id" {
			id = value.Clone()
		}
	}
	if idKey(id) == "" {
		return nil
	}
	return id
}

func textBlock(text string) jsontext.Value {
	return object{"type": quote("text"), "text": quote(text)}.value()
}

// refusal answers a tool call as a failure of the tool, which is what the model gets to read.
func refusal(id jsontext.Value, text string) []byte {
	result := object{"resultType": quote("complete"), "isError": []byte("true"), "content": encode([]jsontext.Value{textBlock(text)})}
	return object{"id": id, "result": result.value()}.line()
}
