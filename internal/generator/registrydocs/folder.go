// Package registrydocs reads a Terraform provider's documentation, in the layouts
// that the registries publish, into the form of package providerdocs.
//
// The pages are prose with conventions, not data. So the schema settles what a page
// means where it can, and what cannot be understood is left out.
package registrydocs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/text/inert"
	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// roots are where a repository keeps its pages, in the order in which the registries look.
var roots = []string{"docs", "website/docs", "."}

var folders = []struct {
	name string
	mode tf.Mode
}{{"r", tf.Managed}, {"resources", tf.Managed}, {"d", tf.Data}, {"data-sources", tf.Data}}

// ErrNoPages means that a folder has none of the layouts.
var ErrNoPages = errors.New("holds none of the folders resources, data-sources, r and d, by itself or in docs or website/docs")

// IsPage reports whether [Open] would read the file at a path in a repository.
func IsPage(name string) bool {
	dir := path.Dir(name)
	for _, root := range roots {
		for _, folder := range folders {
			if dir == path.Join(root, folder.name) || dir == root && stem(name) == "index" {
				return isMarkdown(name)
			}
		}
	}
	return false
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return (extension == ".md" || extension == ".markdown") && stem(name) != ""
}

func stem(name string) string {
	before, _, _ := strings.Cut(path.Base(name), ".")
	return strings.ToLower(before)
}

// A Folder is an index of documentation pages.
type Folder struct {
	files fs.FS
	pages map[pageKey]string
	// sizes holds the length of each page that has been read, and total their sum.
	sizes map[string]int
	total int
}

type pageKey struct {
	mode tf.Mode
	stem string
}

// Open indexes a provider's repository, or the folder in it that holds the pages.
func Open(files fs.FS) (*Folder, error) {
	if _, err := fs.ReadDir(files, "."); err != nil {
		return nil, err
	}
	for _, root := range roots {
		f := &Folder{files: files, pages: map[pageKey]string{}, sizes: map[string]int{}}
		for _, folder := range folders {
			if err := f.index(path.Join(root, folder.name), folder.mode); err != nil {
				return nil, err
			}
		}
		if len(f.pages) > MaxPages {
			return nil, ErrTooMuch
		} else if len(f.pages) > 0 {
			return f, f.index(root, tf.Provider)
		}
	}
	return nil, ErrNoPages
}

func (f *Folder) index(dir string, mode tf.Mode) error {
	entries, err := fs.ReadDir(f.files, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !entry.IsDir() && isMarkdown(entry.Name()) {
			f.pages[pageKey{mode, stem(entry.Name())}] = path.Join(dir, entry.Name())
		}
	}
	return err
}

// file returns the page that is named after a type, or "".
func (f *Folder) file(mode tf.Mode, terraformType string) string {
	if mode == tf.Provider {
		return f.pages[pageKey{mode, "index"}]
	}
	_, short, _ := strings.Cut(terraformType, "_")
	if name, ok := f.pages[pageKey{mode, short}]; ok {
		return name
	}
	return f.pages[pageKey{mode, terraformType}]
}

// Describe returns the descriptions on the page that is named after a type. They are empty if there is none.
func (f *Folder) Describe(mode tf.Mode, terraformType string, r *schema.Resource) (*providerdocs.Page, error) {
	name := f.file(mode, terraformType)
	if name == "" {
		return &providerdocs.Page{}, nil
	}
	p, err := f.read(name)
	if err != nil {
		return nil, err
	}
	return &providerdocs.Page{Description: p.description, Fields: p.fields(r)}, nil
}

func (f *Folder) read(name string) (*page, error) {
	text, err := ReadText(f.files, name)
	if err != nil {
		return nil, err
	}
	f.total += len(text) - f.sizes[name]
	if f.sizes[name] = len(text); f.total > MaxTotalBytes {
		return nil, ErrTooMuch
	}
	return parse(text), nil
}

