package shell

import "strings"

// builder holds a word between the steps of its expansion. A character that was
// quoted has a backslash before it if a later step would act on it, and what
// is not text is a NUL, which no script holds, and one of the marks below.
type builder struct {
	strings.Builder
	whole bool // the word will not be split
}

const (
	markQuote    = "\x00q" // the word is there even if it is empty
	markBreak    = "\x00b" // a new word starts
	markUnknown  = "\x00u" // the text that follows stands for any text
	markMany     = "\x00m" // and for any number of words
	markNumber   = "\x00n" // or for a number
	markVariable = "\x00v" // a variable of the line's own is in the word
	markSplit    = "\x00s" // and its value has blanks

	special = `\{},.~*?[]!^-=:`
)

// literal adds text that no later step acts on.
func (b *builder) literal(text string) {
	b.WriteString(markQuote)
	b.escape(text, special)
}

func (b *builder) escape(text, set string) {
	for {
		i := strings.IndexAny(text, set)
		if i < 0 {
			b.WriteString(text)
			return
		}
		b.WriteString(text[:i])
		b.WriteByte('\\')
		b.WriteByte(text[i])
		text = text[i+1:]
	}
}

// expansion adds the value of a variable or substitution. Outside quotes it is
// split at blanks, and its globs are live.
func (b *builder) expansion(w Word, quoted bool) {
	if w.is(variable) {
		b.WriteString(markVariable)
	}
	switch {
	case w.Unknown && !w.is(wild):
		b.WriteString(markNumber)
	case w.is(many) || w.Unknown && !quoted:
		b.WriteString(markMany)
	case w.Unknown:
		b.WriteString(markUnknown)
	}
	if quoted || w.Unknown {
		b.literal(w.Text)
		return
	}
	if strings.HasPrefix(w.Text, "/") { // it does not end a ~user before it
		b.WriteString(markQuote)
	}
	if strings.ContainsAny(w.Text, " \t\n") {
		b.WriteString(markSplit)
	}
	for text := w.Text; ; b.WriteString(markBreak + markSplit) {
		i := strings.IndexAny(text, " \t\n")
		if i < 0 {
			b.escape(text, `\{},~=:`)
			return
		}
		b.escape(text[:i], `\{},~=:`)
		text = text[i+1:]
	}
}

// joined is the word where a shell neither splits nor globs.
func (b *builder) joined() Word { return finish(strings.ReplaceAll(b.String(), markBreak, " ")) }

// finish removes the backslashes and marks.
func finish(built string) Word {
	var w Word
	text := make([]byte, 0, len(built))
	for i := 0; i < len(built); i++ {
		switch c := built[i]; {
		case i+1 == len(built) || c != 0 && c != '\\':
			text = append(text, c)
		case c == '\\':
			i++
			text = append(text, built[i])
		default:
			w.note(built[i:i+2], len(text) == 0)
			i++
		}
	}
	w.Text = string(text)
	return w
}

func (w *Word) note(mark string, atStart bool) {
	switch mark {
	case markVariable:
		w.form |= variable
	case markSplit:
		w.form |= resplit
	case markNumber:
		w.Unknown = true
	case markMany, markUnknown:
		w.Unknown = true
		w.form |= wild
		if mark == markMany {
			w.form |= many
		}
		if atStart {
			w.form |= dashed
		}
	}
}

// withoutNotes removes the marks that do not make a word by themselves.
func withoutNotes(built string) string {
	return strings.ReplaceAll(strings.ReplaceAll(built, markVariable, ""), markSplit, "")
}

// indexBare finds the first character of set that is neither quoted nor a mark.
func indexBare(built, set string) int {
	for i := 0; i < len(built); i++ {
		if c := built[i]; c == '\\' || c == 0 {
			i++
		} else if strings.IndexByte(set, c) >= 0 {
			return i
		}
	}
	return -1
}

// join makes one word of several, as eval and ssh do.
func join(words []Word) Word {
	var all Word
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
		all.Unknown = all.Unknown || w.Unknown
		all.form |= w.form & (wild | dashed | globbed)
	}
	return all.with(strings.Join(texts, " "))
}
