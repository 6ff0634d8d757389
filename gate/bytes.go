package gate

import (
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Bytes is a payload that survives JSON exactly: as a string where it is
// UTF-8, and as {"base64": …} where it is not.
type Bytes []byte

type binary struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSONTo writes b.
func (b Bytes) MarshalJSONTo(enc *jsontext.Encoder) error {
	if utf8.Valid(b) {
		return enc.WriteToken(jsontext.String(string(b)))
	}
	return json.MarshalEncode(enc, binary{b})
}

// UnmarshalJSONFrom reads either form.
func (b *Bytes) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		var bin binary
		err := json.UnmarshalDecode(dec, &bin)
		*b = bin.Base64
		return err
	}
	quoted, err := dec.ReadValue()
	if err != nil {
		return err
	}
	*b, err = jsontext.AppendUnquote(nil, quoted)
	return err
}
