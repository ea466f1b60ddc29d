// Package textfile reads text the way editors and shells save it.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/dimchansky/utfbom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the cause of the error for text over its limit.
var ErrTooLarge = errors.New("too large")

const byteOrderMark = "\uFEFF"

// Read returns the text in r as UTF-8 with no byte order mark. The text may be
// in UTF-8, UTF-16 or UTF-32, and may be compressed with gzip. Reading stops as
// soon as it passes limit bytes, counted after decompression.
func Read(r io.Reader, limit int64) ([]byte, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch r = buffered; http.DetectContentType(head) {
	case "application/zip":
		return nil, errors.New("this is a zip archive; unpack it first")
	case "application/x-gzip":
		if r, err = gzip.NewReader(r); err != nil {
			return nil, fmt.Errorf("cannot read the gzip header: %w", err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the gzip data is cut short")
	case err != nil:
		return nil, err
	case int64(len(data)) > limit:
		return nil, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
	}
	return toUTF8(data)
}

// Locate returns the line and column, from 1, of a byte offset in text.
func Locate(text []byte, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[lineStart:]) + 1
}

var wideEncodings = []struct {
	mark utfbom.Encoding
	encoding.Encoding
}{
	{utfbom.UTF32LittleEndian, utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{utfbom.UTF32BigEndian, utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{utfbom.UTF16LittleEndian, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{utfbom.UTF16BigEndian, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

func toUTF8(data []byte) (_ []byte, err error) {
	_, mark := utfbom.Skip(bytes.NewReader(data))
	for _, e := range wideEncodings {
		// Without a mark, YAML and JSON go by the first character. The libraries
		// for this go by statistics, which fail on short text.
		head, _ := e.NewDecoder().Bytes(data[:min(len(data), 4)])
		if first, _ := utf8.DecodeRune(head); mark == e.mark || mark == utfbom.Unknown && first <= 0xFF {
			if data, err = e.NewDecoder().Bytes(data); err != nil {
				return nil, fmt.Errorf("cannot decode %v: %w", e.Encoding, err)
			}
			break
		}
	}
	// Tools that each add a mark can leave several.
	data = bytes.TrimLeft(data, byteOrderMark)
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("this is a binary file, not text")
	}
	if !utf8.Valid(data) {
		_, offset, _ := transform.Bytes(encoding.UTF8Validator, data)
		line, _ := Locate(data, offset)
		return nil, fmt.Errorf("line %d has the byte 0x%02X, which is not UTF-8; save the file as UTF-8", line, data[offset])
	}
	return data, nil
}
