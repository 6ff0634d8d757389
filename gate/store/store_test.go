package store

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"gate/gate"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bump adds one to a counter in the state.
func bump(s *Store) error {
	return s.Update(func(tx *Tx) error {
		n, err := Get[int](s, "deep/n")
		if n == nil {
			n = new(0)
		}
		return errors.Join(err, Put(tx, "deep/n", *n+1), tx.Commit(Record{Event: Decision}))
	})
}

func count(t testing.TB, s *Store) int {
	t.Helper()
	must(t, s.Update(func(*Tx) error { return nil }))
	n, err := Get[int](s, "deep/n")
	must(t, err)
	if n == nil {
		return 0
	}
	return *n
}

// filled returns a store whose counter is 3, and its log's lines.
func filled(t testing.TB) (*Store, []string) {
	s := Open(t.TempDir() + "/home")
	for range 3 {
		must(t, bump(s))
	}
	data, err := os.ReadFile(s.LogPath())
	must(t, err)
	return s, strings.SplitAfter(string(data), "\n")[:3]
}

func TestTheLogsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(lines []string) string
		torn       bool
		verifies   string // what Verify says before a writer comes, if anything
		writes     bool
		afterwards string
	}{
		"whole":            {change: func(l []string) string { return l[0] + l[1] + l[2] }, writes: true},
		"a torn append":    {change: func(l []string) string { return l[0] + l[1] + l[2] + `{"v":1,` }, torn: true, writes: true},
		"a torn last line": {change: func(l []string) string { return l[0] + l[1] + l[2][:50] }, torn: true, writes: true},
		"no last newline":  {change: func(l []string) string { return l[0] + l[1] + strings.TrimSpace(l[2]) }, writes: true},
		"one record gone":  {change: func(l []string) string { return l[0] + l[1] }, verifies: "1 records are missing after line 2", writes: true, afterwards: "after line 2"},
		"two, one torn":    {change: func(l []string) string { return l[0] + l[1][:9] }, torn: true, verifies: "missing", writes: true, afterwards: "1 records are missing"},
		"moved aside":      {change: func([]string) string { return "" }, verifies: "3 records", writes: true, afterwards: "3 records are missing after line 0"},
		"a line taken out": {change: func(l []string) string { return l[0] + l[2] }, verifies: "line 2: it does not follow"},
		"lines swapped":    {change: func(l []string) string { return l[1] + l[0] + l[2] }, verifies: "line 1", writes: true, afterwards: "line 1"},
		"a line added":     {change: func(l []string) string { return l[0] + l[1] + l[2] + "x\n" }, verifies: "line 4: it is not a record"},
		"a line changed":   {change: func(l []string) string { return l[0] + strings.Replace(l[1], "decision", "grant", 1) + l[2] }, verifies: "line 2: it does not match"},
	} {
		t.Run(name, func(t *testing.T) {
			s, lines := filled(t)
			changed := c.change(lines)
			must(t, os.WriteFile(s.LogPath(), []byte(changed), 0o600))
			verify := func(want string, torn bool) {
				t.Helper()
				report, err := s.Verify(nil)
				if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) || report.Torn != torn {
					t.Fatalf("%+v, %v; want %q", report, err, want)
				}
			}
			verify(c.verifies, c.torn)
			if err := bump(s); (err == nil) != c.writes {
				t.Fatalf("a writer got %v", err)
			} else if err != nil {
				if now, _ := os.ReadFile(s.LogPath()); string(now) != changed {
					t.Error("the evidence was changed")
				}
				return
			}
			if n := count(t, s); n != 4 {
				t.Errorf("the state went back, to %d", n)
			}
			verify(c.afterwards, false)
		})
	}
}

func TestARewrittenChainIsCaught(t *testing.T) {
	s, _ := filled(t)
	other, lines := filled(t)
	must(t, os.Rename(other.LogPath(), s.LogPath()))
	if _, err := s.Verify(nil); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("%v, for %q", err, lines)
	}
}

func TestAFailedWriteAtEachStep(t *testing.T) {
	for failAt, done := 1, false; !done; failAt++ {
		s, _ := filled(t)
		steps := 0
		s.BeforeWrite = func() error {
			if steps++; steps >= failAt {
				return syscall.ENOSPC
			}
			return nil
		}
		err := bump(s)
		done, s.BeforeWrite = err == nil, nil
		n := count(t, s)
		report, verifyErr := s.Verify(nil)
		if verifyErr != nil || int64(n) != report.Records || done && (n != 4 || failAt < 5) {
			t.Fatalf("step %d: %v; the counter is %d, with %+v, %v", failAt, err, n, report, verifyErr)
		}
	}
}

