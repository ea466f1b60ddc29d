package crds

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

// clusterWord stands for the CRDs that a cluster has.
const clusterWord = "cluster"

// Diff compares two APIs. Each is a project, a folder or a file of CRDs, a git
// revision with an optional :PATH, or the word cluster.
func Diff(ctx context.Context, before, after string, access Access) (compat.Changes, error) {
	switch {
	case before == clusterWord && after == clusterWord:
		return nil, errors.New("only one side can be the cluster")
	case before == clusterWord:
		files, live, err := withCluster(ctx, after, access)
		return compat.CRDs(live, files), err
	case after == clusterWord:
		files, live, err := withCluster(ctx, before, access)
		return compat.CRDs(files, live), err
	}
	old, err := locate(ctx, before, after)
	if err != nil {
		return nil, err
	}
	now, err := locate(ctx, after, before)
	if err != nil {
		return nil, err
	}
	return compare(ctx, old, now)
}

// locate opens one side. A revision without a path takes that of the other side.
func locate(ctx context.Context, arg, other string) (*Source, error) {
	if exists(arg) {
		return Open(arg)
	}
	revision, path, hasPath := strings.Cut(arg, ":")
	if !hasPath && other != clusterWord && exists(other) {
		path = other
	} else if !hasPath {
		_, path, _ = strings.Cut(other, ":")
	}
	return openRevision(ctx, revision, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func compare(ctx context.Context, old, now *Source) (compat.Changes, error) {
	// Parsing is most of the cost, and a release leaves most CRDs as they were.
	before, err := old.parse(ctx, without(old.documents, now.documents), false)
	if err != nil {
		return nil, err
	}
	after, err := now.parse(ctx, without(now.documents, old.documents), false)
	if err != nil {
		return nil, err
	}
	changes := compat.CRDs(before, after)
	if old.lock == nil || now.lock == nil {
		return changes, nil
	}

	var locks [2]*lock.Lock
	for i, s := range []*Source{old, now} {
		if locks[i], err = lock.Parse(s.lock); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
	}
	for _, c := range compat.Locks(locks[0], locks[1]) {
		if c.BeyondCRDs {
			changes = append(changes, c)
		}
	}
	changes.Sort()
	return changes, nil
}

func without(documents, others []manifest.Document) []manifest.Document {
	known := make(map[[sha256.Size]byte]bool, len(others))
	for _, d := range others {
		known[sha256.Sum256(d.Body())] = true
	}
	return slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return known[sha256.Sum256(d.Body())] })
}

// withCluster returns the CRDs that arg names, and the cluster's of the same provider.
func withCluster(ctx context.Context, arg string, access Access) (files, live []*compat.CRD, err error) {
	source, err := locate(ctx, arg, clusterWord)
	if err != nil {
		return nil, nil, err
	}
	if files, err = source.parse(ctx, source.documents, false); err != nil {
		return nil, nil, err
	}
	cluster, err := Connect(access)
	if err != nil {
		return nil, nil, err
	}
	live, err = cluster.definitions(ctx, related(files, source.oneFile))
	return files, live, err
}

// related returns a test for the name of a CRD that belongs with the given ones:
// it is in one of their groups, or in a group under that of their ProviderConfig.
func related(crds []*compat.CRD, onlyThese bool) func(name string) bool {
	known := map[string]bool{}
	var roots []string
	for _, crd := range crds {
		known[crd.Name], known[crd.Spec.Group] = true, !onlyThese
		if crd.Spec.Names.Kind == "ProviderConfig" && !onlyThese {
			roots = append(roots, crd.Spec.Group)
		}
	}
	return func(name string) bool {
		_, group, _ := strings.Cut(name, ".")
		_, root, _ := strings.Cut(group, ".")
		return known[name] || known[group] || slices.Contains(roots, root)
	}
}