// ReadText returns a file of a repository, within [MaxPageBytes].
func ReadText(files fs.FS, name string) (string, error) {
	// To open a named pipe would wait for a writer.
	if info, err := fs.Stat(files, name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no regular file", inert.Line(name))
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := textfile.Read(file, MaxPageBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", inert.Line(name), err)
	}
	return string(text), nil
}

// Read learns what a provider's pages say of the types in its schema. The result has no credit yet.
func Read(files fs.FS, s *schema.Provider) (*providerdocs.Docs, error) {
	f, err := Open(files)
	if err != nil {
		return nil, err
	}
	docs := &providerdocs.Docs{Version: s.Version}
	if name := f.file(tf.Provider, ""); name != "" {
		p, err := f.read(name)
		if err != nil {
			return nil, err
		}
		docs.Provider = &providerdocs.Page{Fields: p.fields(s.Config), Examples: p.examples()}
	}
	if docs.Resources, err = f.readAll(tf.Managed, s.Resources); err != nil {
		return nil, err
	}
	docs.DataSources, err = f.readAll(tf.Data, s.DataSources)
	return docs, err
}

func (f *Folder) readAll(mode tf.Mode, types map[string]*schema.Resource) (map[string]*providerdocs.Page, error) {
	pages := map[string]*page{}
	for key, name := range f.pages {
		if key.mode == mode {
			pages[name] = nil
		}
	}
	// titled is for a page that has another name than its type, or covers several.
	titled := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		p, err := f.read(name)
		if err != nil {
			return nil, err
		}
		pages[name] = p
		for _, title := range p.titles {
			if types[title] != nil && titled[title] == "" {
				titled[title] = name
			}
		}
	}

	learned, files := map[string]*providerdocs.Page{}, map[string]string{}
	names := slices.Sorted(maps.Keys(types))
	for _, name := range names {
		if files[name] = f.file(mode, name); files[name] == "" {
			files[name] = titled[name]
		}
	}
	for _, name := range names {
		p, documented := pages[files[name]], name
		if p == nil {
			documented = alias(name, names, types, func(other string) *page { return pages[files[other]] })
			p = pages[files[documented]]
		}
		if p == nil {
			continue
		}
		learned[name] = &providerdocs.Page{Description: p.description, Fields: p.fields(types[name]), Examples: p.examples()}
		if mode == tf.Managed {
			learned[name].Import = p.importIDs(documented)
		}
	}
	for _, name := range names {
		if p := pages[files[name]]; p != nil {
			inherit(learned[name], types[name], p, learned)
		}
	}
	return learned, nil
}

// minInherited is more fields than two types share by chance.
const minInherited = 8

// inherit serves a page that says "takes the same arguments as" another type, and does not list them.
func inherit(into *providerdocs.Page, r *schema.Resource, p *page, learned map[string]*providerdocs.Page) {
	lacking := slices.DeleteFunc(slices.Clone(r.Fields), func(f *schema.Field) bool { return into.Fields[f.Name].Description != "" })
	if len(lacking) < minInherited {
		return
	}
	for _, mentioned := range typeName.FindAllString(p.text, -1) {
		other := learned[mentioned]
		if other == nil {
			continue
		}
		shared := slices.DeleteFunc(slices.Clone(lacking), func(f *schema.Field) bool { return other.Fields[f.Name].Description == "" })
		if len(shared) < max(minInherited, len(lacking)*2/3) {
			continue
		}
		for path, f := range other.Fields {
			if _, has := into.Fields[path]; !has {
				into.Fields[path] = providerdocs.Field{Description: f.Description}
			}
		}
		return
	}
}

var typeName = regexp.MustCompile(`\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b`)

// alias returns a type that has the same fields as one without a page, and whose page mentions it.
func alias(name string, names []string, types map[string]*schema.Resource, pageOf func(string) *page) string {
	sameName := func(a, b *schema.Field) bool { return a.Name == b.Name }
	for _, other := range names {
		if p := pageOf(other); p != nil && slices.EqualFunc(types[name].Fields, types[other].Fields, sameName) && strings.Contains(p.text, "`"+name+"`") {
			return other
		}
	}
	return ""
}
