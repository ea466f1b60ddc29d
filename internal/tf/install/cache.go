package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// tempCachePrefix starts the name of a cache in the temporary folder. The rest is random.
const tempCachePrefix = "jetway-cache-"

// A cache returns the absolute path of the folder for downloads and unpacked
// archives. It is a function so that a plugin which needs no folder makes none.
type cache func() (string, error)

// cacheAt returns the cache in dir, or the user's private one if dir is empty.
func cacheAt(dir string) cache {
	if dir == "" {
		return privateCache
	}
	return func() (string, error) { return filepath.Abs(dir) }
}

// privateCache returns a folder in which no other user can have put a plugin. It is
// in the user's cache folder, or else, as in many pods, in the temporary one.
func privateCache() (string, error) {
	if dir, ok := userCache(); ok {
		return dir, nil
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(parent) // A folder that cannot be listed may still take a new cache.
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); strings.HasPrefix(entry.Name(), tempCachePrefix) && isPrivate(dir) {
			return dir, nil
		}
	}
	dir, err := os.MkdirTemp(parent, tempCachePrefix)
	if err != nil {
		return "", fmt.Errorf("cannot make a private folder for the plugin; set XDG_CACHE_HOME or TMPDIR to a writable one: %w", err)
	}
	return dir, nil
}

// userCache reports false if the folder cannot be made, or if another user could
// write in it or put another in its place.
func userCache() (string, bool) {
	root, err := os.UserCacheDir()
	if err != nil || !filepath.IsAbs(root) {
		return "", false
	}
	dir := filepath.Join(root, "jetway", "plugins")
	if os.MkdirAll(dir, 0o700) != nil {
		return "", false
	}
	// A link could be turned elsewhere after the check, so the result has none.
	if dir, err = filepath.EvalSymlinks(dir); err != nil || !isPrivate(dir) {
		return "", false
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if parent, err := os.Lstat(filepath.Dir(at)); err != nil || !guardsEntries(parent) {
			return "", false
		}
	}
	return dir, true
}

// isPrivate reports whether dir is a folder, and no link, that only this user can enter.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.Mode().Type() == fs.ModeDir && isOursAlone(info)
}
