package engine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"gate/gate/shell"
)

var executable = sync.OnceValues(os.Executable)

// Here describes this machine for one call. Its Files remembers what it has
// seen, so each call needs its own.
func Here() Place {
	place := Place{Home: os.Getenv("HOME"), Files: &disk{seen: map[string]entry{}}}
	if binary, err := executable(); err == nil {
		place.Protected = []string{binary}
	}
	for _, moved := range [...]struct{ variable, file string }{
		{"CLAUDE_CONFIG_DIR", "settings.json"},
		{"CODEX_HOME", "hooks.json"},
		{"CODEX_HOME", "config.toml"},
		{"GEMINI_CLI_HOME", ".gemini/settings.json"},
		{"GEMINI_CLI_HOME", ".gemini/extensions/gate"},
		{"GEMINI_CLI_SYSTEM_SETTINGS_PATH", ""},
		{"HERMES_HOME", "config.yaml"},
		{"HERMES_HOME", ".env"},
		{"HERMES_HOME", "shell-hooks-allowlist.json"},
	} {
		if dir := os.Getenv(moved.variable); filepath.IsAbs(dir) {
			place.Protected = append(place.Protected, filepath.Join(dir, moved.file))
		}
	}
	return place
}

// disk is this machine's file system.
type disk struct{ seen map[string]entry }

type entry struct {
	path        string // in the case that the file system gives it
	link        string
	exists, dir bool
}

const (
	maxLinks   = 40     // as in Linux
	maxPath    = 16384  // longer than any system opens
	maxEntries = 50_000 // in one directory
)

func (d *disk) Look(path string) shell.File {
	at, links := entry{exists: true, dir: true}, 0
	for rest := path; rest != ""; {
		var name string
		if name, rest, _ = strings.Cut(rest, "/"); name == "" || name == "." {
			continue
		}
		if name == ".." {
			at = d.entry(at.path[:max(strings.LastIndexByte(at.path, '/'), 0)])
			continue
		}
		next := entry{path: at.path + "/" + name}
		if at.dir {
			next = d.entry(next.path)
		}
		// What /proc/self leads to depends on who looks.
		if links > maxLinks || len(next.path) > maxPath || next.link != "" && strings.HasPrefix(next.path, "/proc/") && rest != "" && !harmlessProc(rest) {
			return shell.File{}
		}
		switch {
		case next.link == "" || strings.HasPrefix(next.path, "/dev/std") || next.path == "/dev/fd":
			at = next
		case next.link[0] == '/':
			at = entry{exists: true, dir: true}
			fallthrough
		default:
			rest, links = next.link+"/"+rest, links+1
		}
	}
	if at.path == "" {
		at.path = "/"
	}
	return shell.File{Real: at.path, Exists: at.exists, Dir: at.dir}
}

// harmlessProc reports whether a name below /proc/self leads to no other file.
func harmlessProc(rest string) bool {
	return !strings.Contains(strings.Trim(rest, "/"), "/") && !strings.HasPrefix(rest, "cwd") && !strings.HasPrefix(rest, "root")
}

func (d *disk) entry(path string) entry {
	e, known := d.seen[path]
	if known {
		return e
	}
	e.path = path
	var info syscall.Stat_t
	if syscall.Lstat(path+"/"[:max(1-len(path), 0)], &info) == nil {
		e.exists, e.dir = true, info.Mode&syscall.S_IFMT == syscall.S_IFDIR
		if info.Mode&syscall.S_IFMT == syscall.S_IFLNK {
			e.link, _ = os.Readlink(path)
		}
		if runtime.GOOS == "darwin" && path != "" {
			e.path = d.trueCase(path)
		}
	}
	d.seen[path] = e
	return e
}

// trueCase spells the last name of a path as its directory does. Where case is
// ignored, ~/.SSH would otherwise slip past a rule on ~/.ssh.
func (d *disk) trueCase(path string) string {
	dir, name := filepath.Split(path)
	entries, _ := d.List(dir)
	for _, e := range entries {
		if e.Name == name {
			return dir + name
		} else if strings.EqualFold(e.Name, name) {
			path = dir + e.Name
		}
	}
	return path
}

var errHugeDir = errors.New("the directory is too large to judge")

func (d *disk) List(dir string) ([]shell.Entry, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, nil // what the caller cannot list, its shell cannot either
	}
	defer func() { _ = f.Close() }()
	found, err := f.ReadDir(maxEntries + 1)
	if len(found) > maxEntries {
		return nil, errHugeDir
	} else if err != nil && err != io.EOF {
		return nil, err
	}
	entries := make([]shell.Entry, len(found))
	for i, e := range found {
		entries[i] = shell.Entry{Name: e.Name(), Dir: e.IsDir(), Link: e.Type()&fs.ModeSymlink != 0}
	}
	return entries, nil
}
