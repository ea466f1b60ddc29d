// Package zipped reads and writes the gzipped JSON in which a project keeps what was learned of its provider.
package zipped

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxBytes is far above the text of the largest provider.
const maxBytes = 256 << 20

// A Header is embedded first in every document.
type Header struct {
	Format int `json:"format"`
}

func (h Header) format() int { return h.Format }

// A Document is a struct that embeds a [Header].
type Document interface{ format() int }

// Encode gives equal bytes for equal documents.
func Encode(doc Document) ([]byte, error) {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	err := errors.Join(json.NewEncoder(zipper).Encode(doc), zipper.Close())
	return out.Bytes(), err
}

// Decode fills a document, which has to have the given format.
func Decode(content []byte, into Document, format int) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return err
	}
	// Reading to the end checks the checksum.
	text, err := io.ReadAll(io.LimitReader(unzipped, maxBytes))
	if err != nil {
		return err
	}
	// Another format may not fit the document, and is the better explanation.
	if err = json.Unmarshal(text, into); into.format() != format && (err == nil || into.format() != 0) {
		return fmt.Errorf("it has format %d, and this Jetway reads format %d", into.format(), format)
	}
	return err
}
