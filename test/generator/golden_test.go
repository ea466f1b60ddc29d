package generator

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/oracle"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	for _, name := range archives(t) {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			out := generate(t, input(t, name, "x"), dir)

			path := "testdata/" + name + ".txtar"
			archive, err := txtar.ParseFile(path)
			check.Must(t, err)
			for i, f := range archive.Files {
				file, isGolden := strings.CutPrefix(f.Name, "want/")
				if !isGolden {
					continue
				}
				got := view(t, out, dir, file)
				if diff := cmp.Diff(string(f.Data), string(got)); diff != "" && !*update {
					t.Errorf("%s (-want +got):\n%s", file, diff)
				}
				archive.Files[i].Data = got
			}
			if *update {
				writeFile(t, path, txtar.Format(archive))
			}
		})
	}
}

// view returns a generated file, or for a name in capitals a digest of the output.
func view(t *testing.T, out *generator.Output, dir, name string) []byte {
	var b bytes.Buffer
	switch name {
	case "FILES":
		fmt.Fprintln(&b, strings.Join(slices.Sorted(maps.Keys(snapshot(t, dir))), "\n"))
	case "NAMES":
		for _, r := range out.Description.Resources {
			fmt.Fprintf(&b, "%s %s: %s %s.%s\n", r.Mode, r.TerraformType, r.Kind, r.Plural, r.Group)
			for _, note := range r.Notes {
				fmt.Fprintln(&b, "   ", note)
			}
		}
	case "DESCRIPTION":
		text, err := json.Marshal(out.Description)
		check.Must(t, err)
		text, err = yaml.JSONToYAML(text)
		check.Must(t, err)
		b.Write(text)
	case "REFERENCES":
		for _, r := range out.Description.Resources {
			for _, ref := range r.References {
				fmt.Fprintf(&b, "%s.%s: %s %s.%s\n    %s\n", r.TerraformType, ref.Field, ref.TargetMode, ref.Target, ref.Attribute, ref.Reason)
			}
		}
	case "RULES":
		for _, r := range out.Description.Resources {
			crd := oracle.ReadCRD(t, filepath.Join(dir, "package", "crds", r.Group+"_"+r.Plural+".yaml"))
			for _, rule := range crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].XValidations {
				fmt.Fprintf(&b, "%s: %s\n    %s\n", r.Kind, rule.Message, rule.Rule)
			}
		}
	default:
		return readFile(t, dir, name)
	}
	return b.Bytes()
}

// snapshot returns the content of every file in dir.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(readFile(t, dir, path))
		}
		return err
	}))
	return files
}

// The same input gives the same bytes, is not changed by its use, and gives Go
// that gofmt leaves alone.
func TestReproducible(t *testing.T) {
	for _, name := range append(archives(t), "deep", "sdk") {
		t.Run(name, func(t *testing.T) {
			in, dir := input(t, name, "x"), t.TempDir()
			generate(t, in, dir)
			for range 3 {
				again, err := generator.Generate(t.Context(), in)
				check.Must(t, err)
				changes, err := again.Check(dir)
				check.Must(t, err)
				if stale := changes.Stale(); len(stale) > 0 {
					t.Fatalf("a second run differs in %v", stale)
				}
			}
			for path, content := range snapshot(t, dir) {
				if filepath.Ext(path) != ".go" {
					continue
				}
				formatted, err := format.Source([]byte(content))
				check.Must(t, err)
				if diff := cmp.Diff(content, string(formatted)); diff != "" {
					t.Errorf("gofmt changes %s:\n%s", path, diff)
				}
			}
		})
	}
}

// What SDKv2 knows beyond Terraform's JSON reaches the types, the docs and the example.
func TestSDKFacts(t *testing.T) {
	dir := t.TempDir()
	generate(t, input(t, "sdk", "x"), dir)
	for file, wanted := range map[string][]string{
		"apis/shared/v1alpha1/zz_disk_types.go": {
			"// The default is `10`.\n\tSizeGb *int64 ", "Ratio *apis.Number ", "MaxItems=2\n\tPorts []int64 ",
			"// Required. Changing it replaces the resource.\n\tZone ", "// Conflicts with namePrefix.\n\tName ",
		},
		"docs/reference/disk.md":                  {"| `sizeGb` | integer | optional | The default is `10`. |", "Set exactly one of image, snapshot."},
		"examples/generated/namespaced/disk.yaml": {"  forProvider:\n    image: example\n    zone: example\n"},
	} {
		got := string(readFile(t, dir, file))
		for _, want := range wanted {
			if !strings.Contains(strings.Join(strings.FieldsFunc(got, isSpace), " "), strings.Join(strings.FieldsFunc(want, isSpace), " ")) {
				t.Errorf("%s lacks %q:\n%s", file, want, got)
			}
		}
	}
}

func isSpace(r rune) bool { return r == ' ' }
