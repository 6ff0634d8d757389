package shell

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// braces expands {a,b} and {1..3} as bash does. Past the budget it returns the
// word as an unknown one.
func (s *splitter) braces(built string) []string {
	if indexBare(built, "{") < 0 {
		return []string{built}
	}
	words := s.expandBraces(built, 0)
	if s.left < 0 {
		return append(words, markMany+built)
	}
	return words
}

func (s *splitter) expandBraces(built string, depth int) []string {
	if depth > MaxDepth {
		s.giveUp()
	}
	for from := 0; s.left >= 0; {
		i := indexBare(built[from:], "{")
		if i < 0 {
			return []string{built}
		}
		open := from + i
		from = open + 1
		choices, size := splitBraces(built[from:])
		if size < 0 {
			s.spend(len(built) - from)
		}
		if size < 0 || strings.HasPrefix(built[open:], "{}") && open == 0 {
			continue
		}
		var middles []string
		if len(choices) == 1 {
			middles = s.sequence(choices[0])
		} else {
			for _, choice := range choices {
				middles = append(middles, s.expandBraces(choice, depth+1)...)
			}
		}
		return s.product(built[:open], middles, s.expandBraces(built[from+size+1:], depth+1))
	}
	return nil
}

func (s *splitter) product(head string, middles, tails []string) (words []string) {
	for _, middle := range middles {
		for _, tail := range tails {
			if !s.spend(wordCost + len(head) + len(middle) + len(tail)) {
				return words
			}
			words = append(words, head+middle+tail)
		}
	}
	return words
}

// splitBraces reads up to the brace that closes a list or a sequence, and
// returns its offset, or -1. A brace before any comma or ".." closes nothing.
func splitBraces(text string) (choices []string, size int) {
	level, start, dots := 0, 0, false
	for at := 0; ; at++ {
		i := indexBare(text[at:], "{},.")
		if i < 0 {
			return nil, -1
		}
		at += i
		switch c := text[at]; {
		case c == '{':
			level++
		case level > 0:
			if c == '}' {
				level--
			}
		case c == ',':
			choices, start = append(choices, text[start:at]), at+1
		case c == '.':
			dots = dots || strings.HasPrefix(text[at:], "..") && !strings.HasPrefix(text[at:], "..}")
		case dots || choices != nil:
			return append(choices, text[start:at]), at
		}
	}
}

// sequence expands what stands between the braces of {1..9..2} or {a..e}.
func (s *splitter) sequence(text string) (words []string) {
	ends := append(strings.SplitN(text, "..", 3), "1", "1")
	first, err1 := strconv.ParseInt(ends[0], 10, 32)
	last, err2 := strconv.ParseInt(ends[1], 10, 32)
	step, err3 := strconv.ParseInt(ends[2], 10, 32)
	format := "%d"
	switch {
	case err3 == nil && sameAlphabet(ends[0], ends[1]):
		first, last, format = int64(ends[0][0]), int64(ends[1][0]), "%c"
	case err1 != nil || err2 != nil || err3 != nil:
		if strings.Contains(text, ",") || len(ends[0]) == 1 && len(ends[1]) == 1 || isDigits(ends[1]) || strings.Contains(text, "\x00") {
			return []string{markMany + "{" + text + "}"} // shells and their versions differ on these
		}
		return []string{"{" + text + "}"}
	case isPadded(ends[0]) || isPadded(ends[1]):
		format = "%0" + strconv.Itoa(max(len(ends[0]), len(ends[1]))) + "d"
	}
	step = max(step, -step, 1)
	if first > last {
		step = -step
	}
	for n := first; min(first, last) <= n && n <= max(first, last) && s.spend(wordCost+len(text)); n += step {
		words = append(words, fmt.Sprintf(format, n))
	}
	return words
}

func isPadded(number string) bool {
	digits := strings.TrimPrefix(number, "-")
	return len(digits) > 1 && digits[0] == '0'
}

// sameAlphabet rules out {Z..a}, which passes through a backquote.
func sameAlphabet(a, b string) bool {
	return len(a) == 1 && len(b) == 1 &&
		("a" <= min(a, b) && max(a, b) <= "z" || "A" <= min(a, b) && max(a, b) <= "Z")
}

// bracesMakeNames reports whether expanding braces first, as bash does, could
// join a $ to other letters than the parser did: $HO{ME,} and {$,}HOME.
func bracesMakeNames(parts []syntax.WordPart) bool {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if indexBare(part.Value, "$") >= 0 {
				return true
			}
		case *syntax.ParamExp:
			if part.Short && i+1 < len(parts) {
				if next, ok := parts[i+1].(*syntax.Lit); ok && strings.IndexAny(next.Value, "{,}") == 0 {
					return true
				}
			}
		}
	}
	return false
}
