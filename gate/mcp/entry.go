package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gate/gate"
	"gate/table"
)

// maxSettings is ample for ~/.claude.json, which holds a history too.
const maxSettings = 64 << 20

// readSettings returns a file's text, and the mode of that very file.
func readSettings(path string) ([]byte, fs.FileMode, error) {
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, errors.Unwrap(err) // the caller names the file
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, 0, err
	}
	text, err := io.ReadAll(io.LimitReader(f, maxSettings+1))
	if len(text) > maxSettings {
		err = fmt.Errorf("the file is larger than %d MiB", maxSettings>>20)
	}
	return table.Decode(text), info.Mode(), err
}

// entry is one server in a settings file. Every runtime spells these keys alike.
type entry struct {
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	Cwd      string            `json:"cwd"`
	Domain   string            `json:"domain"`
	Enabled  *bool             `json:"enabled"`
	Disabled bool              `json:"disabled"`
	Others   object            `json:",embed" toml:"-" yaml:"-"`
}

// scalar is a string, for which people also write a bare number or boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '{' || data[0] == '[' {
		return errors.New("it should be a string")
	} else if data[0] != '"' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// servers returns the entries that are switched on, in order of name, with each value put through expand.
func servers(entries map[string]entry, expand func(string) string) (on []Server) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if e.Disabled || e.Enabled != nil && !*e.Enabled {
			continue
		}
		s := Server{Name: name, Command: expand(e.Command), Dir: expand(e.Cwd), Domain: e.Domain, Env: map[string]string{}}
		for _, arg := range e.Args {
			s.Args = append(s.Args, expand(string(arg)))
		}
		for key, value := range e.Env {
			s.Env[key] = expand(string(value))
		}
		on = append(on, s)
	}
	return on
}

// plainError says where JSON is wrong without quoting it, as it may hold credentials.
func plainError(text []byte, err error) error {
	line := func(offset int64) int { return 1 + strings.Count(string(text[:min(int(offset), len(text))]), "\n") }
	if wrong, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("line %d repeats a key", line(wrong.ByteOffset))
	} else if ok {
		return fmt.Errorf("line %d is not valid JSON", line(wrong.ByteOffset))
	} else if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("line %d: %s has the wrong type of value", line(wrong.ByteOffset), gate.Brief(cmp.Or(string(wrong.JSONPointer), "the file"), 100))
	}
	return err
}
