package crds

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// openRevision reads what was at a path in a git revision. It changes nothing in
// the repository or its work tree.
func openRevision(ctx context.Context, revision, at string) (*Source, error) {
	at, err := filepath.Abs(at)
	if err != nil {
		return nil, err
	}
	// The path itself may be a file, or may be gone by now.
	dir, rest := at, ""
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir, rest = filepath.Dir(dir), path.Join(filepath.Base(dir), rest)
	}
	prefix, err := git(ctx, dir, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("%s is not a file or a folder, and cannot be a git revision: %w", revision, err)
	}
	listing, err := git(ctx, dir, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision)
	if err != nil {
		return nil, fmt.Errorf("%s is not a file, a folder or a git revision: %w", revision, err)
	}
	t := &gitTree{revision: revision, blobs: map[string]string{}}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if words := strings.Fields(about); len(words) == 3 && words[1] == "blob" {
			t.blobs[name] = words[2]
		}
	}

	reader := exec.CommandContext(ctx, "git", "-C", dir, "cat-file", "--batch")
	requests, err := reader.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := reader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := reader.Start(); err != nil {
		return nil, err
	}
	defer func() {
		requests.Close()
		_ = reader.Wait() // Any failure has already failed a read.
	}()
	t.requests, t.replies = requests, bufio.NewReader(replies)
	inTree := path.Join(".", strings.TrimSuffix(prefix, "\n"), rest)
	return open(t, inTree, revision+":"+inTree)
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", fmt.Errorf("git says: %s", bytes.TrimSpace(exit.Stderr))
	}
	return string(out), err
}

// A gitTree takes paths from the top of the repository.
type gitTree struct {
	revision string
	blobs    map[string]string
	requests io.Writer
	replies  *bufio.Reader
}

func (t *gitTree) list(dir string) []string {
	prefix := strings.TrimPrefix(filepath.ToSlash(dir)+"/", "./")
	var names []string
	for file := range t.blobs {
		if rest, inside := strings.CutPrefix(file, prefix); inside {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *gitTree) read(file string) ([]byte, error) {
	id, ok := t.blobs[filepath.ToSlash(file)]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: t.revision + ":" + file, Err: fs.ErrNotExist}
	}
	if _, err := fmt.Fprintln(t.requests, id); err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Fscanf(t.replies, id+" blob %d\n", &size); err != nil {
		return nil, fmt.Errorf("git cannot read %s:%s: %w", t.revision, file, err)
	}
	content := make([]byte, size+1) // A line break follows it.
	_, err := io.ReadFull(t.replies, content)
	return content[:size], err
}
