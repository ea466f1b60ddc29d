package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

func read(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Read("f", strings.NewReader(text), 1<<20)
	check.Must(t, err)
	return documents
}

func TestDocumentsKnowWhereTheyStand(t *testing.T) {
	// Each is the document's number, the lines before it, and its body.
	for text, want := range map[string][]string{
		"":                                 nil,
		"a: 1\n---\nb: 2":                  {"1 0 a: 1\n", "2 1 b: 2"},
		"a: 1\r--- # next\rb: 2\r\n":       {"1 0 a: 1\n", "2 1 b: 2\n"},
		"a: 1\n---\n---\nb: 2\n---\n":      {"1 0 a: 1\n", "2 2 b: 2\n"},
		"%YAML 1.1\n---\na: 1\n":           {"1 1 a: 1\n"},
		"a: |\n  ---\n---b: 2\n--- {c: 3}": {"1 0 a: |\n  ---\n---b: 2\n", "2 3 --- {c: 3}"},
		"\"a\": 1\n":                       {"1 0 \"a\": 1\n"},
		"{}\n...\n":                        {"1 0 {}"},
		"\n{\n}\n[]\n---\n{} {a}":          {"1 1 {\n}", "1 3 []", "2 5 {}", "2 5  {a}"},
	} {
		var got []string
		for _, d := range read(t, text) {
			got = append(got, fmt.Sprintf("%d %d %s", d.Number, d.Offset, d.Body()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestObjectsComeOutOfEveryKindOfList(t *testing.T) {
	const a, b = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"}}`
	for _, text := range []string{
		"# Two pods.\n---\n" + a + "\n---\n{}\n---\n" + b,
		a + b,
		"[" + a + "," + b + "]",
		"kind: List\nitems:\n- " + a + "\n- {kind: List, items: [" + b + "]}",
		"{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}, {metadata: {name: b}}]}",
	} {
		objects, err := manifest.Objects(read(t, text))
		var got []string
		for _, o := range objects {
			got = append(got, o.GetAPIVersion()+" "+o.GetKind()+" "+o.GetName())
		}
		if err != nil || !slices.Equal(got, []string{"v1 Pod a", "v1 Pod b"}) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestObjectsNameThePlaceAtFault(t *testing.T) {
	for text, want := range map[string]string{
		"just words":                 "f, document 2: it has no apiVersion or no kind",
		"items: [{}]":                "f, document 2: it has no apiVersion or no kind",
		"kind: A\nkind: B":           `f:4:1: invalid YAML: key "kind" already set`,
		`{"kind": "A", "kind": "B"}`: `f:3:1: invalid JSON: duplicate field "kind"`,
		"apiVersion: v1\nkind: A\nmetadata: [{name: a}]": "f, document 2: metadata must be an object, not a list",
	} {
		_, err := manifest.Objects(read(t, "{apiVersion: v1, kind: Pod}\n---\n"+text))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFindSkipsWhatIsHiddenOrNoManifest(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".top")
	for _, name := range []string{"a.yaml", "b/c.JSON", "b/.d.yml", ".git/e.yaml", "f.txt"} {
		check.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	got, err := manifest.Find(dir)
	if want := []string{filepath.Join(dir, "a.yaml"), filepath.Join(dir, "b", "c.JSON")}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
