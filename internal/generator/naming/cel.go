package naming

import (
	"slices"
	"strings"
)

var celKeywords = strings.Fields(`true false null in as break const continue else for function if import let loop
	package namespace return var void while`)

var celEscapes = strings.NewReplacer("__", "__underscores__", ".", "__dot__", "-", "__dash__", "/", "__slash__")

// CELField spells a field of the API as Kubernetes escapes it for CEL. A name
// that starts with a digit is no identifier, and can only be used as an index.
func CELField(jsonName string) (escaped string, identifier bool) {
	if slices.Contains(celKeywords, jsonName) {
		return "__" + jsonName + "__", true
	}
	return celEscapes.Replace(jsonName), !isDigit(jsonName[0])
}
