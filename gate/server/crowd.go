package server

import (
	"container/list"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
)

// What all clients together may take.
const (
	maxClients = 4096
	maxHeld    = 512 << 20 // bytes received, past each client's allowance
	allowance  = 2 * chunk // which a client always has, so that small calls never wait on large ones
	maxLarge   = 2         // calls past the allowance that are decided at once
)

var errBusy = errors.New("the server has too many large calls in hand; try again")

// crowd keeps any number of clients from using up the server.
type crowd struct {
	most  int
	held  atomic.Int64
	large chan struct{}

	mu      sync.Mutex
	clients list.List // of *wire, oldest first
}

func newCrowd() *crowd {
	c := &crowd{most: maxClients, large: make(chan struct{}, maxLarge)}
	// The engine needs descriptors too.
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		c.most = int(min(maxClients, files.Cur/3))
	}
	return c
}

// guest is one client's place in the crowd.
type guest struct {
	*wire
	crowd    *crowd
	place    *list.Element
	received int64
}

// join makes room, if need be, by dropping the client that has stayed longest.
// A call takes milliseconds, so that is one that only sits there.
func (c *crowd) join(w *wire) *guest {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients.Len() >= c.most {
		c.clients.Remove(c.clients.Front()).(*wire).close()
	}
	g := &guest{wire: w, crowd: c, place: c.clients.PushBack(w)}
	w.admit = g.hold
	return g
}

func (g *guest) excess() int64 { return max(g.received-allowance, 0) }

func (g *guest) hold(size int) error {
	before := g.excess()
	g.received += int64(size)
	if more := g.excess() - before; more > 0 && g.crowd.held.Add(more) > maxHeld {
		return errBusy
	}
	return nil
}

// leave gives back the guest's place and bytes. It may be called again.
func (g *guest) leave() {
	g.crowd.held.Add(-g.excess())
	g.received = 0
	g.crowd.mu.Lock()
	defer g.crowd.mu.Unlock()
	g.crowd.clients.Remove(g.place)
}
