package xpkg

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/jetway-io/jetway"
	"github.com/jetway-io/jetway/internal/tf/install"
)

// openTofuLicense is the LICENSE of OpenTofu's releases. An installed tofu seldom
// has it nearby, and a LICENSE in the same folder may be another program's.
//
//go:embed opentofu-license.txt
var openTofuLicense []byte

const openTofuNotice = `OpenTofu is under the Mozilla Public License 2.0, and this image holds it unchanged.
Its source is at https://github.com/opentofu/opentofu. "tofu version" names the release.
`

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|unlicense)([-_.].*)?$`)

func openTofuLicenses() []file {
	return []file{
		{path: licensesFolder + "/opentofu/LICENSE", mode: 0o644, content: openTofuLicense},
		{path: licensesFolder + "/opentofu/SOURCE", mode: 0o644, content: []byte(openTofuNotice)},
	}
}

// providerLicenses are Jetway's, and the project's own if it has any. A project
// within a larger module is under the nearest ones above it.
func (b *builder) providerLicenses() ([]file, error) {
	dir, err := filepath.Abs(b.Dir)
	if err != nil {
		return nil, err
	}
	var files []file
	for ; ; dir = filepath.Dir(dir) {
		files = licensesIn(dir, licensesFolder+"/provider-"+b.config.Name)
		if len(files) > 0 || !isWithinModule(dir) {
			break
		}
	}
	text, err := fs.ReadFile(jetway.Source(), "LICENSE")
	return append(files, file{path: licensesFolder + "/jetway/LICENSE", mode: 0o644, content: text}), err
}

// isWithinModule reports whether dir lies below the root of its Go module.
func isWithinModule(dir string) bool {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, "go.mod")); err == nil {
			return at != dir
		} else if at == filepath.Dir(at) {
			return false
		}
	}
}

func (b *builder) pluginLicenses(plugin install.Plugin) ([]file, error) {
	name := "terraform-provider-" + plugin.Address.Type
	folder := licensesFolder + "/" + name
	source := file{path: folder + "/SOURCE", mode: 0o644, content: fmt.Appendf(nil,
		"This image holds the Terraform provider %s %s unchanged.\nIts page in that registry leads to its source.\n", plugin.Address, plugin.Version)}
	if b.PluginLicense != "" {
		text, err := os.ReadFile(b.PluginLicense)
		if err != nil {
			return nil, fmt.Errorf("--plugin-license: %w", err)
		}
		return []file{source, {path: folder + "/LICENSE", mode: 0o644, content: text}}, nil
	}
	places := []string{filepath.Dir(plugin.Executable)}
	if linked, err := filepath.EvalSymlinks(plugin.Executable); err == nil {
		places = append(places, condaLicenses(linked, name+"-"+plugin.Version+"-*")...)
	}
	for _, dir := range places {
		if files := licensesIn(dir, folder); len(files) > 0 {
			return append(files, source), nil
		}
	}
	// A provider of one's own need have none, so this is no error.
	b.warn(fmt.Sprintf("%s %s came with no licence file, so the package has none for it. Before you publish the package, "+
		"take LICENSE from the provider's repository, and name it with --plugin-license or put it beside the plugin in your mirror.",
		plugin.Address.Source(), plugin.Version))
	return []file{source}, nil
}

// licensesIn returns the licence files of one folder, for a folder of the image.
func licensesIn(dir, folder string) []file {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read offers none.
	var files []file
	for _, entry := range entries {
		source := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() && licenseName.MatchString(entry.Name()) && filepath.Ext(source) != ".go" {
			files = append(files, file{path: path.Join(folder, entry.Name()), mode: 0o644, source: source})
		}
	}
	return files
}

// condaLicenses returns the folders that may hold the licences of a conda package.
// Conda installs none: they stay in its cache. An environment records where that
// is, and for a plugin that was copied out of one, the usual places are tried.
func condaLicenses(executable, pattern string) []string {
	var packages []string
	for dir := executable; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, record := range glob(filepath.Join(dir, "conda-meta"), pattern+".json") {
			var installed struct {
				Dir string `json:"extracted_package_dir"`
			}
			if text, err := os.ReadFile(record); err == nil && json.Unmarshal(text, &installed) == nil && installed.Dir != "" {
				packages = append(packages, installed.Dir)
			}
		}
	}
	var caches []string
	if dir := os.Getenv("CONDA_PKGS_DIRS"); dir != "" {
		caches = append(caches, dir)
	}
	if root := os.Getenv("MAMBA_ROOT_PREFIX"); root != "" {
		caches = append(caches, filepath.Join(root, "pkgs"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, root := range []string{".local/share/mamba", ".mamba", "micromamba", ".conda", "miniforge3", "miniconda3"} {
			caches = append(caches, filepath.Join(home, root, "pkgs"))
		}
	}
	for _, cache := range caches {
		// Mamba 2 files packages under SCHEME/HOST/CHANNEL/PLATFORM.
		packages = slices.Concat(packages, glob(cache, pattern), glob(cache, "http*/*/*/linux-*/"+pattern))
	}
	for i, dir := range packages {
		packages[i] = filepath.Join(dir, "info", "licenses")
	}
	return packages
}

// glob takes dir as it is spelled, whatever characters it has.
func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are well formed.
	for i, match := range matches {
		matches[i] = filepath.Join(dir, filepath.FromSlash(match))
	}
	return matches
}
