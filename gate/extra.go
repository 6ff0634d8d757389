package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (e *Extra) read(by *[columns]string, tier Tier) (fault *slip) {
	var faults [5]*slip
	e.domain, faults[0] = readNames(by[colDomain])
	e.agent, faults[1] = readNames(by[colAgent])
	e.Limit, faults[2] = readLimit(by[colLimit])
	e.Earn, faults[3] = readEarn(by[colEarn], tier)
	e.Taints, faults[4] = readYes(by[colTaints])
	return cmp.Or(faults[:]...)
}

func readEarn(cell string, tier Tier) (int, *slip) {
	if cell == "" {
		return 0, nil
	}
	count, err := strconv.Atoi(strings.Trim(cell, "`*. "))
	switch {
	case err != nil || count < 1:
		return 0, &slip{"Earn " + quoted(cell) + " is not a number of approvals", "write a whole number such as 10, or leave it empty"}
	case tier != Ask:
		return 0, &slip{"only an ask row can be earned", "make the tier ask, or leave Earn empty"}
	}
	return count, nil
}

func readYes(cell string) (bool, *slip) {
	switch word := fold(bare(cell)); {
	case word == "yes" || word == "y" || word == "true" || word == "" && strings.ContainsAny(cell, "✓✔✅☑"):
		return true, nil
	case cell == "" || word == "no" || word == "n" || word == "false" || word == "" && strings.ContainsAny(cell, "❌☐"):
		return false, nil
	}
	return false, &slip{"Taints " + quoted(cell) + " is neither yes nor no", "write yes, or leave it empty"}
}

// names is a Domain or Agent cell.
type names struct{ only, except []string }

func readNames(cell string) (n names, fault *slip) {
	if all := Normal(unstyled(cell)); all == "" || all == "*" || meansAll(all) {
		return n, nil
	}
	list := &n.only
	for item := range strings.SplitSeq(strings.ReplaceAll(fold(unstyled(cell)), " or ", ","), ",") {
		item, not := strings.CutPrefix(unstyled(item), "not ")
		if not {
			list = &n.except
		}
		name := Normal(strings.Trim(unstyled(item), `"'`))
		if !kindChars(strings.ReplaceAll(name, "&", "")) || meansAll(name) || slices.ContainsFunc(strings.Fields(item), joinsNames) {
			return n, &slip{quoted(cell) + " is not a list of names", "write names or globs with commas between, or not NAME"}
		}
		if name != "" {
			*list = append(*list, name)
		}
	}
	return n, nil
}

func joinsNames(word string) bool {
	return word == "and" || word == "not" || word == "but" || word == "except" || word == "only" || word == "&" || word == "/" || word == "+"
}
