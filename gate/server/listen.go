package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"gate/gate"
)

// addressOf names the socket at an absolute path. One that is too long for the
// kernel may still fit when it is given from the working directory.
func addressOf(path string) (*net.UnixAddr, error) {
	most := len(syscall.RawSockaddrUnix{}.Path) - 1
	if len(path) > most {
		dir, _ := os.Getwd()
		if rest, below := strings.CutPrefix(path, dir+"/"); below {
			path = "./" + rest
		}
	}
	if len(path) > most {
		return nil, fmt.Errorf("a socket's path may have at most %d bytes, and this has %d", most, len(path))
	}
	return &net.UnixAddr{Net: "unix", Name: path}, nil
}

// Listen makes the socket at an absolute path, for its own user and one group:
// a name, a number, or "" for the user's own. Closing the listener removes it.
func Listen(path, group string) (*net.UnixListener, error) {
	gid, err := groupID(group)
	if err != nil {
		return nil, err
	}
	address, err := addressOf(path)
	if err != nil {
		return nil, err
	} else if err := clearStale(address); err != nil {
		return nil, err
	}
	// No one else may connect before the group is the right one.
	mask := syscall.Umask(0o077)
	listener, err := net.ListenUnix("unix", address)
	syscall.Umask(mask)
	if err != nil {
		return nil, fmt.Errorf("%w\n  hint: %s must be a directory that this user may write", err, filepath.Dir(path))
	}
	if err = os.Lchown(path, -1, gid); err != nil {
		err = fmt.Errorf("%w\n  hint: the server's user must be in the group too", err)
	} else {
		err = os.Chmod(path, 0o660)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// clearStale removes a socket that a dead server left, and nothing else.
func clearStale(address *net.UnixAddr) error {
	info, err := os.Lstat(address.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	} else if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket, so it is left as it is", address.Name)
	}
	conn, err := net.DialUnix("unix", nil, address)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(address.Name)
	} else if err == nil {
		err = conn.Close()
	}
	return errors.Join(fmt.Errorf("another server is already listening on %s", address.Name), err)
}

// groupID reads the group file itself, since os/user would need cgo.
func groupID(group string) (int, error) {
	if group == "" {
		return -1, nil
	} else if id, err := strconv.ParseUint(group, 10, 31); err == nil {
		return int(id), nil
	}
	groups, _ := os.ReadFile("/etc/group") // without it, no name is known
	for line := range strings.Lines(string(groups)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[0] == group {
			return strconv.Atoi(fields[2])
		}
	}
	return 0, fmt.Errorf("there is no group %q in /etc/group\n  hint: give its number, which id prints for a member", gate.Brief(group, 60))
}
