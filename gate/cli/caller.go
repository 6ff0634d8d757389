package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"gate/gate"
	"gate/gate/engine"
	"gate/table"
)

// caller holds the flags with which an agent says who is asking.
type caller struct {
	domain, agent, session string
	unattended             bool
}

func (a *app) callerFlags(flags *pflag.FlagSet) *caller {
	c := new(caller)
	a.policyFlag(flags)
	flags.StringVar(&c.domain, "domain", "", "act in the domain `NAME` ($GATE_DOMAIN)")
	flags.StringVar(&c.agent, "agent", "", "act as the agent `NAME` ($GATE_AGENT)")
	flags.StringVar(&c.session, "session", "", "act in the session `ID` ($GATE_SESSION)")
	flags.BoolVar(&c.unattended, "unattended", false, "no one is there: ask becomes hold, and nothing waits ($GATE_UNATTENDED)")
	return c
}

// call starts a call from the flags, their variables, and this process's place.
func (c *caller) call(via string) (engine.Call, error) {
	call := engine.Call{Place: engine.Here(), Via: via, Unattended: c.unattended}
	call.Domain, call.Agent, call.Session = flagOrEnv(c.domain, "GATE_DOMAIN"), flagOrEnv(c.agent, "GATE_AGENT"), flagOrEnv(c.session, "GATE_SESSION")
	// With no working directory, a relative path cannot be read, which is doubt.
	call.Dir, _ = os.Getwd()
	switch value := os.Getenv("GATE_UNATTENDED"); strings.ToLower(value) {
	case "1", "true", "yes", "on":
		call.Unattended = true
	case "", "0", "false", "no", "off":
	default:
		return call, badCallf("GATE_UNATTENDED is %s\n  hint: set it to 1 or 0", value)
	}
	return call, nil
}

// readAction fills in the kind and payload, from arguments or stdin.
func (a *app) readAction(call *engine.Call, args []string) (err error) {
	if len(args) > 0 {
		if call.Kind = args[0]; gate.CheckKind(call.Kind) != nil {
			return badCall{gate.CheckKind(call.Kind)}
		}
	}
	switch len(args) {
	case 2:
		call.Payload = gate.Bytes(args[1])
		// A script may hand this very text to a shell, which would run more than its field command.
		if gate.Normal(call.Kind) == gate.KindShell && strings.ContainsAny(args[1], "$`\n") && gate.IsJSON(call.Payload) {
			return badCallf("this argument reads both as JSON and as a command line\n  hint: give JSON on stdin")
		}
	case 1:
		call.Payload, err = a.readStdin(gate.MaxPayload, gate.ErrTooLarge)
	default:
		var envelope []byte
		// The room for the other keys is ample; the payload meets its own limit later.
		if envelope, err = a.readStdin(gate.MaxPayload+64<<10, gate.ErrTooLarge); err == nil {
			err = openEnvelope(&call.Action, envelope)
		}
	}
	return err
}

// readStdin reads all of stdin, unless it is a terminal or holds more than limit.
func (a *app) readStdin(limit int64, tooLarge error) ([]byte, error) {
	if isTerminal(a.stdin) {
		return nil, nil
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, limit+1))
	if int64(len(data)) > limit {
		err = tooLarge
	}
	if err != nil {
		return nil, badCall{fmt.Errorf("stdin: %w", err)}
	}
	return data, nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func openEnvelope(action *gate.Action, envelope []byte) error {
	if err := readEnvelope(action, table.Decode(envelope)); err != nil {
		return badCallf("%s\n  hint: give the kind as an argument, or on stdin as "+`{"kind":"email.send","payload":{…}}`, err.Error())
	}
	return nil
}

func readEnvelope(action *gate.Action, envelope []byte) error {
	// What is odd inside the payload is for the policy to doubt, not a bad call.
	dec := jsontext.NewDecoder(bytes.NewBuffer(envelope), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.New("no kind is given, and stdin is not a JSON object")
	}
	fields := map[string]*string{"kind": &action.Kind, "domain": &action.Domain, "agent": &action.Agent, "session": &action.Session, "payload": nil}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		field, known := fields[key]
		if delete(fields, key); !known {
			return fmt.Errorf("the envelope has an unknown or repeated key %q", key)
		}
		if err := setField(action, key, field, value); err != nil {
			return err
		}
	}
	if len(bytes.TrimSpace(envelope[dec.InputOffset():])) > 1 {
		return errors.New("there is text after the envelope")
	}
	return gate.CheckKind(action.Kind)
}

func setField(action *gate.Action, key string, field *string, value jsontext.Value) (err error) {
	text, kind := []byte(value), value.Kind()
	if kind == '"' {
		text, err = jsontext.AppendUnquote(nil, value)
	}
	switch {
	case kind == 'n' || len(text) == 0:
	case field == nil:
		action.Payload = bytes.Clone(text)
	case kind != '"':
		return fmt.Errorf("the envelope's %s is not a string", key)
	case *field == "":
		*field = string(text)
	case *field != string(text) && (key == "session" || gate.Normal(*field) != gate.Normal(string(text))):
		return fmt.Errorf("the envelope's %s %q contradicts %q from the flag or variable", key, text, *field)
	}
	return err
}
