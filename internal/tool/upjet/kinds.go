package upjet

import (
	"cmp"
	"context"
	"go/ast"
	"io/fs"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

// goKind names a kind by the folder of its Go package.
type goKind struct{ dir, kind string }

// A goType is what the generated Go says about one version of a kind.
type goType struct {
	goKind
	terraformType string
	// sensitive holds the dotted Terraform paths of what goes to the connection Secret.
	sensitive []string
	// members are those of forProvider and atProvider together.
	members members
	// controller is nil unless this is the version that is reconciled.
	controller *controller
}

// A controller is what Upjet's does before it first looks at a resource.
type controller struct {
	// namesAfterObject is set if the external name defaults to the object's name.
	namesAfterObject bool
	hasInitializers  bool
}

var groupMarker = regexp.MustCompile(`\+groupName=(\S+)`)

// readGoTypes reads the folder apis.
func (c *Checkout) readGoTypes(ctx context.Context) (map[schema.GroupVersionKind]*goType, error) {
	controllers, err := c.readControllers()
	if err != nil {
		return nil, err
	}
	dirs := c.folders("apis")
	found := make([]map[schema.GroupVersionKind]*goType, len(dirs))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		readers.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			pkg, err := c.parsePackage(dir)
			if err == nil {
				found[i] = goTypesOf(pkg, controllers)
			}
			return err
		})
	}
	all, err := map[schema.GroupVersionKind]*goType{}, readers.Wait()
	for _, types := range found {
		for gvk, t := range types {
			all[gvk] = t
		}
	}
	return all, err
}

func goTypesOf(pkg *goPackage, controllers map[goKind]*controller) map[schema.GroupVersionKind]*goType {
	var group string
	for _, file := range pkg.files {
		for _, comment := range file.Comments {
			if match := groupMarker.FindStringSubmatch(comment.Text()); comment.Pos() > file.Package {
				break
			} else if match != nil {
				group = match[1]
			}
		}
	}
	types := map[schema.GroupVersionKind]*goType{}
	for name, method := range pkg.values {
		kind, ok := strings.CutSuffix(name, ".GetTerraformResourceType")
		names := stringsIn(method.value)
		if !ok || len(names) != 1 {
			continue
		}
		t := &goType{goKind: goKind{pkg.dir, kind}, terraformType: names[0]}
		t.controller = controllers[t.goKind]
		for i, text := range stringsIn(pkg.values[kind+".GetConnectionDetailsMapping"].value) {
			if i%2 == 0 {
				t.sensitive = append(t.sensitive, firstItem.Replace(text))
			}
		}
		for _, at := range [][2]string{{"spec", "forProvider"}, {"status", "atProvider"}} {
			t.members = t.members.with(pkg, structAt(pkg, structAt(pkg, pkg.structs[kind], at[0]), at[1]), 0)
		}
		types[schema.GroupVersionKind{Group: group, Version: path.Base(pkg.dir), Kind: kind}] = t
	}
	return types
}

// stringsIn returns the string literals under a node, which may be nil.
func stringsIn(node ast.Node) (all []string) {
	if node == nil {
		return nil
	}
	ast.Inspect(node, func(n ast.Node) bool {
		if literal, ok := n.(*ast.BasicLit); ok && strings.HasPrefix(literal.Value, `"`) {
			all = append(all, strings.Trim(literal.Value, `"`))
		}
		return true
	})
	return all
}

var (
	reconciledKind = regexp.MustCompile(`(\w+)\.(\w+)_GroupVersionKind`)
	apiImport      = regexp.MustCompile(`(?m)^\s*(\w*)\s*"([^"]*/apis/[^"]*)"`)
)

func (c *Checkout) readControllers() (map[goKind]*controller, error) {
	controllers := map[goKind]*controller{}
	for _, dir := range c.folders("internal/controller") {
		name := path.Join(dir, "zz_controller.go")
		if _, err := fs.Stat(c.files, name); err != nil {
			continue
		}
		content, err := c.read(name)
		if err != nil {
			return nil, err
		}
		code := string(content)
		kind := reconciledKind.FindStringSubmatch(code)
		for _, imported := range apiImport.FindAllStringSubmatch(code, -1) {
			if api, own := c.folderOf(imported[2]); own && kind != nil && kind[1] == cmp.Or(imported[1], path.Base(api)) {
				controllers[goKind{api, kind[2]}] = &controller{
					namesAfterObject: strings.Contains(code, "NewNameAsExternalName"),
					hasInitializers:  strings.Contains(code, ".InitializerFns"),
				}
			}
		}
	}
	return controllers, nil
}

// A kind is one Terraform type, as the provider has it in each scope and version.
type kind struct {
	terraformType, service string
	names                  extv1.CustomResourceDefinitionNames
	// versions has the namespaced ones first. Within a scope, the one that is reconciled comes first.
	versions []servedVersion
}

type servedVersion struct {
	name   string
	scope  extv1.ResourceScope
	schema *extv1.JSONSchemaProps
	*goType
}

func (k *kind) versionsIn(scope extv1.ResourceScope) (names []string) {
	for _, v := range k.versions {
		if v.scope == scope {
			names = append(names, v.name)
		}
	}
	return names
}

// controller returns the kind's controller, or nil.
func (k *kind) controller() *controller { return k.versions[0].controller }

// servedVersions pairs a CRD's versions with their Go types, which a kind that Upjet did not generate lacks.
func servedVersions(crd *compat.CRD, types map[schema.GroupVersionKind]*goType) []servedVersion {
	var versions []servedVersion
	for _, v := range crd.Spec.Versions {
		t := types[schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: crd.Spec.Names.Kind}]
		if t != nil && (v.Served || v.Storage) && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			versions = append(versions, servedVersion{v.Name, crd.Spec.Scope, v.Schema.OpenAPIV3Schema, t})
		}
	}
	slices.SortStableFunc(versions, func(a, b servedVersion) int {
		if (a.controller == nil) == (b.controller == nil) {
			return version.CompareKubeAwareVersionStrings(b.name, a.name)
		} else if a.controller == nil {
			return 1
		}
		return -1
	})
	return versions
}
