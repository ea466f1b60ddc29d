package lock

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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
// of another release. It reads no further than the first kind, and leaves it to
// [Parse] to report mistakes.
func Pinned(content []byte, source, version string) Checksums {
	p := parser{lock: &Lock{}}
	ofRelease := false
	for line := range bytes.Lines(content) {
		words := strings.Fields(string(line))
		if len(words) > 0 && line[0] == ' ' {
			break
		} else if len(words) > 0 && words[0] == checksumWord {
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
// the line that names the release. All else stays as it is.
func WithChecksums(content []byte, checksums Checksums) []byte {
	out := make([]byte, 0, len(content))
	for line := range bytes.Lines(content) {
		if !bytes.HasPrefix(line, []byte(checksumWord+" ")) {
			out = append(out, line...)
		}
		if bytes.HasPrefix(line, []byte("terraform ")) {
			end := line[len(bytes.TrimRight(line, "\r\n")):]
			for _, platform := range slices.Sorted(maps.Keys(checksums)) {
				out = fmt.Appendf(out, "%s %s %s%s", checksumWord, platform, checksums[platform], end)
			}
		}
	}
	return out
}
