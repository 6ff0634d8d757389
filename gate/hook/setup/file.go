package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gate/gate/engine"
	"gate/gate/store"
)

const (
	bom         = "\uFEFF"
	maxSettings = 32 << 20
)

// file is a runtime's file as it was read, and what is to become of it.
type file struct {
	path      string
	info      fs.FileInfo // nil if it is not there
	raw       []byte
	text      []byte // with no BOM, and LF for CRLF; nil to have no file
	bom, crlf bool
}

func readFile(path string) (*file, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &file{path: path}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxSettings:
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxSettings>>20)
	}
	f := &file{path: path, info: info}
	if f.raw, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	f.text, f.bom = bytes.CutPrefix(f.raw, []byte(bom))
	if n := bytes.Count(f.text, []byte("\r\n")); n > 0 && n == bytes.Count(f.text, []byte("\n")) {
		f.text, f.crlf = bytes.ReplaceAll(f.text, []byte("\r\n"), []byte("\n")), true
	}
	return f, nil
}

func (f *file) encoded() []byte {
	data := f.text
	if f.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if f.bom {
		data = append([]byte(bom), data...)
	}
	return data
}

func (f *file) changed() bool {
	if f.text == nil {
		return f.info != nil
	}
	return !bytes.Equal(f.encoded(), f.raw)
}

// save writes through any link, and keeps the file's mode and owner.
func (f *file) save() error {
	if now, err := readFile(f.path); err != nil || !bytes.Equal(now.raw, f.raw) {
		return errors.Join(err, fmt.Errorf("%s has changed meanwhile, and is left as it is", f.path))
	}
	if f.text == nil {
		return os.Remove(f.path)
	}
	real := engine.Here().Files.Look(f.path).Real
	if err := os.MkdirAll(filepath.Dir(real), 0o700); err != nil {
		return err
	}
	return store.WriteFile(real, f.encoded())
}
