// Package exitcode is gate's contract with its callers: a check exits 0 if,
// and only if, the action may go ahead.
package exitcode

// The codes that gate exits with.
const (
	Auto    = 0  // do it
	Failure = 1  // a command other than a check did not work
	BadCall = 2  // unknown flag, bad kind or envelope, input over a limit
	Ask     = 10 // needs the owner's yes
	Hold    = 20 // parked for the owner; move on
	Never   = 30 // drop it
)

// Read returns the code that a caller should act on. A code that gate does
// not define, such as that of a crash or a missing binary, is Ask.
func Read(code int) int {
	switch code {
	case Auto, BadCall, Hold, Never:
		return code
	default:
		return Ask
	}
}
