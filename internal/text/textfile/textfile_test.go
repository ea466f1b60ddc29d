package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestReadDecodesEveryUnicodeEncoding(t *testing.T) {
	const want = "name: Zürich 🛫\r\n"
	for _, e := range []encoding.Encoding{
		unicode.UTF8,
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	} {
		for marks := range 3 {
			saved, err := e.NewEncoder().String(strings.Repeat(byteOrderMark, marks) + want)
			if err != nil {
				t.Fatal(err)
			}
			for _, input := range []string{saved, zipped(t, saved)} {
				if got, err := Read(strings.NewReader(input), 1<<20); err != nil || string(got) != want {
					t.Errorf("%v with %d marks: got %q, %v", e, marks, got, err)
				}
			}
		}
	}
}

func TestReadNamesTheCause(t *testing.T) {
	for input, want := range map[string]string{
		"a\nZ\xfcrich":                          "line 2 has the byte 0xFC",
		"PK\x03\x04":                            "zip archive",
		"\x7fELF\x02\x00":                       "binary file",
		zipped(t, "some text")[:15]:             "cut short",
		zipped(t, strings.Repeat(" ", 1<<20+1)): "the limit is 1 MiB",
	} {
		if _, err := Read(strings.NewReader(input), 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
