package chat

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"

	"gate/gate/store"
)

// channelFile is where a channel keeps something. It is outside state/, as the log cannot rebuild it.
func channelFile(home, channel, what string) string {
	return filepath.Join(home, "chat", channel+"."+what)
}

func load[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(data, &value) != nil {
		// The decoder's own error may quote the file.
		return *new(T), errors.New(path + " is damaged")
	}
	return value, err
}

// save replaces a private file all at once, and has it on disk before it returns.
func save[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.WriteFile(path, append(data, '\n'))
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

var errTaken = errors.New("a gate serve on this home is using the channel")

// claim makes this process the only one that works a channel, as several servers may share a home.
func claim(home, channel string) (release func(), err error) {
	path := channelFile(home, channel, "lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	release = func() { _ = f.Close() }
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return release, nil
	}
	if release(); err == syscall.EWOULDBLOCK {
		return nil, errTaken
	}
	return nil, os.NewSyscallError("flock", err)
}
