package sample

import (
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/zipped"
)

// format is the version of samples.json.gz. Projects commit it, so Decode keeps
// reading every version that a release has written.
const format = 1

// Samples are the smallest blocks that the plugin accepts, for the types for which
// what the schema requires is not enough.
type Samples struct {
	Blocks []providerdocs.Block `json:"blocks"`
}

type document struct {
	zipped.Header
	*Samples
}

// Encode gives equal bytes for equal samples.
func Encode(s *Samples) ([]byte, error) {
	return zipped.Encode(document{zipped.Header{Format: format}, s})
}

// Decode reads what Encode wrote.
func Decode(content []byte) (*Samples, error) {
	doc := document{Samples: &Samples{}}
	return doc.Samples, zipped.Decode(content, &doc, format)
}
