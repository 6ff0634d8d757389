package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Draft is a file's new contents, on disk beside it but not yet in its place.
type Draft struct{ scratch, path string }

// NewDraft writes data beside path. It has the owner and mode of what is there,
// less any right of others to write, and is otherwise private.
func NewDraft(path string, data []byte) (*Draft, error) {
	f, err := os.CreateTemp(filepath.Dir(path), ".gate-*")
	if err != nil {
		return nil, err
	}
	d := &Draft{f.Name(), path}
	_, err = f.Write(data)
	if info, missing := os.Stat(path); missing == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = f.Chown(int(stat.Uid), int(stat.Gid)) // only root can, and only root needs to
		}
		err = errors.Join(err, f.Chmod(info.Mode().Perm()&^0o002))
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

// Commit puts the draft in place, all at once and durably.
func (d *Draft) Commit() error {
	if err := os.Rename(d.scratch, d.path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(d.path))
}

// Discard removes a draft that has not been committed.
func (d *Draft) Discard() { _ = os.Remove(d.scratch) }

// WriteFile replaces a file by way of a draft.
func WriteFile(path string, data []byte) error {
	d, err := NewDraft(path, data)
	if err != nil {
		return err
	}
	defer d.Discard()
	return d.Commit()
}
