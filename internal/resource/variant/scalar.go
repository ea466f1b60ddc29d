package variant

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
)

// cast returns a scalar as another kind, or absent if that cannot hold it. Any other value stays as it is.
func cast(v any, kind descriptor.Kind) any {
	var text string
	switch v := v.(type) {
	case string:
		text = v
	case json.Number:
		if text = string(v); kind == descriptor.Number {
			return v
		}
	case bool:
		text = strconv.FormatBool(v)
	default:
		return v
	}
	switch {
	case kind == descriptor.String:
		return text
	case kind == descriptor.Number:
		return number(text)
	case text == "true", text == "false":
		return text == "true"
	}
	return absent{}
}

var decimal = regexp.MustCompile(`^-?[0-9]{1,400}(\.[0-9]{1,400})?([eE][+-]?[0-9]{1,3})?$`)

// number spells a number as the API server will, which keeps it in an int64 or a float64. It returns absent if neither holds it.
func number(text string) any {
	if !decimal.MatchString(text) {
		return absent{}
	}
	exact, _ := new(big.Rat).SetString(text)
	if exact.IsInt() && exact.Num().IsInt64() {
		return json.Number(exact.Num().String())
	}
	nearest, _ := exact.Float64()
	spelled, err := json.Marshal(nearest)
	if kept, ok := new(big.Rat).SetString(string(spelled)); err != nil || !ok || kept.Cmp(exact) != 0 {
		return absent{}
	}
	return json.Number(spelled)
}
