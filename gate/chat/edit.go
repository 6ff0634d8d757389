package chat

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/table"
)

// edited returns a payload as the owner's text changes it. The result is
// approved at once, so whatever could be read in two ways is refused.
func edited(payload []byte, change string) ([]byte, error) {
	switch change = strings.TrimSpace(change); {
	case change == "":
		return nil, errors.New("say what to change, as in edit ID subject: Hello, or give the whole new payload")
	case !gate.IsJSON(payload):
		return []byte(change), nil
	case change[0] == '{' || change[0] == '[':
		if value, ok := asJSON(change); ok {
			return value, nil
		}
		return nil, errors.New("the new payload is not valid JSON")
	}
	payload = table.Decode(payload)
	name, typed := assignment(change)
	found := fieldsNamed(payload, 0, name)
	if len(found) != 1 {
		return nil, fmt.Errorf("name one field, as in edit ID field: value, or give the whole payload as JSON. %s", fieldList(payload))
	}
	for _, line := range strings.Split(typed, "\n")[1:] {
		if other, _ := assignment(line); fieldsNamed(payload, 0, other) != nil {
			return nil, fmt.Errorf("is %s a second field, or part of %s? Give the whole payload as JSON", gate.Visible(other), gate.Visible(name))
		}
	}
	f := found[0]
	value, err := valueLike(payload[f.start:f.end], strings.TrimSpace(typed))
	return slices.Concat(payload[:f.start], value, payload[f.end:]), err
}

// assignment splits "name: value" or "name = value". Other text has no name.
func assignment(text string) (name, value string) {
	at := strings.IndexAny(text, ":=")
	if at < 0 {
		return "", ""
	}
	return strings.TrimFunc(text[:at], unicode.IsSpace), text[at+1:]
}

// asJSON reads text as it stands or else without the curly quotes that a phone types.
func asJSON(text string) (jsontext.Value, bool) {
	value := jsontext.Value(text)
	if !value.IsValid() {
		value = jsontext.Value(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(text))
	}
	return value, value.IsValid()
}

// valueLike makes what was typed into a value of the type that the field has.
func valueLike(old jsontext.Value, typed string) ([]byte, error) {
	value, valid := asJSON(typed)
	isBool := func(v jsontext.Value) bool { return v.Kind() == 't' || v.Kind() == 'f' }
	switch {
	case valid && (value.Kind() == old.Kind() || old.Kind() == 'n' || isBool(old) && isBool(value)):
		return value, nil
	case old.Kind() == '"' || old.Kind() == 'n':
		return json.Marshal(typed)
	case old.Kind() == '[' && !strings.HasPrefix(typed, "[") && json.Unmarshal(old, new([]string)) == nil:
		var items []string
		for item := range strings.SplitSeq(typed, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return json.Marshal(items)
	}
	return nil, fmt.Errorf("the new value must be JSON of the same type as %s", gate.Brief(string(old), 60))
}

// field is a member of an object, with where its value lies.
type field struct {
	name       string
	start, end int
}

// fieldsOf lists the members of the object at an offset in valid JSON. Any other value has none.
func fieldsOf(payload []byte, at int) (fields []field) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(payload[at:]))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for dec.PeekKind() == '"' {
		token, _ := dec.ReadToken()
		name := token.String()
		value, _ := dec.ReadValue()
		end := at + int(dec.InputOffset())
		fields = append(fields, field{name, end - len(value), end})
	}
	return fields
}

// fieldsNamed finds what a dotted path could mean, without case.
func fieldsNamed(payload []byte, at int, path string) (found []field) {
	if path == "" {
		return nil
	}
	for _, f := range fieldsOf(payload, at) {
		if strings.EqualFold(f.name, path) {
			found = append(found, f)
		} else if n := len(f.name); len(path) > n && path[n] == '.' && strings.EqualFold(f.name, path[:n]) {
			found = append(found, fieldsNamed(payload, f.start, path[n+1:])...)
		}
	}
	return found
}

func fieldList(payload []byte) string {
	var names []string
	for _, f := range fieldsOf(payload, 0) {
		names = append(names, f.name)
	}
	if names == nil {
		return "This payload has no fields."
	}
	return "The fields are: " + gate.Brief(strings.Join(names, ", "), 300)
}
