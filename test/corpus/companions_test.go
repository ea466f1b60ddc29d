//go:build corpus

package corpus

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

// Every write-only argument in the schema leads the runtime to the companion that testdata pins.
func (p *provider) testCompanions(t *testing.T) {
	pinned, err := os.ReadFile(filepath.Join("testdata", "companions.txt"))
	check.Must(t, err)
	var got, want []string
	for line := range strings.Lines(string(pinned)) {
		if strings.HasPrefix(line, p.name+"_") {
			want = append(want, strings.TrimSpace(line))
		}
	}
	roots := p.managedRoots(t)
	for name, s := range p.raw.ResourceSchemas {
		for _, argument := range writeOnlyPaths(s.Block, "") {
			root := roots[name]
			path := convert.PatternPath(root, argument)
			field := convert.TypeAt(root, path[:len(path)-1]).Field(path[len(path)-1].Name)
			companion := convert.Companion(root, convert.Node{Path: path, Field: field})
			got = append(got, fmt.Sprint(name, " ", argument, " ", cmp.Or(companion.Pattern(), "none")))
		}
	}
	slices.Sort(got)
	check.Equal(t, "the write-only arguments and their companions", got, want)
}

// managedRoots reads the generated descriptors, by resource type.
func (p *provider) managedRoots(t *testing.T) map[string]*descriptor.Type {
	files, err := filepath.Glob(filepath.Join(p.dir, "internal", "controller", "descriptors", "*.json"))
	check.Must(t, err)
	roots := map[string]*descriptor.Type{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		check.Must(t, err)
		r, err := descriptor.Decode(string(text))
		check.Must(t, err)
		if r.Mode == tf.Managed {
			roots[r.Type] = r.Root
		}
	}
	return roots
}

// writeOnlyPaths lists the write-only arguments of a block, without their members.
func writeOnlyPaths(block *tfjson.SchemaBlock, prefix string) (paths []string) {
	for name, a := range block.Attributes {
		if a.WriteOnly {
			paths = append(paths, prefix+name)
		} else if nested := a.AttributeNestedType; nested != nil {
			paths = append(paths, writeOnlyPaths(&tfjson.SchemaBlock{Attributes: nested.Attributes}, prefix+name+".")...)
		}
	}
	for name, nested := range block.NestedBlocks {
		paths = append(paths, writeOnlyPaths(nested.Block, prefix+name+".")...)
	}
	return paths
}
