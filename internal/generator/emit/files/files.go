// Package files holds generated files in memory, compares them with a folder,
// and writes them there all at once or not at all.
package files

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Job prints one file.
type Job struct {
	// Path is relative to the output folder, with slashes.
	Path  string
	Print func() ([]byte, error)
}

// A File is the result of a Job.
type File struct {
	Path    string
	Content []byte
}

// maxName is the longest file name that common file systems take.
const maxName = 255

// Print runs the jobs in parallel, and returns their files in order of path.
// Calls of progress do not overlap.
func Print(ctx context.Context, jobs []Job, progress func(done, total int)) ([]File, error) {
	if err := checkPaths(jobs); err != nil {
		return nil, err
	}
	all := make([]File, len(jobs))
	var (
		mu   sync.Mutex
		done int
	)
	err := each(ctx, len(jobs), func(i int) error {
		content, err := jobs[i].Print()
		if err != nil {
			return fmt.Errorf("cannot generate %s: %w", jobs[i].Path, err)
		}
		all[i] = File{Path: jobs[i].Path, Content: content}
		if progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(done, len(jobs))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// checkPaths makes sure that no file would replace another, on any file system.
func checkPaths(jobs []Job) error {
	seen := make(map[string]bool, len(jobs))
	for _, job := range jobs {
		key := strings.ToLower(job.Path)
		if seen[key] {
			return fmt.Errorf("two generated files have the path %s", job.Path)
		}
		seen[key] = true
		if name := key[strings.LastIndexByte(key, '/')+1:]; len(name) > maxName {
			return fmt.Errorf("the file name %s is longer than %d characters: choose a shorter group or plural", name, maxName)
		}
	}
	return nil
}

// each calls do for 0 to n-1 on all processors, and stops at the first error.
func each(ctx context.Context, n int, do func(i int) error) error {
	g, running := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && running.Err() == nil; i++ {
		g.Go(func() error { return do(i) })
	}
	return cmp.Or(g.Wait(), context.Cause(ctx))
}
