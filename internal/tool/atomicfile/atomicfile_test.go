package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

// wantOnly checks a file, and that nothing else is in its folder.
func wantOnly(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	check.Must(t, err)
	info, err := os.Lstat(path)
	check.Must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	check.Must(t, err)
	if string(got) != content || info.Mode() != mode || len(entries) != 1 {
		t.Errorf("got %q with the mode %v among %v, want only %q with %v", got, info.Mode(), entries, content, mode)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "new", "file"), filepath.Join(t.TempDir(), "link")
	check.Must(t, atomicfile.Write(path, []byte("old")))
	check.Must(t, os.Chmod(path, 0o700))
	check.Must(t, os.Symlink(path, link))
	check.Must(t, atomicfile.Write(link, []byte("new")))
	wantOnly(t, path, "new", 0o700)
}

func TestWritePrivateTakesPermissionsAway(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	check.Must(t, os.WriteFile(path, []byte("old"), 0o644))
	check.Must(t, atomicfile.WritePrivate(path, []byte("new")))
	wantOnly(t, path, "new", 0o600)
}

func TestADiscardedFileChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	check.Must(t, os.WriteFile(path, []byte("old"), 0o600))
	file, err := atomicfile.Create(path, 0o644)
	check.Must(t, err)
	_, err = file.WriteString("new")
	check.Must(t, err)
	file.Discard()
	wantOnly(t, path, "old", 0o600)
}
