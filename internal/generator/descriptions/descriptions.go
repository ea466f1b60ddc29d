// Package descriptions reads and writes descriptions.json.gz, in which a project
// keeps what others have written about a provider's resources and fields.
package descriptions

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// format is the version of the file. Projects commit it, so Decode keeps reading
// every version that a release has written.
const format = 1

// maxBytes is far above the text of the largest provider.
const maxBytes = 256 << 20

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
	Format int `json:"format"`
	File
}

// Encode gives equal bytes for equal files.
func Encode(f File) ([]byte, error) {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	err := errors.Join(json.NewEncoder(zipper).Encode(document{format, f}), zipper.Close())
	return out.Bytes(), err
}

// Decode reads what Encode wrote.
func Decode(content []byte) (File, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return File{}, err
	}
	var doc document
	if err := json.NewDecoder(io.LimitReader(unzipped, maxBytes)).Decode(&doc); err != nil {
		return File{}, err
	}
	if doc.Format != format {
		return File{}, fmt.Errorf("it has format %d, and this Jetway reads format %d", doc.Format, format)
	}
	return doc.File, nil
}