func TestStateIsRebuilt(t *testing.T) {
	s, _ := filled(t)
	must(t, s.Update(func(tx *Tx) error {
		return errors.Join(Put(tx, "long", strings.Repeat("x", 600<<10)), Put(tx, "gone", 1), tx.Commit(Record{}))
	}))
	must(t, s.Update(func(tx *Tx) error { tx.Remove("gone"); tx.Remove("never/there"); return tx.Commit(Record{}) }))
	must(t, os.WriteFile(s.statePath("deep/n"), []byte("junk"), 0o600))
	if err := bump(Open(s.Home + "/state/deep/n")); err == nil {
		t.Error("a file served as a home")
	}
	if _, err := Get[int](s, "deep/n"); err == nil || !strings.Contains(err.Error(), "rebuild") {
		t.Errorf("damage gives %v", err)
	}
	must(t, errors.Join(os.Remove(s.statePath("head")), os.WriteFile(s.statePath("stray"), nil, 0o600)))
	n := count(t, s)
	keys, err := s.Keys(".")
	if got := strings.Join(keys, " "); err != nil || n != 3 || got != "./deep ./head ./long" {
		t.Errorf("%d, %s, %v", n, got, err)
	}
}

func TestALogCannotWriteOutsideTheState(t *testing.T) {
	s := Open(t.TempDir())
	err := s.Update(func(tx *Tx) error { return errors.Join(Put(tx, "../policy.md", 1), tx.Commit(Record{})) })
	if _, statErr := os.Stat(s.Home + "/policy.md"); err == nil || statErr == nil {
		t.Error(err, statErr)
	}
}

// The line is one of format 1, as released. It must open in every later gate.
func TestFormatOneOpens(t *testing.T) {
	for version, opens := range map[string]bool{"1": true, "2": false} {
		body := `{"v":` + version + `,"seq":1,"time":"2027-01-02T10:00:00Z","event":"decision","later":0,"changes":[{"key":"deep/n","value":7}],"prev":""`
		s := Open(t.TempDir())
		must(t, os.WriteFile(s.LogPath(), []byte(body+`,"hash":"`+gate.Digest([]byte(body))+"\"}\n"), 0o600))
		if err := bump(s); opens && (err != nil || count(t, s) != 8) || !opens && (err == nil || !strings.Contains(err.Error(), "newer gate")) {
			t.Errorf("version %s: %v", version, err)
		}
	}
}

func TestALockHasADeadline(t *testing.T) {
	s, _ := filled(t)
	must(t, s.Update(func(*Tx) error {
		for _, waiter := range []*Store{Open(s.Home), s} {
			waiter.LockWait = time.Millisecond
			if err := bump(waiter); err == nil || !strings.Contains(err.Error(), "locked") {
				t.Errorf("a second writer got %v", err)
			}
		}
		return nil
	}))
	if s.LockWait = time.Minute; count(t, s) != 3 {
		t.Error("a second writer got in")
	}
}

func TestLinesGoOnFromAnOffset(t *testing.T) {
	s, lines := filled(t)
	must(t, os.WriteFile(s.LogPath(), []byte(strings.Join(lines, "")+"torn"), 0o600))
	stop, seen := errors.New("stop"), 0
	at, err := s.Lines(0, nil, func([]byte) error {
		if seen++; seen == 2 {
			return stop
		}
		return nil
	})
	if err != stop || at != int64(len(lines[0])) {
		t.Fatal(at, err)
	}
	for from, want := range map[int64]string{at: lines[1] + lines[2], 1 << 20: strings.Join(lines, "")} {
		got, read := "", int64(0)
		end, err := s.Lines(from, func(done, _ int64) { read = done }, func(line []byte) error { got += string(line) + "\n"; return nil })
		if err != nil || got != want || end != int64(len(strings.Join(lines, ""))) || read != end {
			t.Errorf("from %d: %q, %d, %v", from, got, end, err)
		}
	}
}

// Whatever follows a good log, a writer either refuses, or leaves one that verifies.
func FuzzLog(f *testing.F) {
	_, lines := filled(f)
	f.Add([]byte(lines[1] + lines[2][:40]))
	f.Add([]byte("\x00\x00"))
	f.Add([]byte(lines[2]))
	f.Fuzz(func(t *testing.T, tail []byte) {
		s := Open(t.TempDir())
		must(t, os.WriteFile(s.LogPath(), append([]byte(lines[0]), tail...), 0o600))
		for line := range bytes.Lines(tail) {
			_, _ = Decode(line) // it need only return
		}
		_, before := s.Verify(nil)
		wrote := s.Update(func(tx *Tx) error { return tx.Commit(Record{}) })
		if _, after := s.Verify(nil); (wrote == nil) != (before == nil) || (after == nil) != (before == nil) {
			t.Fatalf("before: %v; writing: %v; after: %v", before, wrote, after)
		}
	})
}

func TestTailStartsAtALine(t *testing.T) {
	s, _ := filled(t)
	log, err := os.ReadFile(s.LogPath())
	must(t, err)
	last := bytes.LastIndexByte(log[:len(log)-1], '\n') + 1
	for size, want := range map[int]int{len(log): 0, len(log) - last: last, len(log) - last + 1: last, len(log) - last - 1: len(log)} {
		if got, err := s.Tail(int64(size)); err != nil || got != int64(want) {
			t.Errorf("the last %d bytes: got %d, %v, want %d", size, got, err, want)
		}
	}
}
