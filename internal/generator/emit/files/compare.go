package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Owner says which files on disk came from an earlier run.
type Owner struct {
	// Folders are searched for such files. They may hold other people's too.
	Folders []string
	// Wrote recognises a file by its path and its first bytes.
	Wrote func(path string, head []byte) bool
}

const headBytes = 256

// Changes are the ways in which a folder differs from the wanted files. Paths are
// relative to the folder, with slashes, and in order.
type Changes struct {
	Added, Changed, Removed []string
}

// Stale returns all the paths, in order.
func (c Changes) Stale() []string {
	return slices.Sorted(slices.Values(slices.Concat(c.Added, c.Changed, c.Removed)))
}

// A Plan is what would bring a folder up to date.
type Plan struct {
	Changes
	// fresh are the files that are added or changed.
	fresh []File
}

// Compare finds how dir differs from the wanted files, which are in order of path.
func Compare(ctx context.Context, dir string, wanted []File, owner Owner) (Plan, error) {
	missing, same := make([]bool, len(wanted)), make([]bool, len(wanted))
	err := each(ctx, len(wanted), func(i int) error {
		content, err := os.ReadFile(filepath.Join(dir, wanted[i].Path))
		if missing[i] = errors.Is(err, fs.ErrNotExist); err != nil && !missing[i] {
			return fmt.Errorf("cannot compare %s with what is on disk: %w", wanted[i].Path, err)
		}
		same[i] = bytes.Equal(content, wanted[i].Content)
		return nil
	})
	if err != nil {
		return Plan{}, err
	}

	var plan Plan
	for i, f := range wanted {
		switch {
		case missing[i]:
			plan.Added, plan.fresh = append(plan.Added, f.Path), append(plan.fresh, f)
		case !same[i]:
			plan.Changed, plan.fresh = append(plan.Changed, f.Path), append(plan.fresh, f)
		}
	}
	for _, folder := range owner.Folders {
		stale, err := leftovers(dir, folder, wanted, owner)
		if err != nil {
			return Plan{}, fmt.Errorf("cannot look for stale files in %s: %w", filepath.Join(dir, folder), err)
		}
		plan.Removed = append(plan.Removed, stale...)
	}
	slices.Sort(plan.Removed)
	return plan, nil
}

// leftovers returns the owner's files in one folder that are no longer wanted.
// It follows no link inside the folder.
func leftovers(dir, folder string, wanted []File, owner Owner) ([]string, error) {
	var stale []string
	root := os.DirFS(filepath.Clean(dir))
	err := fs.WalkDir(root, folder, func(path string, entry fs.DirEntry, err error) error {
		if path == folder && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if _, found := slices.BinarySearchFunc(wanted, path, func(f File, path string) int { return strings.Compare(f.Path, path) }); found {
			return nil
		}
		head, err := readHead(root, path)
		if err == nil && owner.Wrote(path, head) {
			stale = append(stale, path)
		}
		return err
	})
	return stale, err
}

func readHead(root fs.FS, path string) ([]byte, error) {
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, headBytes))
}
