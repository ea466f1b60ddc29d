package gocode

import (
	"path"

	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
)

const controllerFolder = "internal/controller"

// DescriptorFolder holds the descriptors that the controllers embed.
const DescriptorFolder = controllerFolder + "/descriptors"

// DescriptorPath returns where the Go expects a resource's descriptor.
func DescriptorPath(r *model.Resource) string {
	return path.Join(controllerFolder, descriptorFile(r))
}

func descriptorFile(r *model.Resource) string {
	return path.Base(DescriptorFolder) + "/" + groupStem(r.Group) + "_" + r.FileStem() + ".json"
}

func descriptorVariable(r *model.Resource) string {
	return groupStem(r.Group) + "_" + r.Kind
}

func keyed(key string, value jen.Code) jen.Code { return jen.Id(key).Op(":").Add(value) }

func (e groupEmitter) controllers() *jen.File {
	f := e.emitter.newFile(controllerFolder)
	f.Anon("embed")
	var controllers []jen.Code
	for _, r := range e.group.Resources {
		f.Comment("//go:embed " + descriptorFile(r))
		f.Var().Id(descriptorVariable(r)).String().Line()
		if r.Mode == tf.Provider {
			continue
		}
		for _, k := range r.Kinds {
			controllers = append(controllers, lines(
				keyed("Group", jen.Lit(k.Group())),
				keyed("Version", jen.Lit(k.Version())),
				keyed("Kind", jen.Lit(k.Kind)),
				keyed("Plural", jen.Lit(k.Plural)),
				keyed("Namespaced", jen.Lit(k.Namespaced)),
				keyed("TerraformType", jen.Lit(r.Type)),
				keyed("DataSource", jen.Lit(r.Mode == tf.Data)),
				keyed("Descriptor", jen.Id(descriptorVariable(r))),
			))
		}
	}
	f.Var().Id(groupStem(e.group)).Op("=").Index().Qual(runtimePackage, "Controller").Add(lines(controllers...))
	return f
}

func (e emitter) providerFile() *jen.File {
	cfg, block := e.provider.Config, e.provider.Block
	f := e.newFile(controllerFolder)
	f.PackageComment("// Package controller describes the " + cfg.Name + " provider's kinds to the runtime.")
	f.Comment("This fails to compile with a runtime that cannot serve this code.")
	f.Const().Id("_").Op("=").Qual(runtimePackage, "SupportsGeneratedCodeV1").Line()

	fields := []jen.Code{
		keyed("Name", jen.Lit(cfg.Name)),
		keyed("Source", jen.Lit(cfg.Terraform.Source)),
		keyed("Version", jen.Lit(cfg.Terraform.Version)),
		keyed("APIVersion", jen.Lit(block.Group.Version)),
	}
	for _, scope := range e.provider.Scopes() {
		fields = append(fields, keyed(string(scope)+"Group", jen.Lit(block.Group.Name(scope))))
	}
	var groups []jen.Code
	for _, g := range e.provider.Groups {
		groups = append(groups, jen.Id(groupStem(g)))
	}
	fields = append(fields,
		keyed("ConfigDescriptor", jen.Id(descriptorVariable(block))),
		keyed("Controllers", jen.Qual("slices", "Concat").Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, groups...)),
	)
	if len(cfg.ConnectionStores) > 0 {
		var stores []jen.Code
		for _, name := range cfg.ConnectionStores {
			pkg := runtimePackage + "/" + string(name)
			f.ImportName(pkg, string(name))
			stores = append(stores, jen.Qual(pkg, "New").Call())
		}
		fields = append(fields, keyed("ConnectionStores", jen.Index().Qual(runtimePackage, "ConnectionStore").Values(stores...)))
	}
	f.Comment("Provider returns what runtime.Main needs to run the provider.")
	f.Func().Id("Provider").Params().Qual(runtimePackage, "Provider").Block(
		jen.Return(jen.Qual(runtimePackage, "Provider").Add(lines(fields...))),
	)
	return f
}
