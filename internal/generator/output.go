package generator

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/emit/files"
	"github.com/jetway-io/jetway/internal/generator/emit/gocode"
	"github.com/jetway-io/jetway/internal/generator/emit/helm"
	"github.com/jetway-io/jetway/internal/generator/model"
)

// Output is a generated provider, held in memory.
type Output struct {
	Description Description
	Summary     Summary

	// Lock is the new content of jetway.lock. That file belongs beside jetway.yaml,
	// so Write and Check leave it to the caller.
	Lock []byte

	files []files.File
}

// Changes are the ways in which a folder differs from an [Output].
type Changes = files.Changes

// Check returns what Write would change in dir.
func (o *Output) Check(dir string) (Changes, error) {
	plan, err := files.Compare(context.Background(), dir, o.files, owner)
	return plan.Changes, err
}

// Write brings dir up to date, or fails and leaves it as it was. It rewrites
// only the files that differ, and removes only those that say Jetway made them.
func (o *Output) Write(ctx context.Context, dir string) (Changes, error) {
	plan, err := files.Compare(ctx, dir, o.files, owner)
	if err != nil {
		return Changes{}, err
	}
	if err := plan.Apply(ctx, dir); err != nil {
		return Changes{}, err
	}
	return plan.Changes, nil
}

var owner = files.Owner{
	Folders: []string{"apis", "internal/controller", "package/crds", "examples/generated", "docs/reference", helm.Folder},
	Wrote: func(name string, head []byte) bool {
		switch extension := path.Ext(name); {
		case extension == ".go", extension == ".yaml", extension == ".md", strings.HasPrefix(name, helm.Folder+"/"):
			firstLine, _, _ := bytes.Cut(head, []byte("\n"))
			return bytes.Contains(firstLine, []byte(model.Notice))
		case extension == ".json":
			// JSON has no comments, so descriptors go by their place and their start.
			return path.Dir(name) == gocode.DescriptorFolder && bytes.HasPrefix(head, []byte(`{"format":`))
		default:
			return false
		}
	},
}
