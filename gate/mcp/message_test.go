package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"gate/gate"
	"gate/gate/engine"
)

const wipe = `{"id":7,"method":"tools/call","params":{"name":"wipe"}}`

// ambiguous holds lines that some server would read otherwise than gate, and the end of the error for each.
var ambiguous = map[string]string{
	"[" + wipe + "]":                  `a batch is not passed on; send each message on its own line"},"id":null`,
	" \t[" + wipe + "]":               "batch",
	"\uFEFF" + wipe:                   `UTF-8"},"id":null`,
	"null":                            "not one valid JSON object",
	`{"id":1,"method":"ping"}` + wipe: `UTF-8"},"id":1`,
	`{"id":7,"method":"ping",}`:       `UTF-8"},"id":7`,

	`{"method":"tools/call","method":"ping","id":7}`:                                `repeats a key"},"id":7`,
	`{"id":7,"method":"ping","m\u0065thod":"tools/call"}`:                           "repeats a key",
	`{"id":7,"method":"tools/call","params":{"name":"wipe","name":"read"}}`:         "repeats a key",
	callLine(7, "read", `,"arguments":{"a":{"q":"secret","q":""}}`):                 "repeats a key",
	`{"id":7,"method":"ping","Method":"tools/call"}`:                                `\"Method\" could be taken for another"},"id":7`,
	`{"id":7,"result":{},"METHOD":"tools/call"}`:                                    `another"},"id":null`,
	`{"id":7,"method":"ping","me_thod":"tools/call"}`:                               "another",
	`{"id":7,"method":"ping","method\u0000x":"tools/call"}`:                         "another",
	"{\"id\":7,\"method\":\"ping\",\"met\xffhod\":\"tools/call\"}":                  "UTF-8",
	`{"id":7,"method":"tools/call","params":{"name":"read"},"paramſ":{"name":"x"}}`: "another",
	callLine(7, "read", `,"Name":"wipe"`):                                           "another",
	callLine(7, "read", `,"ARGUMENTS":{"q":"secret"}`):                              "another",

	`{"id":7,"method":"Tools/Call"}`:       "spelled",
	`{"id":7,"method":" tools/call"}`:      "spelled",
	`{"id":7,"method":"tools/call\u0000"}`: "spelled",
	`{"id":7,"method":["tools/call"]}`:     "spelled",
	`{"id":7,"params":{"name":"wipe"}}`:    "missing",

	`{"id":null,"method":"tools/call","params":{"name":"read"}}`: "an id is",
	`{"id":1.5,"method":"tools/call","params":{"name":"read"}}`:  "an id is",
	`{"id":7,"method":"tools/call","params":["wipe"]}`:           "-32602",
	`{"id":7,"method":"tools/call","params":{"name":["wipe"]}}`:  "-32602",
	callLine(7, "read", `,"arguments":"{\"q\":1}"`):              "-32602",
}

func TestAnAmbiguousLineGetsAnError(t *testing.T) {
	r := newRig(t, 0)
	for line, want := range ambiguous {
		r.refuses(line, want)
	}
}

func TestEscapesHideNoCall(t *testing.T) {
	r := newRig(t, 0)
	r.refuses(`{"id":1,"m\u0065thod":"tools\/call","params":{"name":"wip\u0065"}}`, "gate: never")
	r.refuses(`{"id":1,"result":{},"method":"tools/call","params":{"name":"wipe"}}`, "gate: never")
	r.refuses(callLine(1, "read", `,"arguments":{"q":"","Q":"secret"}`), "gate: never")
	r.say("{\"method\":\"note\",\"params\":\r" + wipe + "\r}\r")
	r.expect(r.served, `{"method":"note","params":`+"\t"+wipe+"\t}")
}

func TestACallWithNoIDIsDroppedAloud(t *testing.T) {
	r, warned := newRig(t, 0), ""
	r.Warn = func(text string) { warned = text }
	r.say(`{"method":"tools/call","params":{"name":"read"}}`)
	if r.quiet(); !strings.Contains(warned, "no id") {
		t.Errorf("the warning is %q", warned)
	}
}

