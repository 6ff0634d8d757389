package server

import (
	"errors"
	"fmt"

	"gate/gate/shell"
)

// maxRemembered bounds the bytes that one call's questions and answers about files may come to.
const maxRemembered = 64 << 20

// abandoned is the panic that ends a decision when the caller's files cannot be
// seen. To go on with "unknown" would not do: a never row whose own directory
// could not be resolved would be missed.
type abandoned struct{ error }

// callerFiles is the client's file system, for one call.
type callerFiles struct {
	*wire
	answers map[question]message
	size    int
}

type question struct {
	path string
	list bool
}

func (f *callerFiles) ask(q question, m message) message {
	answer, known := f.answers[q]
	if known {
		return answer
	}
	err := f.send(m)
	if err == nil {
		answer, err = f.receive()
	}
	if f.size += len(q.path) + 256 + 64*len(answer.Entries); err == nil && f.size > maxRemembered {
		err = errors.New("there are too many")
	} else if err == nil && !q.list && answer.File == nil {
		err = errProtocol
	}
	if err != nil {
		panic(abandoned{fmt.Errorf("cannot see the caller's files: %w", err)})
	}
	if f.answers == nil {
		f.answers = map[question]message{}
	}
	f.answers[q] = answer
	return answer
}

func (f *callerFiles) Look(path string) shell.File {
	return *f.ask(question{path: path}, message{Look: &path}).File
}

func (f *callerFiles) List(dir string) ([]shell.Entry, error) {
	answer := f.ask(question{path: dir, list: true}, message{List: &dir})
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return answer.Entries, nil
}
