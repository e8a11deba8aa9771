// Package strictjson reads JSON that has only one reading. encoding/json alone ignores the case of
// a key, lets a repeated key win, and accepts several spellings of the same base64.
package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// Unmarshal decodes data into v, and requires that v encodes back to the same JSON value. White
// space and the order of keys are free. The text of its errors is fixed.
//
// json.RejectUnknownMembers would not do: it takes an absent field, null, and spare bits in base64.
func Unmarshal(data []byte, v any) error {
	written, err := jsontext.AppendFormat(nil, data, jsontext.ReorderRawObjects(true))
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("a key is repeated")
	case err != nil:
		return errors.New("it is not well-formed JSON")
	case json.Unmarshal(data, v) != nil:
		return errors.New("a field has the wrong type or encoding")
	}
	kept, err := json.Marshal(v)
	if err == nil {
		kept, err = jsontext.AppendFormat(nil, kept, jsontext.ReorderRawObjects(true))
	}
	if err != nil || !bytes.Equal(written, kept) {
		return errors.New("a field is unknown, absent or not in its one spelling")
	}
	return nil
}
