package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	workDirPrefix = "jetway-work-"
	lockName      = "lock"
	// maxTempDir leaves room, within the 104 bytes that the path of a Unix
	// socket may have, for the work folder and what is beneath it.
	maxTempDir = 48
)

// A workDir is the private folder of one process. Its files hold secrets, so a
// lock marks it as in use, and the next process removes one that a crash left.
type workDir struct {
	path string
	lock *flock.Flock
}

func newWorkDir() (*workDir, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil || len(parent) > maxTempDir {
		parent = "/tmp"
	}
	sweep(parent)
	path, err := os.MkdirTemp(parent, workDirPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make a work folder; the provider needs a writable TMPDIR: %w", err)
	}
	// The lock gets its name only when it is held, so no sweep finds it free.
	w := &workDir{path: path, lock: flock.New(filepath.Join(path, lockName+".new"))}
	if err = w.lock.Lock(); err == nil {
		err = os.Rename(w.lock.Path(), filepath.Join(path, lockName))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock the work folder: %w", err), w.remove())
	}
	return w, nil
}

// sweep removes the work folders of dead processes. Those of other users are
// out of reach, and are passed over.
func sweep(parent string) {
	locks, _ := filepath.Glob(filepath.Join(parent, workDirPrefix+"*", lockName))
	for _, path := range locks {
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if free, _ := lock.TryLock(); free {
			_ = (&workDir{path: filepath.Dir(path), lock: lock}).remove()
		}
	}
}

func (w *workDir) remove() error { return errors.Join(os.RemoveAll(w.path), w.lock.Close()) }
