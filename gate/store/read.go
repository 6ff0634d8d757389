package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// scan visits the lines between two offsets, each without its newline. Only
// the last can be less than whole. A line is good until the visit returns.
func scan(f io.ReaderAt, from, to int64, visit func(line []byte, whole bool) error) error {
	r := bufio.NewReaderSize(io.NewSectionReader(f, from, to-from), int(min(to-from+1, 256<<10)))
	for {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			// A long line is measured and then read again, so that it is held only once.
			size := len(line)
			for errors.Is(err, bufio.ErrBufferFull) {
				line, err = r.ReadSlice('\n')
				size += len(line)
			}
			line = make([]byte, size)
			if _, err := f.ReadAt(line, from); err != nil {
				return err
			}
		}
		if from += int64(len(line)); err != nil && err != io.EOF {
			return err
		} else if len(line) == 0 {
			return nil
		}
		if err := visit(bytes.CutSuffix(line, []byte("\n"))); err != nil {
			return err
		}
	}
}

// Progress is told how many of the log's bytes have been read.
type Progress func(done, total int64)

// read scans the log from an offset to where it ends now, without the lock.
func (s *Store) read(from int64, progress Progress, visit func(line []byte, whole bool) error) (end int64, err error) {
	f, err := openFile(s.LogPath(), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return from, err
	}
	defer release(f)
	info, err := f.Stat()
	if err != nil {
		return from, err
	}
	if end = from; from > info.Size() {
		end = 0 // it is another log by now
	}
	err = scan(f, end, info.Size(), func(line []byte, whole bool) error {
		err := visit(line, whole)
		if whole && err == nil {
			end += int64(len(line)) + 1
		}
		if progress != nil {
			progress(end, info.Size())
		}
		return err
	})
	return end, err
}

// Lines visits the log's whole lines from an offset on, and returns the offset
// after the last that it visited without an error.
func (s *Store) Lines(from int64, progress Progress, visit func(line []byte) error) (int64, error) {
	return s.read(from, progress, func(line []byte, whole bool) error {
		if !whole {
			return nil
		}
		return visit(line)
	})
}

// Tail returns the offset of the first line that starts within the log's last size bytes.
func (s *Store) Tail(size int64) (int64, error) {
	info, err := os.Stat(s.LogPath())
	if err != nil || info.Size() <= size {
		return 0, nil // reading from the start reports what is wrong
	}
	from := info.Size() - size - 1
	_, err = s.read(from, nil, func(line []byte, _ bool) error {
		from = min(from+int64(len(line))+1, info.Size())
		return io.EOF
	})
	if err == io.EOF {
		err = nil
	}
	return from, err
}

// Report is what Verify found in a log that holds together.
type Report struct {
	Records int64
	Last    string // the last record's hash; kept elsewhere, it shows a later rewrite
	Torn    bool   // the last line was cut short, as by a crash
	Mended  int    // torn lines that were cut off earlier
}

// Verify checks the whole chain. An error means that the log was changed, or cannot be read.
func (s *Store) Verify(progress Progress) (report Report, err error) {
	// The head is read first, as it is written last.
	var known head
	if raw, err := ReadFile(s.statePath("head")); err == nil {
		known, _ = readHead(bytes.NewReader(raw))
	}
	var gap error
	_, err = s.read(0, progress, func(line []byte, whole bool) error {
		hash, err := follows(line, report.Last)
		if err != nil && !whole {
			report.Torn = true
			return nil
		} else if err == nil && report.Records+1 == known.seq && hash != known.hash {
			err = errors.New("it is not the record that gate wrote there")
		}
		if err != nil {
			return fmt.Errorf("the log has been tampered with at line %d: %w", report.Records+1, err)
		}
		report.Records, report.Last = report.Records+1, hash
		if !bytes.Contains(line[:min(len(line), 100)], []byte(`"event":"`+Mend+`"`)) {
			return nil
		}
		r, err := Decode(line)
		if report.Mended++; r.Lost > 0 {
			gap = cutShort(r.Lost, report.Records-1)
		}
		return err
	})
	if lost := known.seq - report.Records; lost > 1 || lost == 1 && !report.Torn {
		gap = cutShort(lost, report.Records)
	}
	if err == nil {
		err = gap
	}
	return report, err
}

func cutShort(lost, after int64) error {
	return fmt.Errorf("%d records are missing after line %d: the log was tampered with or moved aside, or the power failed", lost, after)
}
