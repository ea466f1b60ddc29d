package project

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

// A new project's API is a draft: generation neither keeps to its lock nor refuses a break.
//
// To take a published API for a draft would do harm, so a draft needs proof. That is a file
// which is never committed, and which fits only the folder and the lock that it was written for.
// So the API counts as published in any clone or copy, and wherever there is doubt.

// LocalFolder holds what a project never commits.
const LocalFolder = ".jetway"

// PublishedNote tells an author that [Publish] has ended a draft.
const PublishedNote = "The API now counts as published, so Jetway keeps to " + config.LockName + " from here on. Commit that file."

const draftNote = "Nothing is published yet, so the break was allowed. That ends when you commit " + config.LockName + ", or package the provider."

// MakeLocalFolder makes a folder that ignores itself, so it is safe in a project whose .gitignore does not know it.
func MakeLocalFolder(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, LocalFolder), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, LocalFolder, ".gitignore"), []byte("*\n"), 0o600)
}

func draftPath(dir string) string { return filepath.Join(dir, LocalFolder, "draft") }

func draftProof(dir string, lockText []byte) (root string, proof []byte, err error) {
	if root, err = filepath.Abs(dir); err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	return root, fmt.Appendf(nil, "While this file is here, the API is not published. Remove it to have Jetway keep to %s.\n%x\n",
		config.LockName, sha256.Sum256(slices.Concat([]byte(root+"\x00"), lockText))), err
}

// Publish ends the draft of the project that holds a file or a folder, if there is one.
func Publish(path string) (wasDraft bool, err error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return false, err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, config.FileName)); err == nil {
			break
		}
	}
	return endDraft(dir)
}

func endDraft(dir string) (wasDraft bool, err error) {
	if _, err := os.Stat(draftPath(dir)); err != nil {
		return false, nil //nolint:nilerr // A proof that cannot be read proves nothing.
	}
	return true, os.Remove(draftPath(dir))
}

// isDraft reports whether the project's API has never been published.
func (p *Project) isDraft(ctx context.Context) bool {
	written, err := os.ReadFile(draftPath(p.dir))
	if err != nil {
		return false
	}
	// The lock on disk counts, since an upgrade makes up one that is missing.
	lockText, lockErr := os.ReadFile(filepath.Join(p.dir, config.LockName))
	root, proof, err := draftProof(p.dir, lockText)
	fits := lockErr == nil && bytes.Equal(written, proof) || errors.Is(lockErr, fs.ErrNotExist) && p.config.Lock == nil
	return err == nil && fits && !mayBeCommitted(ctx, root)
}

// inputs returns the config to generate from, which for a draft has no lock.
func (p *Project) inputs(ctx context.Context) (cfg *config.Config, draft bool) {
	if !p.isDraft(ctx) {
		return p.config, false
	}
	cfg = new(*p.config)
	cfg.Lock = nil
	return cfg, true
}

// apiChanges compares two locks. A draft's changes have no remedies, which hold only for an API that keeps to its lock.
func apiChanges(before, after *lock.Lock, draft bool) compat.Changes {
	changes := compat.Locks(before, after)
	if draft {
		for i := range changes {
			changes[i].Remedy = ""
		}
	}
	return changes
}

// isNew reports whether the folder had no trace of an earlier generation: no lock, no snapshot and no package.
// A project that takes its API from another provider starts with a lock.
func (p *Project) isNew(planned *plan) bool {
	_, err := os.Lstat(filepath.Join(p.dir, snapshotName)) // Init writes it last.
	return p.config.Lock == nil && errors.Is(err, fs.ErrNotExist) &&
		slices.Contains(planned.Changes.Added, filepath.Join(p.config.Output, "package", "crossplane.yaml"))
}

// recordDraft follows the write of a lock. Only a new project starts a draft.
func (p *Project) recordDraft(planned *plan) error {
	if !planned.Draft && !p.isNew(planned) {
		_, err := endDraft(p.dir)
		return err
	}
	if planned.API.Break() {
		planned.Notes = append(planned.Notes, draftNote)
	}
	_, proof, err := draftProof(p.dir, planned.out.Lock)
	if err := errors.Join(err, MakeLocalFolder(p.dir)); err != nil {
		return err
	}
	return atomicfile.Write(draftPath(p.dir), proof)
}

// otherVersionControl marks the top of a checkout that git cannot speak for.
var otherVersionControl = []string{".hg", ".svn", ".jj", ".sl", ".bzr", ".fslckout"}

// mayBeCommitted is false only if dir is in no checkout, or git says that no commit has its lock.
func mayBeCommitted(ctx context.Context, dir string) bool {
	for top := dir; ; top = filepath.Dir(top) {
		has := func(name string) bool {
			_, err := os.Lstat(filepath.Join(top, name))
			return !errors.Is(err, fs.ErrNotExist)
		}
		switch {
		case has(".git"):
			log := exec.CommandContext(ctx, "git", "-C", dir, "rev-list", "--all", "--full-history", "--max-count=1", "--", config.LockName)
			// In a hook, these name the repository relative to another folder.
			log.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
				return strings.HasPrefix(entry, "GIT_DIR=") || strings.HasPrefix(entry, "GIT_WORK_TREE=")
			})
			commit, err := log.Output()
			return err != nil || len(commit) > 0
		case slices.ContainsFunc(otherVersionControl, has):
			return true
		case top == filepath.Dir(top):
			return false
		}
	}
}
