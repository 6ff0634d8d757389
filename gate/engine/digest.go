package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
)

// digest names the exact action that an approval is for.
func digest(a gate.Action) string {
	sum := sha256.New()
	put := func(label byte, data []byte) {
		sum.Write(binary.BigEndian.AppendUint64([]byte{label}, uint64(len(data))))
		sum.Write(data)
	}
	put('d', []byte(gate.Normal(a.Domain)))
	put('a', []byte(gate.Normal(a.Agent)))
	for _, step := range append([]gate.Step{{Kind: a.Kind, Payload: a.Payload}}, a.Also...) {
		put('k', []byte(gate.Normal(step.Kind)))
		put('p', essence(step, len(a.Command) > 0))
	}
	for _, word := range a.Command {
		put('c', []byte(word))
	}
	if boundToDir(a) {
		put('w', []byte(a.Dir))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// boundToDir reports whether what an action does depends on where it runs.
func boundToDir(a gate.Action) bool {
	kind := gate.Normal(a.Kind)
	return kind == gate.KindShell || strings.HasPrefix(kind, "file.") || len(a.Command) > 0
}

// essence is a payload in canonical form, without a model's description of its own command.
// One that is piped to a program counts whole.
func essence(step gate.Step, piped bool) []byte {
	if gate.Normal(step.Kind) == gate.KindShell && !piped {
		return without(step.Payload, "description")
	}
	return gate.Canonical(step.Payload)
}

// without returns a payload in canonical form, less one field at its top.
func without(payload []byte, key string) []byte {
	if payload = gate.Canonical(payload); !bytes.Contains(payload, []byte(`"`+key+`":`)) {
		return payload
	}
	var fields map[string]jsontext.Value
	if json.Unmarshal(payload, &fields) != nil {
		return payload
	}
	delete(fields, key)
	if bare, err := json.Marshal(fields); err == nil {
		return gate.Canonical(bare)
	}
	return payload
}

const (
	maxString = 4 << 10   // a longer string is logged by digest
	maxLogged = 256 << 10 // and so is a payload that is still longer than this
)

// abridge returns an action as the log keeps it outside a request, and whether anything was left out.
func abridge(a gate.Action) (short gate.Action, cut bool) {
	shorten := func(payload gate.Bytes) gate.Bytes {
		if len(payload) <= maxString {
			return payload
		}
		out, changed, err := abridgeJSON(payload)
		if err != nil || len(out) > maxLogged {
			out, changed = []byte(byDigest(payload)), true
		}
		cut = cut || changed
		return out
	}
	short, short.Also = a, nil
	short.Payload = shorten(a.Payload)
	for _, step := range a.Also {
		short.Also = append(short.Also, gate.Step{Kind: step.Kind, Payload: shorten(step.Payload)})
	}
	return short, cut
}

func byDigest(data []byte) string { return "sha256:" + gate.Digest(data) }

func abridgeJSON(payload []byte) (short []byte, changed bool, err error) {
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewBuffer(payload)), jsontext.NewEncoder(&out)
	for started := false; !started || dec.StackDepth() > 0 && enc.OutputOffset() <= maxLogged; started = true {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, false, err
		}
		if token.Kind() == '"' {
			if text := token.String(); len(text) > maxString {
				token, changed = jsontext.String(byDigest([]byte(text))), true
			}
		}
		if err := enc.WriteToken(token); err != nil {
			return nil, false, err
		}
	}
	if len(bytes.TrimSpace(payload[dec.InputOffset():])) > 0 {
		return []byte(byDigest(payload)), true, nil
	}
	return bytes.TrimSpace(out.Bytes()), changed, nil
}
