package mcp

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"gate/gate"
)

// maxLine leaves ample room for the message around the largest payload.
const maxLine = gate.MaxPayload + 1<<20

var errLongLine = errors.New("the message is larger than 33 MiB")

// lines reads one message a line.
type lines struct{ *bufio.Reader }

func newLines(r io.Reader) lines { return lines{bufio.NewReaderSize(r, 64<<10)} }

// next returns a line that ends in a newline. With errLongLine it returns only
// the start of one, and the caller must go on with rest.
func (l lines) next() (line []byte, err error) {
	for len(line) <= maxLine {
		piece, err := l.ReadSlice('\n')
		if line = append(line, piece...); err == io.EOF && len(line) > 0 {
			return append(line, '\n'), nil
		} else if err != bufio.ErrBufferFull {
			return line, err
		}
	}
	return line, errLongLine
}

// rest copies what is left of a long line.
func (l lines) rest(to io.Writer) error {
	for {
		piece, err := l.ReadSlice('\n')
		if _, err := to.Write(piece); err != nil {
			return err
		}
		if err != bufio.ErrBufferFull {
			return err
		}
	}
}

// outlet keeps the lines of many goroutines apart.
type outlet struct {
	sync.Mutex
	to io.Writer
}

func (o *outlet) send(line []byte) error {
	o.Lock()
	defer o.Unlock()
	_, err := o.to.Write(line)
	return err
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

const tailSize = 1 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data[max(len(data)-tailSize, 0):]...)
	t.kept = t.kept[max(len(t.kept)-tailSize, 0):]
	return len(data), nil
}
