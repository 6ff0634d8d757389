package shell

import (
	"path"
	"strconv"
	"strings"
)

// requests judges the addresses of curl and wget, and the files that they send
// and save.
func (c *call) requests() {
	op := Fetch
	if c.roles.has(sends) {
		op = Send
	}
	for _, verb := range c.values(method) {
		if !hasWord("GET HEAD OPTIONS", strings.ToUpper(verb.Text)) {
			op = Send
		}
	}
	for _, w := range c.values(upload) {
		// As in @file, name@file, name=@file;type=x and name=<file.
		if i := strings.IndexAny(w.Text, "@<"); i >= 0 && (strings.HasSuffix(w.Text[:i], "=") || !strings.ContainsAny(w.Text[:i], ":{")) {
			names, _, _ := strings.Cut(w.Text[i+1:], ";")
			for name := range strings.SplitSeq(names, ",") {
				c.effectsOf(read, w.with(strings.Trim(name, `"`)))
			}
		}
	}
	for _, w := range c.values(address) {
		c.request(op, w)
	}
}

func (c *call) request(op Op, w Word) {
	url := w.Text
	if strings.HasPrefix(strings.ToLower(url), "file:") {
		c.localURL(op, w.with(url[len("file:"):]))
		return
	}
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok || strings.ContainsAny(scheme, "/?") {
		scheme, rest, url = "http", url, "http://"+url
	}
	host, file, _ := strings.Cut(rest, "/")
	if strings.ContainsAny(scheme+host, `{\`) || strings.Contains(host, "[") && !strings.Contains(host, "::") {
		c.doubt("the address " + brief(url) + " may stand for other hosts")
	}
	if !hasWord("http https ftp ftps", strings.ToLower(scheme)) { // smtp, dict, telnet and the like talk back
		op = Send
	}
	c.add(Part{Op: op, URL: url})
	if c.roles.has(saves) && !c.roles.has(noSave) {
		file, _, _ = strings.Cut(file, "?")
		if file == "" || strings.HasSuffix(file, "/") {
			file = "index.html"
		}
		if strings.ContainsAny(file, "{[") {
			c.doubt("the address " + brief(url) + " may stand for other files")
		}
		c.touch(Write, w.with(path.Base(unescapeURL(file))), false)
	}
}

func (c *call) localURL(op Op, w Word) {
	name := unescapeURL(w.Text)
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		_, name, _ = strings.Cut(rest, "/")
		name = "/" + name
	}
	if strings.ContainsAny(name, "{[?#") || c.roles.has(saves) {
		c.doubt("the address " + brief(w.Text) + " may stand for other files")
	}
	c.touch(Read, w.with(name), false)
	if op == Send {
		c.touch(Write, w.with(name), true)
	}
}

// unescapeURL decodes %XX. Package net/url would add to every start of gate.
func unescapeURL(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}
