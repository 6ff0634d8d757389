package gate

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// number is an exact decimal, 0.digits × 10^power. It is compared without
// being multiplied out, so 1e999999 costs no more than 1.
type number struct {
	sign   int
	digits string // with no zero at either end
	power  int
	unit   rune // a currency sign, or 0
}

// parseNumber reads 20, -1.5, 1e4 and $1,000.50. A comma must part thousands.
func parseNumber(text string) (n number, ok bool) {
	text, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	if r, size := utf8.DecodeRuneInString(text); r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) {
		n.unit, text = r, strings.TrimSpace(text[size:])
	}
	if !negative && text != "" && (text[0] == '-' || text[0] == '+') {
		negative, text = text[0] == '-', text[1:]
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		power, err := strconv.ParseInt(text[at+1:], 10, 32)
		if err != nil {
			return n, false
		}
		n.power, text = int(power), text[:at]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.Contains(whole, ",") {
		if !thousands(whole) {
			return n, false
		}
		whole = strings.ReplaceAll(whole, ",", "")
	}
	digits := whole + fraction
	if !allDigits(digits) {
		return n, false
	}
	significant := strings.TrimLeft(digits, "0")
	n.power += len(whole) - (len(digits) - len(significant))
	if n.digits = strings.TrimRight(significant, "0"); n.digits != "" {
		if n.sign = 1; negative {
			n.sign = -1
		}
	}
	return n, true
}

func thousands(whole string) bool {
	groups := strings.Split(whole, ",")
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return false
		}
	}
	return groups[0] != "" && len(groups[0]) <= 3 && groups[0][0] != '0'
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// compare orders two numbers, unless they are in different currencies.
func (n number) compare(m number) (order int, ok bool) {
	if n.sign != m.sign {
		order = cmp.Compare(n.sign, m.sign)
	} else {
		order = n.sign * cmp.Or(cmp.Compare(n.power, m.power), cmp.Compare(n.digits, m.digits))
	}
	return order, n.unit == m.unit || n.unit == 0 || m.unit == 0
}

// maxDigits bounds a number that is added up, on each side of the point.
const maxDigits = 100

// amount returns n for adding up, unless it is negative or absurdly long.
func (n number) amount() (*big.Rat, bool) {
	if n.sign == 0 {
		return new(big.Rat), true
	}
	if n.sign < 0 || n.power > maxDigits || len(n.digits)-n.power > maxDigits {
		return nil, false
	}
	return new(big.Rat).SetString("0." + n.digits + "e" + strconv.Itoa(n.power))
}
