package lock

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

const checksumWord = "checksum"

var (
	platformName = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)
	digestText   = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// Checksums pin the plugin's executable. The keys are platforms, such as
// linux_amd64, and the values are sha256:HEX.
type Checksums map[string]string

func (p *parser) checksum(words []string) {
	if len(words) != 3 || !platformName.MatchString(words[1]) || !digestText.MatchString(words[2]) {
		p.failf("a checksum is written `%s OS_ARCH sha256:HEX`, with 64 digits in lower case", checksumWord)
		return
	}
	if p.lock.Checksums == nil {
		p.lock.Checksums = Checksums{}
	}
	if _, twice := p.lock.Checksums[words[1]]; twice {
		p.failf("%s has two checksums", words[1])
	}
	p.lock.Checksums[words[1]] = words[2]
}

// Pinned returns the checksums that a lock holds for a release, and none if it is
// of another release. It finds every one that [Parse] does, without the cost of
// reading the fields, and leaves it to Parse to report mistakes.
func Pinned(content []byte, source, version string) Checksums {
	p := parser{lock: &Lock{}}
	ofRelease := false
	for line := range strings.Lines(lineEnds.Replace(decoded(content))) {
		words := outerWords(line)
		if len(words) > 0 && words[0] == checksumWord {
			p.checksum(words)
		}
		ofRelease = ofRelease || slices.Equal(words, []string{"terraform", source, version})
	}
	if !ofRelease || p.lock.Checksums == nil {
		return Checksums{}
	}
	return p.lock.Checksums
}

// WithChecksums returns a lock that holds these checksums and no others, after
// the line that names the release. All else stays as it is, in UTF-8.
func WithChecksums(content []byte, checksums Checksums) []byte {
	text := decoded(content)
	out := make([]byte, 0, len(text))
	if mark := []byte("\uFEFF"); bytes.HasPrefix(content, mark) {
		out = append(out, mark...)
	}
	for line := range strings.Lines(lineEnds.Replace(text)) {
		words := outerWords(line)
		if len(words) == 0 || words[0] != checksumWord {
			out = append(out, line...)
		}
		if len(words) > 0 && words[0] == "terraform" {
			for _, platform := range slices.Sorted(maps.Keys(checksums)) {
				out = fmt.Appendf(out, "%s %s %s\n", checksumWord, platform, checksums[platform])
			}
		}
	}
	if strings.Contains(text, "\r\n") {
		return bytes.ReplaceAll(out, []byte("\n"), []byte("\r\n"))
	}
	return out
}

// decoded returns a lock's text as Parse sees it, or as it is if Parse would refuse it.
func decoded(content []byte) string {
	if text, err := textfile.Read(bytes.NewReader(content), maxBytes); err == nil {
		return string(text)
	}
	return strings.TrimPrefix(string(content), "\uFEFF")
}

// outerWords returns the words of a line, or none if it is indented, as a field's is.
func outerWords(line string) []string {
	if strings.HasPrefix(line, " ") {
		return nil
	}
	return strings.Fields(line)
}
