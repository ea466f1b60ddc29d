package xpkg

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestOpenTofuIsFetchedForThePlatform(t *testing.T) {
	f := newFixture(t)
	asked := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { asked <- r.URL.Path }))
	defer server.Close()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("JETWAY_DOWNLOAD_MIRROR", server.URL)
	t.Setenv("PATH", filepath.Dir(f.CLIs[0])) // That one is for amd64.

	b := &builder{}
	_, err := b.findOrFetchCLI(t.Context(), "arm64")
	wantError(t, err, "its checksum is not that of the release")
	check.Equal(t, "the archive is for the platform", strings.HasSuffix(<-asked, "_linux_arm64.zip"), true)

	t.Setenv("JETWAY_DOWNLOAD_MIRROR", "off")
	cached, _ := controlplane.OpenTofuForLinux(t.Context(), "arm64", b.log()) // It fails, and says where the file would be.
	write(t, cached, read(t, f.CLIs[1]))
	cli, err := b.findOrFetchCLI(t.Context(), "arm64")
	check.Must(t, err)
	check.Equal(t, "the CLI", cli.path, cached)
}

func TestAPackagePublishesTheAPI(t *testing.T) {
	f := newFixture(t)
	for _, first := range []bool{true, false} {
		result, err := Build(t.Context(), f.Options)
		check.Must(t, err)
		check.Equal(t, "the author is told", slices.Contains(result.Notes, project.PublishedNote), first)
	}
	config := filepath.Join(f.Dir, "jetway.yaml")
	write(t, config, read(t, config)+"exclude: [random_pet]\n")
	p, err := project.Open(t.Context(), f.Dir)
	check.Must(t, err)
	report, err := p.Generate(t.Context(), project.Options{})
	check.Must(t, err)
	check.Equal(t, "a break is refused", report.Refused, true)
}
