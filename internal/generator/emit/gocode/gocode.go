// Package gocode prints the Go of a generated provider:
//
//	apis/                         AddToScheme for every group
//	apis/namespaced/SERVICE/V/    the kinds of a group; likewise apis/cluster
//	apis/shared/SERVICE/V/        the types of forProvider and atProvider
//	internal/controller/          what the runtime is told about each kind
//
// The root group has no SERVICE folder.
package gocode

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/emit/files"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
)

const (
	runtimePackage  = "github.com/jetway-io/jetway/pkg/runtime"
	resourcePackage = "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	schemaPackage   = "k8s.io/apimachinery/pkg/runtime/schema"

	sharedFolder = "shared"
)

// Jobs returns a job for each Go file. importPath is that of the output folder.
func Jobs(p *model.Provider, importPath string) []files.Job {
	e := emitter{provider: p, importPath: importPath}
	jobs := []files.Job{
		job("apis/zz_scheme.go", e.scheme),
		job(controllerFolder+"/zz_provider.go", e.providerFile),
	}
	accessors := &methodCache{file: e.kindAccessors}
	for _, g := range p.Groups {
		ge := groupEmitter{emitter: e, group: g}
		shared := ge.folder(sharedFolder)
		jobs = append(jobs,
			job(path.Join(controllerFolder, naming.GoFile(groupStem(g), "controllers")), ge.controllers),
			job(path.Join(shared, "zz_doc.go"), ge.sharedDoc),
			files.Job{Path: path.Join(shared, deepCopyFile), Print: ge.sharedDeepCopies},
		)
		for _, r := range g.Resources {
			jobs = append(jobs, typesJob(shared, r.FileStem(), func() ([]byte, error) { return ge.sharedTypes(r) }))
		}
	}
	for _, scope := range p.Scopes() {
		for _, pkg := range p.Packages(scope) {
			ge := groupEmitter{emitter: e, group: pkg.Group}
			folder := ge.folder(scope.Folder())
			jobs = append(jobs,
				job(path.Join(folder, "zz_groupversion.go"), func() *jen.File { return ge.groupVersion(scope, pkg.Kinds) }),
				files.Job{Path: path.Join(folder, deepCopyFile), Print: func() ([]byte, error) { return ge.kindDeepCopies(folder, pkg.Kinds) }},
				accessors.job(path.Join(folder, "zz_generated.accessors.go"), model.WithoutAuxiliaries(pkg.Kinds)),
			)
			for _, k := range pkg.Kinds {
				jobs = append(jobs, typesJob(folder, k.FileStem(), func() ([]byte, error) { return e.of(k).kind(k) }))
			}
		}
	}
	return jobs
}

func job(filePath string, build func() *jen.File) files.Job {
	return files.Job{Path: filePath, Print: func() ([]byte, error) { return render(build()) }}
}

func typesJob(folder, stem string, write func() ([]byte, error)) files.Job {
	return files.Job{Path: path.Join(folder, naming.GoFile(stem, "types")), Print: write}
}

// render formats a file, which also proves that it parses.
func render(f *jen.File) ([]byte, error) {
	var buf bytes.Buffer
	if err := f.Render(&buf); err != nil {
		return nil, fmt.Errorf("the generated Go does not parse: %w", err)
	}
	return buf.Bytes(), nil
}

type emitter struct {
	provider   *model.Provider
	importPath string
}

// header starts a file that is left out under the build tag generate, and under
// any others given. The command go generate sets that tag. It would otherwise
// list the file before it runs Jetway, and fail if Jetway then removes it.
func header(unless ...string) string {
	return "// " + model.Notice + "\n\n//go:build !" + strings.Join(append([]string{"generate"}, unless...), " && !")
}

// importNames has the packages that generated code imports, besides its own and the standard library.
var importNames = map[string]string{
	model.APIsPackage: "apis", model.RuntimePackage: "runtime", runtimePackage: "runtime", resourcePackage: "resource", schemaPackage: "schema",
	model.CrossplanePackage: "xpv2", model.MetaPackage: "metav1", model.APIExtensionsPackage: "extv1",
}

func (e emitter) newFile(folder string) *jen.File {
	f := jen.NewFilePathName(path.Join(e.importPath, folder), path.Base(folder))
	f.HeaderComment(header())
	for pkg, name := range importNames {
		if name == path.Base(pkg) {
			f.ImportName(pkg, name)
		} else {
			f.ImportAlias(pkg, name)
		}
	}
	return f
}

type groupEmitter struct {
	emitter
	group *model.Group
}

// folder returns the group's package under apis/shared, or under that of a scope.
func (e groupEmitter) folder(under string) string {
	return path.Join("apis", under, e.group.Folder, e.group.Version)
}

func (e groupEmitter) sharedPackage() string {
	return path.Join(e.importPath, e.folder(sharedFolder))
}

func (e groupEmitter) newFile(under string) *jen.File {
	f := e.emitter.newFile(e.folder(under))
	f.ImportAlias(e.sharedPackage(), sharedFolder)
	return f
}

// of returns the emitter for the group whose shared types a kind uses.
func (e emitter) of(k *model.Kind) groupEmitter { return groupEmitter{e, k.Resource.Group} }

// kindFolder returns the package of a kind, whose version may not be that of the shared types.
func (e groupEmitter) kindFolder(k *model.Kind) string {
	return groupEmitter{e.emitter, e.group.At(k.Version())}.folder(k.Scope.Folder())
}

func (e groupEmitter) kindFile(k *model.Kind) *jen.File {
	f := e.emitter.newFile(e.kindFolder(k))
	f.ImportAlias(e.sharedPackage(), sharedFolder)
	return f
}

// groupStem tells groups apart in file names and identifiers. No service has an
// underscore, so none can spell the stem of another group.
func groupStem(g *model.Group) string {
	stem := "root"
	if g.Folder != "" {
		stem = "service_" + strings.ReplaceAll(g.Folder, "-", "_")
	}
	if g.OwnVersion {
		return g.Version + "_" + stem
	}
	return stem
}

// comment returns a line comment, whatever text starts with.
func comment(text string) *jen.Statement {
	return jen.Comment("// " + text)
}

// lines returns a composite literal's braces, with each item on its own line.
func lines(items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}
