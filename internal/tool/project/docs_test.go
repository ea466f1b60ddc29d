package project_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const boxReference = "docs/reference/box.md"

func boxPage(label string) string {
	return "# toy_box\n\n```hcl\nresource \"toy_box\" \"a\" {\n  label = \"fragile\"\n}\n```\n\n" +
		"## Argument Reference\n\n* `label` - (Optional, Forces new resource) " + label + "\n\n" +
		"## Import\n\nBoxes can be imported using their label.\n\n```\nterraform import toy_box.a fragile\n```\n"
}

// archive packs a release as a repository's server does.
func archive(t *testing.T, content files) []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	w := tar.NewWriter(zipper)
	for name, text := range content {
		check.Must(t, w.WriteHeader(&tar.Header{Name: "terraform-provider-toy/" + name, Size: int64(len(text)), Mode: 0o644}))
		_, err := w.Write([]byte(text))
		check.Must(t, err)
	}
	check.Must(t, errors.Join(w.Close(), zipper.Close()))
	return packed.Bytes()
}

// serveReleases stands in for the host of example/toy's repository.
func serveReleases(t *testing.T, releases map[string][]byte) (url string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		version := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/example/terraform-provider-toy/archive/refs/tags/v"), ".tar.gz")
		if releases[version] == nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(releases[version]) // The client reports what it misses.
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func initWithDocs(t *testing.T, docs project.DocsOptions) (*project.Report, error) {
	opts := initOptions(t)
	opts.Docs = docs
	return project.Init(t.Context(), opts)
}

func expectNote(t *testing.T, report *project.Report, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(report.Notes, "\n"), want) {
		t.Errorf("the notes %q lack %q", report.Notes, want)
	}
}

// otherNotes returns the notes of an Init that read no docs, without the one that says so.
func otherNotes(t *testing.T, report *project.Report) []string {
	t.Helper()
	const lead = "The provider's docs were not read."
	expectNote(t, report, lead)
	return slices.DeleteFunc(slices.Clone(report.Notes), func(note string) bool { return strings.HasPrefix(note, lead) })
}

func TestDocsFollowTheRelease(t *testing.T) {
	host, requests := serveReleases(t, map[string][]byte{
		"1.0.0": archive(t, files{"website/docs/r/box.html.markdown": boxPage("What is written on it."), "LICENSE": "The Toy Licence\n"}),
		"1.1.0": archive(t, files{"docs/resources/box.md": boxPage("What is printed on it.")}),
	})
	enter(t, files{"go.mod": elsewhere})
	report, err := initWithDocs(t, project.DocsOptions{Host: host})
	check.Must(t, err)
	expectNote(t, report, "cover 1 of its 2 types")
	expectIn(t, boxReference, "What is written on it. Changing it replaces the resource.", "It is imported by their label, as in `fragile`.")
	expectIn(t, "examples/generated/namespaced/box.yaml", "label: fragile", "documentation of example/toy")
	expectIn(t, "docs/reference/README.md", host+"/example/terraform-provider-toy/archive/refs/tags/v1.0.0.tar.gz", "The Toy Licence")
	check.Equal(t, "what generate would change", stale(t), []string(nil))
	check.Equal(t, "the requests", requests.Load(), 1)

	upgrade := func(version string) *project.Report {
		report, err := project.Upgrade(t.Context(), project.UpgradeOptions{Dir: ".", Version: version, SchemaFile: schemaFile(t, label), Docs: project.DocsOptions{Host: host}})
		check.Must(t, err)
		expectIn(t, boxReference, "What is printed on it.")
		check.Equal(t, "what generate would change", stale(t), []string(nil))
		return report
	}
	upgrade("1.1.0")
	report = upgrade("1.2.0")
	expectNote(t, report, "404 Not Found")
	expectNote(t, report, "keeps those that it has")
}

func TestSourcesOfDocs(t *testing.T) {
	host, _ := serveReleases(t, map[string][]byte{"1.0.0": archive(t, files{"docs/resources/box.md": boxPage("On the lid.")})})
	repository := strings.Replace(host, "//", "//user:s3cret@", 1) + "/example/terraform-provider-toy"
	for _, source := range []string{"checkout", "checkout/docs", repository, repository + ".git", repository + "/archive/refs/tags/v{version}.tar.gz?token=s3cret"} {
		enter(t, files{"go.mod": elsewhere, "checkout/docs/resources/box.md": boxPage("On the lid.")})
		_, err := initWithDocs(t, project.DocsOptions{Source: source})
		check.Must(t, err)
		expectIn(t, boxReference, "On the lid.")
		if index := read(t, "docs/reference/README.md"); strings.Contains(index, "s3cret") || strings.Contains(index, "checkout") {
			t.Errorf("the credit for %s tells too much:\n%s", source, index)
		}
	}
}

