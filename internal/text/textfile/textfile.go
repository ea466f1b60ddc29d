// Package textfile reads text the way editors and shells save it.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ErrTooLarge is the cause of the error for text over its limit.
var ErrTooLarge = errors.New("too large")

const byteOrderMark = "\uFEFF"

// Read returns the text in r as UTF-8 with no byte order mark. The text may be
// in UTF-8, UTF-16 or UTF-32, and may be compressed with gzip. Reading stops as
// soon as it passes limit bytes, counted after decompression.
func Read(r io.Reader, limit int64) ([]byte, error) {
	source, err := decompress(bufio.NewReader(r))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the gzip data is cut short")
	} else if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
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

func decompress(r *bufio.Reader) (io.Reader, error) {
	magic, err := r.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("cannot read the gzip header: %w", err)
		}
		return unzipped, nil
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return nil, errors.New("this is a zip archive; unpack it first")
	default:
		return r, nil
	}
}

func toUTF8(data []byte) ([]byte, error) {
	if wide := wideEncoding(data); wide != nil {
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("cannot decode %v: %w", wide, err)
		}
	}
	// Tools that each add a mark can leave several.
	data = bytes.TrimLeft(data, byteOrderMark)
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("this is a binary file, not text")
	}
	if !utf8.Valid(data) {
		offset := firstInvalid(data)
		line, _ := Locate(data, offset)
		return nil, fmt.Errorf("line %d has the byte 0x%02X, which is not UTF-8; save the file as UTF-8", line, data[offset])
	}
	return data, nil
}

// wideEncoding recognises UTF-16 and UTF-32 by their byte order mark or, as YAML
// and JSON do, by the zero bytes of a first character that is ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	has := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 2:
		return nil
	case has("\xff\xfe\x00\x00"), bytes.HasPrefix(data[1:], []byte("\x00\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case has("\x00\x00\xfe\xff"), has("\x00\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case has("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case has("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

func firstInvalid(data []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}
