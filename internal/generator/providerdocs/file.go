package providerdocs

import "github.com/jetway-io/jetway/internal/generator/zipped"

// format is the version of the file. Projects commit it, so Decode keeps reading
// every version that a release has written.
const format = 1

type document struct {
	zipped.Header
	*Docs
}

// Encode gives equal bytes for equal docs.
func Encode(d *Docs) ([]byte, error) {
	return zipped.Encode(document{zipped.Header{Format: format}, d})
}

// Decode reads what Encode wrote.
func Decode(content []byte) (*Docs, error) {
	doc := document{Docs: &Docs{}}
	return doc.Docs, zipped.Decode(content, &doc, format)
}
