package mcp

import (
	"strings"
	"sync"
)

// maxFlights bounds what is remembered about a server that does not answer.
const maxFlights = 1 << 16

// flights are the requests that the server has yet to answer. Every request is
// one, so that no other's answer can be passed off as a tool call's.
type flights struct {
	mu   sync.Mutex
	byID map[string]flight
}

type flight struct {
	count int      // a client may use one id twice
	call  *release // nil unless the answer can only be to this tool call
}

// loosely makes 1 and "1" one id, as they are to some servers.
func loosely(id string) string { return strings.Trim(id, `"`) }

func (fs *flights) depart(id string, call *release) {
	fs.change(id, func(f *flight) {
		if f.count, f.call = f.count+1, call; f.count > 1 {
			f.call = nil
		}
	})
}

// arrive returns the tool call that an answer is to, if it is to one.
func (fs *flights) arrive(id string) (call *release) {
	fs.change(id, func(f *flight) { f.count, call = f.count-1, f.call })
	return call
}

// abandon lets go of a cancelled call. Its id stays in use, as an answer may still come.
func (fs *flights) abandon(id string) { fs.change(id, func(f *flight) { f.call = nil }) }

func (fs *flights) change(id string, edit func(*flight)) {
	if id == "" {
		return
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.byID == nil {
		fs.byID = map[string]flight{}
	}
	f := fs.byID[loosely(id)]
	if edit(&f); f.count > 0 {
		fs.byID[loosely(id)] = f
	} else {
		delete(fs.byID, loosely(id))
	}
}

func (fs *flights) full() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return len(fs.byID) >= maxFlights
}

// busy reports whether a tool call is still running.
func (fs *flights) busy() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.byID {
		if f.call != nil {
			return true
		}
	}
	return false
}
