//go:build !unit && linux

package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// A machine has an empty home, a shared temporary folder, and a mirror with one archive.
type machine struct{ home, tmp, mirror, digest string }

func newMachine(t *testing.T) machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check.Must(t, err)
	m := machine{home: filepath.Join(root, "home"), tmp: filepath.Join(root, "tmp"), mirror: filepath.Join(root, "mirror")}
	check.Must(t, errors.Join(os.Chmod(root, 0o700), os.Chmod(filepath.Dir(root), 0o700),
		os.Mkdir(m.home, 0o755), os.Mkdir(m.tmp, 0o700), os.Chmod(m.tmp, fs.ModeSticky|0o777)))
	archive := filepath.Join(m.mirror, acme.String(), "terraform-provider-acme_1.0.0_"+platform+".zip")
	write(t, archive, zipOf(t, "terraform-provider-acme", "genuine"))
	m.digest, err = fileDigest(archive)
	check.Must(t, err)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", m.home)
	t.Setenv("TMPDIR", m.tmp)
	return m
}

// plant makes dir a cache with another program in the plugin's place.
func (m machine) plant(t *testing.T, dir string, mode fs.FileMode) string {
	write(t, filepath.Join(dir, "unpacked", m.digest, "terraform-provider-acme"), "planted")
	check.Must(t, os.Chmod(dir, mode))
	return dir
}

func TestThePrivateCache(t *testing.T) {
	const inHome, inTmp = "home/.cache/jetway/plugins/", "tmp/" + tempCachePrefix
	for purpose, c := range map[string]struct {
		prepare func(*testing.T, machine)
		want    string
	}{
		"is in the user's cache folder":       {func(*testing.T, machine) {}, inHome},
		"is in the temporary one if homeless": {func(t *testing.T, _ machine) { t.Setenv("HOME", "") }, inTmp},
		"or if the home cannot be written":    {func(t *testing.T, m machine) { write(t, filepath.Join(m.home, ".cache"), "a file") }, inTmp},
		"is no folder that others can write": {func(t *testing.T, m machine) {
			m.plant(t, filepath.Join(m.home, ".cache/jetway/plugins"), 0o777)
			m.plant(t, filepath.Join(m.tmp, tempCachePrefix+"0"), 0o770)
		}, inTmp},
		"is no folder that others can replace": {func(t *testing.T, m machine) {
			m.plant(t, filepath.Join(m.home, ".cache/jetway/plugins"), 0o700)
			check.Must(t, os.Chmod(filepath.Join(m.home, ".cache"), 0o777))
		}, inTmp},
		"is no link in the temporary folder": {func(t *testing.T, m machine) {
			t.Setenv("HOME", "")
			check.Must(t, os.Symlink(m.plant(t, filepath.Join(m.home, "target"), 0o700), filepath.Join(m.tmp, tempCachePrefix+"0")))
		}, inTmp},
	} {
		t.Run(purpose, func(t *testing.T) {
			m := newMachine(t)
			c.prepare(t, m)
			first, err := FindPlugin(t.Context(), "no-cli", acme, "1.0.0", m.mirror, "")
			check.Must(t, err)
			content, err := os.ReadFile(first)
			check.Must(t, err)
			check.Equal(t, "the plugin", string(content), "genuine")
			if want := filepath.Dir(m.home) + "/" + c.want; !strings.HasPrefix(first, want) {
				t.Errorf("the plugin is at %s, want it in %s", first, want)
			}
			cache, _, _ := strings.Cut(first, "/unpacked/")
			info, err := os.Lstat(cache)
			check.Must(t, err)
			check.Equal(t, "the cache's mode", info.Mode(), fs.ModeDir|0o700)

			again, err := FindPlugin(t.Context(), "no-cli", acme, "1.0.0", m.mirror, "")
			check.Must(t, err)
			check.Equal(t, "the plugin at the next start", again, first)
		})
	}
}

func TestAnUnpackedMirrorNeedsNoCache(t *testing.T) {
	m := newMachine(t)
	write(t, filepath.Join(unpackedRelease(m.mirror, acme, "2.0.0"), "terraform-provider-acme"), "")
	_, err := FindPlugin(t.Context(), "no-cli", acme, "2.0.0", m.mirror, "")
	check.Must(t, err)
	made, err := filepath.Glob(filepath.Join(filepath.Dir(m.home), "[ht]*", "*"))
	check.Must(t, err)
	check.Equal(t, "the files made", made, nil)
}

// handedOver shows a folder as another user's, which only root could make it.
type handedOver struct{ fs.FileInfo }

func (handedOver) Sys() any { return &syscall.Stat_t{Uid: uint32(os.Geteuid() + 1)} }

func TestAFolderOfAnotherUserIsNotTrusted(t *testing.T) {
	dir := t.TempDir()
	check.Must(t, os.Chmod(dir, 0o700))
	ours, err := os.Lstat(dir)
	check.Must(t, err)
	check.Equal(t, "ours, as a cache and above one", []bool{isOursAlone(ours), guardsEntries(ours)}, []bool{true, true})
	theirs := handedOver{ours}
	check.Equal(t, "theirs, as a cache and above one", []bool{isOursAlone(theirs), guardsEntries(theirs)}, []bool{false, false})
}
