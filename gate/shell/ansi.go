package shell

import (
	"strconv"
	"strings"
)

// unescapeANSI returns the value of $'text'. It is unknown where shells or
// locales differ on it.
func unescapeANSI(text string) Word {
	var out []byte
	for rest := text; ; {
		plain, escape, found := strings.Cut(rest, `\`)
		out = append(out, plain...)
		if !found {
			return Word{Text: string(out)}
		}
		code, size := escapeCode(escape)
		if size == 0 || code == 0 {
			return unknownWord(string(out) + `\` + escape)
		}
		out, rest = append(out, code), escape[size:]
	}
}

// escapeCode reads what follows a backslash. The size is 0 if it cannot.
func escapeCode(escape string) (code byte, size int) {
	const letters, codes = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	if escape == "" {
		return 0, 0
	}
	if i := strings.IndexByte(letters, escape[0]); i >= 0 {
		return codes[i], 1
	}
	start, most, base, bits := 1, 2, 16, 8
	switch escape[0] {
	case 'x':
	case 'u':
		most, bits = 4, 7
	case 'U':
		most, bits = 8, 7
	default:
		start, most, base = 0, 3, 8
	}
	digits := escape[start:min(start+most, len(escape))]
	allowed := "01234567"
	if base == 16 {
		allowed = "0123456789abcdefABCDEF"
	}
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, allowed))]
	n, err := strconv.ParseUint(digits, base, bits)
	if err != nil {
		return 0, 0
	}
	return byte(n), start + len(digits)
}
