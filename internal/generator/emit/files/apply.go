package files

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// Generated files are source code, for all to read.
const (
	fileMode   = 0o644
	folderMode = 0o755
)

// Apply carries out the plan in dir, or leaves dir as it was.
//
// New content is written to a staging folder first, which is where a full disk
// or an interrupt strikes. The files then change places by renaming, and a
// failure renames them back.
func (p Plan) Apply(ctx context.Context, dir string) error {
	if len(p.fresh)+len(p.Removed) == 0 {
		return nil
	}
	tx := &transaction{folders: map[string]bool{}}
	if err := tx.run(ctx, dir, p); err != nil {
		if undoErr := tx.undo(); undoErr != nil {
			return fmt.Errorf("%w; some files could not be put back, and are kept in %s: %w", err, tx.staging, undoErr)
		}
		return fmt.Errorf("cannot write to %s, which is unchanged: %w", dir, err)
	}
	for _, removed := range p.Removed {
		// Remove fails, and so ends the climb, at a folder that is not empty.
		for folder := path.Dir(removed); folder != "." && removeFolder(filepath.Join(dir, folder)); {
			folder = path.Dir(folder)
		}
	}
	if err := os.RemoveAll(tx.staging); err != nil {
		return fmt.Errorf("the files are written, but their staging folder is left behind: %w", err)
	}
	return nil
}

func removeFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir() && os.Remove(name) == nil
}

type transaction struct {
	staging string
	// folders are known to exist.
	folders map[string]bool
	// steps undo what was done, when run backwards.
	steps []func() error
}

func (tx *transaction) run(ctx context.Context, dir string, p Plan) error {
	if err := tx.makeFolder(filepath.Clean(dir)); err != nil {
		return err
	}
	var err error
	if tx.staging, err = os.MkdirTemp(dir, ".jetway-staging-"); err != nil {
		return err
	}
	tx.steps = append(tx.steps, func() error { return os.RemoveAll(tx.staging) })
	staged := func(age string, i int) string { return filepath.Join(tx.staging, age+strconv.Itoa(i)) }
	if err := each(ctx, len(p.fresh), func(i int) error {
		return os.WriteFile(staged("new", i), p.fresh[i].Content, fileMode)
	}); err != nil {
		return err
	}

	for i, name := range slices.Concat(p.Removed, p.Changed) {
		if err := tx.rename(filepath.Join(dir, name), staged("old", i)); err != nil {
			return err
		}
	}
	for i, f := range p.fresh {
		target := filepath.Join(dir, f.Path)
		if err := tx.makeFolder(filepath.Dir(target)); err != nil {
			return err
		}
		if err := tx.rename(staged("new", i), target); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	tx.steps = append(tx.steps, func() error { return os.Rename(to, from) })
	return nil
}

func (tx *transaction) makeFolder(name string) error {
	if tx.folders[name] {
		return nil
	}
	if parent := filepath.Dir(name); parent != name {
		if err := tx.makeFolder(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(name, folderMode); err == nil {
		tx.steps = append(tx.steps, func() error { removeFolder(name); return nil })
	} else if info, statErr := os.Stat(name); statErr != nil || !info.IsDir() {
		return err
	}
	tx.folders[name] = true
	return nil
}

// undo stops at its first failure, so that the staging folder keeps the old files.
func (tx *transaction) undo() error {
	for _, step := range slices.Backward(tx.steps) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
