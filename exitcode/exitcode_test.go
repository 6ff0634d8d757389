package exitcode

import "testing"

func TestUnknownCodesAsk(t *testing.T) {
	for code, want := range map[int]int{0: 0, 2: 2, 10: 10, 20: 20, 30: 30, 1: 10, 127: 10, 137: 10, -1: 10} {
		if got := Read(code); got != want {
			t.Errorf("Read(%d) = %d, want %d", code, got, want)
		}
	}
}