func TestNoDocsAreFetchedUnasked(t *testing.T) {
	host, requests := serveReleases(t, nil)
	const settled = "apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: example/toy, version: 1.0.0, docs: none}\n"
	enter(t, files{"go.mod": elsewhere, "jetway.yaml": settled})
	report, err := initWithDocs(t, project.DocsOptions{Host: host})
	check.Must(t, err)
	check.Equal(t, "the notes", report.Notes, []string(nil))

	enter(t, files{"go.mod": elsewhere})
	report, err = initWithDocs(t, project.DocsOptions{Source: "none", Host: host})
	check.Must(t, err)
	expectNote(t, report, "fewer examples work")

	// The name of a private provider is nothing for a public host to learn.
	enter(t, files{"go.mod": elsewhere})
	opts := initOptions(t)
	opts.Source, opts.Docs.Host = "registry.example.org/example/toy", host
	replace(t, opts.SchemaFile, "registry.terraform.io", "registry.example.org")
	report, err = project.Init(t.Context(), opts)
	check.Must(t, err)
	expectNote(t, report, "registry.example.org does not say where its repository is")
	check.Equal(t, "the requests", requests.Load(), 0)
}

// Docs that fail are an error where the author has named them, and otherwise a note.
func TestDocsThatCannotBeRead(t *testing.T) {
	good := archive(t, files{"docs/resources/box.md": boxPage("On the lid.")})
	var huge bytes.Buffer
	zipper := gzip.NewWriter(&huge)
	check.Must(t, errors.Join(tar.NewWriter(zipper).WriteHeader(&tar.Header{Name: "toy/video", Size: 5 << 30}), zipper.Close()))
	for want, release := range map[string][]byte{
		"unpacks to over 4 GiB":     huge.Bytes(),
		"404 Not Found":             nil,
		"is no .tar.gz":             []byte("<html>Please sign in.</html>"),
		"unexpected EOF":            good[:len(good)-6],
		"holds none of the folders": archive(t, files{"main.go": "", "../../docs/resources/box.md": boxPage("Outside.")}),
		"no page of any type":       archive(t, files{"docs/resources/other.md": "# other_thing\n"}),
		"is over 8 MiB":             archive(t, files{"docs/resources/box.md": strings.Repeat(" ", 8<<20+1)}),
	} {
		host, _ := serveReleases(t, map[string][]byte{"1.0.0": release})
		enter(t, files{"go.mod": elsewhere})
		_, err := initWithDocs(t, project.DocsOptions{Source: host + "/example/terraform-provider-toy"})
		expectError(t, err, want)
		check.Equal(t, "the files after "+want, tree(t), files{"go.mod": elsewhere})

		report, err := initWithDocs(t, project.DocsOptions{Host: host})
		check.Must(t, err)
		expectNote(t, report, want)
		check.Equal(t, "whether there are docs after "+want, exists("docs.json.gz"), false)
	}
}

// What is read of a checkout gets published.
func TestNoLinkLeadsOutOfTheDocs(t *testing.T) {
	enter(t, files{"go.mod": elsewhere, "checkout/docs/resources/box.md": boxPage("On the lid."), "private.md": boxPage("s3cret")})
	check.Must(t, os.Symlink("../private.md", "checkout/LICENSE"))
	check.Must(t, os.Symlink("../../private.md", "checkout/docs/index.md"))
	_, err := initWithDocs(t, project.DocsOptions{Source: "checkout"})
	expectError(t, err, "docs/index.md: path escapes")

	check.Must(t, os.Remove("checkout/docs/index.md"))
	_, err = initWithDocs(t, project.DocsOptions{Source: "checkout"})
	check.Must(t, err)
	if index := read(t, "docs/reference/README.md"); strings.Contains(index, "LICENSE") {
		t.Errorf("the credit quotes a file outside the checkout:\n%s", index)
	}
}

func TestDamagedDocsAreNamed(t *testing.T) {
	for _, name := range []string{"docs.json.gz", "samples.json.gz"} {
		enterProject(t, files{"go.mod": elsewhere})
		write(t, files{name: "<<<<<<< ours"})
		_, err := open(t).Generate(t.Context(), project.Options{})
		expectError(t, err, name+" is damaged")
	}
}
