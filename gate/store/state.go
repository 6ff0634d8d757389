package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// Get reads the value under a key, or nil if there is none. A value is always
// whole, but only in a Tx is it sure to be current.
func Get[T any](s *Store, key string) (*T, error) {
	data, err := ReadFile(s.statePath(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, fmt.Errorf("%s is damaged; remove %s and gate will rebuild it from the log", s.statePath(key), s.statePath(""))
	}
	return value, nil
}

// ReadFile is os.ReadFile without its attempt to poll the file.
func ReadFile(path string) ([]byte, error) {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer release(f)
	var data bytes.Buffer
	_, err = data.ReadFrom(f)
	return data.Bytes(), err
}

// Put stages a value for the next Commit.
func Put[T any](tx *Tx, key string, value T) error {
	data, err := json.Marshal(value, lenient, json.Deterministic(true))
	tx.staged = append(tx.staged, Change{key, data})
	return err
}

// Remove stages the removal of a key for the next Commit.
func (tx *Tx) Remove(key string) { tx.staged = append(tx.staged, Change{Key: key}) }

// Keys lists the keys in a folder of the state.
func (s *Store) Keys(folder string) (keys []string, err error) {
	entries, err := os.ReadDir(s.statePath(folder))
	for _, entry := range entries {
		keys = append(keys, folder+"/"+entry.Name())
	}
	return keys, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// apply makes changes to the state, durably if asked.
func (tx *Tx) apply(changes []Change, durable bool) error {
	folders := map[string]bool{}
	for _, change := range changes {
		if !filepath.IsLocal(change.Key) {
			return fmt.Errorf("the log names a file outside the state: %q", change.Key)
		}
		path := tx.statePath(change.Key)
		folders[filepath.Dir(path)] = durable
		err := tx.step(func() error {
			if change.Value == nil {
				return unlessMissing(os.Remove(path))
			}
			return tx.replace(path, change.Value, durable)
		})
		if err != nil {
			return err
		}
	}
	for folder, sync := range folders {
		if sync {
			if err := tx.step(func() error { return unlessMissing(syncPath(folder)) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace gives a file new contents, all at once.
func (tx *Tx) replace(path string, data []byte, durable bool) error {
	scratch := tx.statePath("scratch")
	f, err := openPrivate(scratch, os.O_TRUNC)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.Rename(scratch, path)
}

func syncPath(path string) error {
	f, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer release(f)
	return f.Sync()
}

// VersionPath is where the policy with a digest is kept.
func (s *Store) VersionPath(digest string) string { return s.Home + "/policies/" + digest + ".md" }

// KeepVersion keeps a copy of a policy, so that the log's digests can be read back.
func (tx *Tx) KeepVersion(digest string, text []byte) error {
	if _, err := os.Stat(tx.VersionPath(digest)); err == nil {
		return nil
	}
	return tx.step(func() error { return tx.replace(tx.VersionPath(digest), text, true) })
}
