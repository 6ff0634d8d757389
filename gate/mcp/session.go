package mcp

import (
	"os"

	"gate/gate"
)

// ancestor is what the system tells of a process above this one.
type ancestor struct {
	parent  int
	birth   string // tells it from any other process that has had its id
	wrapper bool   // it only started gate for the client, as sh -c and npx do
}

// maxWrappers is more than any real chain of launchers.
const maxWrappers = 16

// Session names the client that started this process, so that all the proxies
// under it share one session. It is empty if the system will not say.
func Session() string {
	client, err := look(os.Getppid())
	if err != nil {
		return ""
	}
	for i := 0; client.wrapper && i < maxWrappers; i++ {
		above, err := look(client.parent)
		if err != nil {
			break
		}
		client = above
	}
	return "mcp-" + gate.Digest([]byte(client.birth))[:16]
}
