package dev

import (
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jetway-io/jetway/internal/generator/config"
)

const watchInterval = 300 * time.Millisecond

// A watcher notices edits by reading the files again. That works with editors
// which save by renaming, and on file systems that send no notifications.
type watcher struct {
	dir string
	// main is the folder of the provider's main package.
	main string
	// deployed is what the last attempt started from, and seen what the last look found.
	deployed, seen digests
}

// digests has an entry for each file that can be read.
type digests map[string][sha256.Size]byte

func (w *watcher) lock() string { return filepath.Join(w.dir, config.LockName) }

// read covers the lock, which `jetway upgrade` and --accept-breaking change.
func (w *watcher) read() digests {
	files := []string{filepath.Join(w.dir, config.FileName), w.lock()}
	entries, _ := os.ReadDir(w.main) // The build reports a folder that is missing.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".go" {
			files = append(files, filepath.Join(w.main, entry.Name()))
		}
	}
	d := digests{}
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil {
			d[file] = sha256.Sum256(content)
		}
	}
	return d
}

// noteInputs comes before an attempt, so that an edit made during it is not missed.
func (w *watcher) noteInputs() {
	if cfg, err := config.Load(w.dir); err == nil {
		w.main = filepath.Join(cfg.Output, "cmd", "provider")
	}
	w.deployed = w.read()
}

// noteLock keeps the generator's own write from counting as an edit.
func (w *watcher) noteLock() {
	if digest, ok := w.read()[w.lock()]; ok {
		w.deployed[w.lock()] = digest
	}
}

// changed names a file that was edited, once two looks in a row agree.
func (w *watcher) changed() string {
	now := w.read()
	settled := maps.Equal(now, w.seen)
	if w.seen = now; !settled {
		return ""
	}
	for _, file := range slices.Concat(slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(w.deployed))) {
		if now[file] != w.deployed[file] {
			return file
		}
	}
	return ""
}
