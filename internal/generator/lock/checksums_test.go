package lock_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator/lock"
)

func TestChecksums(t *testing.T) {
	a, b := "sha256:"+strings.Repeat("a", 64), "sha256:"+strings.Repeat("b", 64)
	want := lock.Checksums{"linux_amd64": a, "linux_arm64": b}
	for _, original := range []string{formatOne(t), "\uFEFF" + strings.ReplaceAll(formatOne(t), "\n", "\r\n")} {
		pinned := lock.WithChecksums(lock.WithChecksums([]byte(original), lock.Checksums{"darwin_arm64": a}), want)
		parsed, err := lock.Parse(pinned)
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range []lock.Checksums{parsed.Checksums, lock.Pinned(pinned, parsed.Source, parsed.Version)} {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("checksums (-want +got):\n%s", diff)
			}
		}
		if got := lock.Pinned(pinned, parsed.Source, "9.9.9"); len(got) != 0 {
			t.Errorf("another release got the checksums %v", got)
		}
		if string(lock.WithChecksums(pinned, nil)) != original {
			t.Error("pinning changed more than the checksums")
		}
	}
	for lines, want := range map[string]string{
		"checksum linux_amd64 " + a[:20]:                            "a checksum is written",
		"checksum linux/amd64 " + a:                                 "a checksum is written",
		"checksum linux_amd64 " + a + "\nchecksum linux_amd64 " + b: "linux_amd64 has two checksums",
	} {
		if _, err := lock.Parse([]byte(strings.Replace(formatOne(t), "\napi ", "\n"+lines+"\napi ", 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %q, got %v, want %q", lines, err, want)
		}
	}
}
