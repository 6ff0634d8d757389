package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Store is the log and state in one home. Many processes, and many goroutines,
// may use a home at once.
type Store struct {
	Home     string
	Now      func() time.Time
	LockWait time.Duration
	// BeforeWrite, if set, is asked before each step that changes a file. Tests fail a step with it.
	BeforeWrite func() error

	turn chan struct{} // lines up this process's own writers, which flock would do by threads
}

// Open returns the store in a home. It touches no file.
func Open(home string) *Store {
	return &Store{Home: home, Now: time.Now, LockWait: 4 * time.Second, turn: make(chan struct{}, 1)}
}

// LogPath is where the log is.
func (s *Store) LogPath() string { return s.Home + "/log.jsonl" }

func (s *Store) statePath(key string) string { return s.Home + "/state/" + key }

// Tx is the store while its lock is held.
type Tx struct {
	*Store
	log, headFile *os.File
	head          head
	staged        []Change
}

// Update runs change with the lock held, and with the state up to date with the
// log. change must not prompt, wait or use the network.
func (s *Store) Update(change func(*Tx) error) error {
	if err := s.takeTurn(); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	log, err := openPrivate(s.LogPath(), os.O_APPEND)
	if err != nil {
		return err
	}
	if err := s.lock(log); err != nil {
		return err
	}
	defer release(log)
	headFile, err := openPrivate(s.statePath("head"), 0)
	if err != nil {
		return err
	}
	defer release(headFile)
	tx := &Tx{Store: s, log: log, headFile: headFile}
	if err := tx.recover(); err != nil {
		return err
	}
	return change(tx)
}

// release closes a file whose writes have been checked already, or that was only read.
func release(f *os.File) { _ = f.Close() }

// openPrivate opens a file for reading and writing, and makes it and its folders if need be.
func openPrivate(path string, flag int) (*os.File, error) {
	f, err := openFile(path, flag|os.O_RDWR|os.O_CREATE)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		return openFile(path, flag|os.O_RDWR|os.O_CREATE)
	}
	return f, err
}

// openFile is os.OpenFile without the attempt to poll the file, which costs a
// short process more than the rest of its I/O.
func openFile(path string, flag int) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, 0o600)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if err != syscall.EINTR {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

func (s *Store) busy() error {
	return fmt.Errorf("%s has been locked for %s by another gate", s.LogPath(), s.LockWait)
}

func (s *Store) takeTurn() error {
	select {
	case s.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-time.After(s.LockWait):
		return s.busy()
	}
}

// lock takes the flock on the log, or else closes it.
func (s *Store) lock(log *os.File) error {
	fd := int(log.Fd())
	if syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return nil
	}
	locked := make(chan error, 1)
	go func() {
		err := error(syscall.EINTR)
		for err == syscall.EINTR {
			err = syscall.Flock(fd, syscall.LOCK_EX)
		}
		locked <- os.NewSyscallError("flock", err)
	}()
	select {
	case err := <-locked:
		if err != nil {
			release(log)
		}
		return err
	case <-time.After(s.LockWait):
		go func() {
			<-locked //nolint:errcheck // the caller has gone, and the file is closed either way
			release(log)
		}()
		return s.busy()
	}
}

// step runs the steps that change files, in order, up to the first that fails.
func (s *Store) step(steps ...func() error) error {
	for _, do := range steps {
		if s.BeforeWrite != nil {
			if err := s.BeforeWrite(); err != nil {
				return err
			}
		}
		if err := do(); err != nil {
			return err
		}
	}
	return nil
}

// Commit appends a record with the changes staged since the last one. If it
// changes state it is on disk before the state is, so a crash can lose the use
// of an approval but never the fact that it was used.
func (tx *Tx) Commit(r Record) error {
	r.V, r.Seq, r.Time, r.Prev = Version, tx.head.seq+1, tx.Now().UTC(), tx.head.hash
	r.Changes, tx.staged = tx.staged, nil
	line, hash, err := r.seal()
	if err != nil {
		return err
	}
	if err := tx.step(func() error { _, err := tx.log.Write(line); return err }); err != nil {
		return err
	}
	tx.head = head{end: tx.head.end + int64(len(line)), seq: r.Seq, hash: hash}
	if len(r.Changes) > 0 {
		if err := tx.step(tx.log.Sync, func() error { return tx.apply(r.Changes, true) }); err != nil {
			return err
		}
	}
	return tx.saveHead()
}
