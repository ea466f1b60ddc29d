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
	deepCopies, accessors := &methodCache{file: e.kindDeepCopies}, &methodCache{file: e.kindAccessors}
	for _, g := range p.Groups {
		ge := groupEmitter{emitter: e, group: g}
		shared := ge.folder(sharedFolder)
		jobs = append(jobs,
			job(path.Join(controllerFolder, naming.GoFile(groupStem(g), "controllers")), ge.controllers),
			job(path.Join(shared, "zz_doc.go"), ge.sharedDoc),
			job(path.Join(shared, deepCopyFile), ge.sharedDeepCopies),
		)
		for _, r := range g.Resources {
			jobs = append(jobs, job(path.Join(shared, naming.GoFile(r.FileStem(), "types")), func() *jen.File { return ge.sharedTypes(r) }))
		}
	}
	for _, scope := range p.Scopes() {
		for _, pkg := range p.Packages(scope) {
			ge := groupEmitter{emitter: e, group: pkg.Group}
			folder := ge.folder(scope.Folder())
			jobs = append(jobs,
				job(path.Join(folder, "zz_groupversion.go"), func() *jen.File { return ge.groupVersion(scope, pkg.Kinds) }),
				deepCopies.job(path.Join(folder, deepCopyFile), pkg.Kinds),
				accessors.job(path.Join(folder, "zz_generated.accessors.go"), model.WithoutAuxiliaries(pkg.Kinds)),
			)
			for _, k := range pkg.Kinds {
				jobs = append(jobs, job(path.Join(folder, naming.GoFile(k.FileStem(), "types")), func() *jen.File { return e.of(k).kind(k) }))
			}
		}
	}
	return jobs
}

func job(filePath string, build func() *jen.File) files.Job {
	return files.Job{Path: filePath, Print: func() ([]byte, error) { return render(build()) }}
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

// newFile starts a file that is left out under the build tag generate, and under
// any others given. The command go generate sets that tag. It would otherwise
// list the file before it runs Jetway, and fail if Jetway then removes it.
func (e emitter) newFile(folder string, unless ...string) *jen.File {
	f := jen.NewFilePathName(path.Join(e.importPath, folder), path.Base(folder))
	f.HeaderComment("// " + model.Notice + "\n\n//go:build !" + strings.Join(append([]string{"generate"}, unless...), " && !"))
	f.ImportName(model.APIsPackage, "apis")
	f.ImportName(model.RuntimePackage, "runtime")
	f.ImportName(runtimePackage, "runtime")
	f.ImportName(resourcePackage, "resource")
	f.ImportName(schemaPackage, "schema")
	f.ImportAlias(model.CrossplanePackage, "xpv2")
	f.ImportAlias(model.MetaPackage, "metav1")
	f.ImportAlias(model.APIExtensionsPackage, "extv1")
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

func (e groupEmitter) newFile(under string, unless ...string) *jen.File {
	f := e.emitter.newFile(e.folder(under), unless...)
	f.ImportAlias(e.sharedPackage(), sharedFolder)
	return f
}

// of returns the emitter for the group whose shared types a kind uses.
func (e emitter) of(k *model.Kind) groupEmitter { return groupEmitter{e, k.Resource.Group} }

// kindFile starts a file in the package of a kind, whose version may not be that of the shared types.
func (e groupEmitter) kindFile(k *model.Kind, unless ...string) *jen.File {
	f := e.emitter.newFile(groupEmitter{e.emitter, e.group.At(k.Version())}.folder(k.Scope.Folder()), unless...)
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
