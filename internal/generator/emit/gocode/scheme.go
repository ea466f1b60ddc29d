package gocode

import (
	"fmt"
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/model"
)

func (e groupEmitter) groupVersion(scope model.Scope, kinds []*model.Kind) *jen.File {
	name := e.group.Name(scope)
	f := e.newFile(scope.Folder())
	f.PackageComment(fmt.Sprintf("// Package %s holds the kinds of %s/%[1]s.", e.group.Version, name))
	f.PackageComment("//")
	f.PackageComment("// +kubebuilder:object:generate=true")
	f.PackageComment("// +groupName=" + name)

	f.Comment("SchemeGroupVersion is the group and version of the kinds in this package.")
	f.Var().Id("SchemeGroupVersion").Op("=").Qual(schemaPackage, "GroupVersion").Values(
		jen.Id("Group").Op(":").Lit(name), jen.Id("Version").Op(":").Lit(e.group.Version),
	).Line()

	var objects []jen.Code
	for _, k := range kinds {
		objects = append(objects, jen.List(jen.Op("&").Id(k.Kind).Values(), jen.Op("&").Id(k.Kind+"List").Values()))
	}
	f.Comment("AddToScheme registers the kinds in this package.")
	f.Func().Id("AddToScheme").Params(jen.Id("s").Op("*").Qual(model.RuntimePackage, "Scheme")).Error().Block(
		jen.Id("s").Dot("AddKnownTypes").Call(jen.Id("SchemeGroupVersion"), jen.Index().Qual(model.RuntimePackage, "Object").Add(lines(objects...)).Op("...")),
		jen.Qual(model.MetaPackage, "AddToGroupVersion").Call(jen.Id("s"), jen.Id("SchemeGroupVersion")),
		jen.Return(jen.Nil()),
	)
	return f
}

func (e emitter) scheme() *jen.File {
	f := e.newFile("apis")
	f.PackageComment("// Package apis holds the Go types of the " + e.provider.Config.Name + " provider, for its clients.")
	var adders []jen.Code
	for _, scope := range e.provider.Scopes() {
		for _, kinds := range e.provider.Packages(scope) {
			g := kinds.Group
			pkg := path.Join(e.importPath, groupEmitter{e, g}.folder(scope.Folder()))
			f.ImportAlias(pkg, scope.Folder()+"_"+groupStem(g))
			adders = append(adders, jen.Qual(pkg, "AddToScheme"))
		}
	}
	f.Comment("AddToScheme registers the kinds of every group.")
	f.Func().Id("AddToScheme").Params(jen.Id("s").Op("*").Qual(model.RuntimePackage, "Scheme")).Error().Block(
		jen.Id("builder").Op(":=").Qual(model.RuntimePackage, "SchemeBuilder").Add(lines(adders...)),
		jen.Return(jen.Id("builder").Dot("AddToScheme").Call(jen.Id("s"))),
	)
	return f
}
