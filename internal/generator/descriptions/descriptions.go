// Package descriptions reads and writes descriptions.json.gz, in which a project
// keeps what others have written about a provider's resources and fields.
package descriptions

import "github.com/jetway-io/jetway/internal/generator/zipped"

// format is the version of the file. Projects commit it, so Decode keeps reading
// every version that a release has written.
const format = 1

// A File holds descriptions by Terraform type.
type File struct {
	// Credit says whose text this is.
	Credit    string              `json:"credit"`
	Resources map[string]Resource `json:"resources"`
}

// A Resource describes one type.
type Resource struct {
	Description string `json:"description,omitempty"`
	// Fields are keyed by dotted Terraform path.
	Fields map[string]string `json:"fields,omitempty"`
}

type document struct {
	zipped.Header
	File
}

// Encode gives equal bytes for equal files.
func Encode(f File) ([]byte, error) { return zipped.Encode(document{zipped.Header{Format: format}, f}) }

// Decode reads what Encode wrote.
func Decode(content []byte) (File, error) {
	var doc document
	err := zipped.Decode(content, &doc, format)
	return doc.File, err
}