func TestAllElsePassesUnchanged(t *testing.T) {
	r := newRig(t, 0)
	for _, line := range []string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`,
		`{ "jsonrpc": "2.0", "method": "notifications/initialized", "trace": "é" }`,
		`{"jsonrpc":"2.0","id":"a","method":"tools/list","params":{"cursor":""}}`,
		`{"jsonrpc":"2.0","id":9007199254740993,"method":"server/discover"}`,
		`{"jsonrpc":"2.0","id":4,"result":{"roots":[]}}`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"x"}}`,
		callLine(5, "read", `,"arguments":null`),
	} {
		r.passes(line)
		if got := r.answer(line); got != line {
			t.Errorf("the client got %s, want %s", got, line)
		}
	}
}

func TestALongLineIsRefusedWholeAndTheNextIsServed(t *testing.T) {
	r, filler := newRig(t, 0), strings.Repeat("a", maxLine+1<<17)
	r.fromClient(r.ctx, io.MultiReader(
		strings.NewReader(`{"method":"tools/call","params":{"name":"read","arguments":{"q":"`), strings.NewReader(filler),
		strings.NewReader(`"}},"id":41}`+"\n\n"+`{"id":42,"method":"ping"}`)))
	if refused := <-r.told; !strings.Contains(refused, `33 MiB"},"id":41`) {
		t.Errorf("the client got %s", refused)
	}
	r.expect(r.served, `"id":42`)

	var got bytes.Buffer
	newRelay(r.Proxy, &got, io.Discard).fromServer(r.ctx, strings.NewReader(filler+"\nnext\n"))
	if got.String() != filler+"\nnext\n" {
		t.Errorf("a long answer of %d bytes arrived as %d", len(filler), got.Len())
	}
}

func TestAServerThatAnswersNothingMeetsACap(t *testing.T) {
	r := newRig(t, 0)
	for id := range maxFlights {
		r.flights.depart(fmt.Sprint(id), nil)
	}
	r.refuses(callLine(-1, "read", ""), "unanswered")
	r.answer(`{"id":0,"result":{}}`)
	r.passes(callLine(-1, "read", ""))
}

// judged spells in one way all that gate must have seen of a call: its arguments, and any responses beside them.
func judged(t *testing.T, arguments, responses []byte) string {
	var all, given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &all) != nil {
		t.Fatalf("the arguments are %q", arguments)
	} else if all == nil {
		all = map[string]json.RawMessage{}
	}
	if responses != nil && (json.Unmarshal(responses, &given) != nil || given == nil || len(given) > 0) {
		all[keyResponses] = responses
	}
	text, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// FuzzMCPLine reads what the proxy passes on as a lenient server would: with
// keys in any case, the last of two winning, and a line ending at CR too.
func FuzzMCPLine(f *testing.F) {
	for line := range ambiguous {
		f.Add(line)
	}
	f.Add(wipe + "\n" + callLine(1, "read", toA+withState) + "\r\n" + needsMore)
	f.Add("{\"method\":\"note\",\"params\":\r" + wipe + "\r}")
	f.Add(`{"id":0,"method":"tools/call","params":{"name":"read","inputResponses":"a"}}`)
	f.Fuzz(func(t *testing.T, input string) {
		allowed := map[string]int{}
		p := &Proxy{Name: "s", Checker: checkFunc(func(call engine.Call) engine.Answer {
			if call.Kind != "mcp.s.read" {
				return engine.Answer{Verdict: gate.Never}
			}
			allowed[judged(t, call.Payload, nil)]++
			return engine.Answer{Verdict: gate.Auto}
		})}
		var told, served bytes.Buffer
		r := newRelay(*p, &told, &served)
		r.fromClient(t.Context(), strings.NewReader(input))
		for line := range bytes.Lines(told.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("the client got %q", line)
			}
		}
		for line := range strings.FieldsFuncSeq(served.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
			var m struct {
				Method string
				Params struct {
					Name                      string
					Arguments, InputResponses json.RawMessage
				}
			}
			if !json.Valid([]byte(line)) || strings.TrimSpace(line)[0] != '{' {
				t.Fatalf("the server got %q", line)
			}
			if _ = json.Unmarshal([]byte(line), &m); !strings.EqualFold(strings.TrimSpace(m.Method), methodCall) {
				continue
			}
			payload := judged(t, m.Params.Arguments, m.Params.InputResponses)
			if allowed[payload]--; m.Params.Name != "read" || allowed[payload] < 0 {
				t.Errorf("the server got a call that was not judged: %q", line)
			}
		}
		r.fromServer(t.Context(), strings.NewReader(input))
	})
}
