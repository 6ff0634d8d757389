package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// head is how far the state has followed the log. While the log ends there, a
// writer need not read it at all.
type head struct {
	end, seq int64
	hash     string // of the last record; empty before the first
}

const headSize = 8 + 8 + hashSize

func readHead(f io.ReaderAt) (h head, ok bool) {
	var raw [headSize]byte
	if n, _ := f.ReadAt(raw[:], 0); n < headSize {
		return h, false
	}
	h.end, h.seq = int64(binary.BigEndian.Uint64(raw[:])), int64(binary.BigEndian.Uint64(raw[8:]))
	h.hash = strings.TrimRight(string(raw[16:]), "\x00")
	return h, h.end > 0 && h.seq > 0 && len(h.hash) == hashSize
}

func (tx *Tx) saveHead() error {
	var raw [headSize]byte
	binary.BigEndian.PutUint64(raw[:], uint64(tx.head.end))
	binary.BigEndian.PutUint64(raw[8:], uint64(tx.head.seq))
	copy(raw[16:], tx.head.hash)
	return tx.step(func() error { _, err := tx.headFile.WriteAt(raw[:], 0); return err })
}

// recover brings the log and the state back into step, whatever cut the last writer short.
func (tx *Tx) recover() error {
	info, err := tx.log.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", tx.LogPath())
	}
	known, ok := readHead(tx.headFile)
	switch {
	case !ok:
		known = head{}
		err = tx.rebuild(info.Size())
	case info.Size() == known.end:
		tx.head = known
		return nil
	case info.Size() > known.end:
		tx.head = known
		err = tx.replay(info.Size(), func(changes []Change) error { return tx.apply(changes, true) })
	default:
		// The log has lost its end. The state knows more, and is kept: it may hold a spent approval.
		err = tx.replay(info.Size(), nil)
	}
	if err != nil {
		return err
	}
	return tx.mend(info.Size(), known)
}

// rebuild makes the state again from the whole log.
func (tx *Tx) rebuild(size int64) error {
	keys, err := tx.Keys(".")
	for _, key := range keys {
		if key != "./head" {
			err = errors.Join(err, os.RemoveAll(tx.statePath(key)))
		}
	}
	if err != nil || size == 0 {
		return err
	}
	if err := tx.replay(size, func(changes []Change) error { return tx.apply(changes, false) }); err != nil {
		return err
	}
	// Each file is synced once, at the end, as a long log changes it many times.
	return filepath.WalkDir(tx.statePath(""), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, syncPath(path))
	})
}

// replay moves the head over the whole records after it, and hands their changes to apply.
func (tx *Tx) replay(size int64, apply func([]Change) error) error {
	if err := tx.step(tx.log.Sync); err != nil {
		return err
	}
	return scan(tx.log, tx.head.end, size, func(line []byte, whole bool) error {
		hash, err := follows(line, tx.head.hash)
		if err != nil && whole {
			return fmt.Errorf("line %d of %s cannot be trusted: %w; see gate log --verify, and move the file aside to start a new log",
				tx.head.seq+1, tx.LogPath(), err)
		} else if err != nil {
			return nil // torn, for mend to cut off
		}
		if !whole {
			if err := tx.step(func() error { _, err := tx.log.WriteString("\n"); return err }); err != nil {
				return err
			}
		}
		tx.head = head{end: tx.head.end + int64(len(line)) + 1, seq: tx.head.seq + 1, hash: hash}
		if apply == nil || !bytes.Contains(line, []byte(`"changes":[`)) {
			return nil
		}
		r, err := Decode(line)
		if err != nil {
			return err
		}
		return apply(r.Changes)
	})
}

// mend cuts off a torn line, and logs what the log has lost.
func (tx *Tx) mend(size int64, known head) error {
	torn, lost := size-tx.head.end, known.seq-tx.head.seq
	if torn <= 0 && lost <= 0 {
		return tx.saveHead()
	}
	var causes []string
	if torn > 0 {
		if err := tx.step(func() error { return tx.log.Truncate(tx.head.end) }); err != nil {
			return err
		}
		lost--
		causes = append(causes, fmt.Sprintf("a torn line of %d bytes was cut off", torn))
	}
	r := Record{Event: Mend, Lost: max(lost, 0)}
	if lost > 0 {
		r.Notice = fmt.Sprintf("%d records had gone from the end of the log", lost)
		causes = append(causes, r.Notice)
	}
	r.Reason = strings.Join(causes, "; ")
	return tx.Commit(r)
}
