package gocode

import (
	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
)

func crossplane(name string) *jen.Statement { return jen.Qual(model.CrossplanePackage, name) }

func (e emitter) kindAccessors(k *model.Kind) *jen.File {
	f := e.of(k).kindFile(k)
	if k.Resource.Mode == tf.Provider {
		configAccessors(f, k)
	} else {
		managedAccessors(f, k)
	}
	return f
}

func managedAccessors(f *jen.File, k *model.Kind) {
	contract, config, secret := "ModernManaged", "ProviderConfigReference", "LocalSecretReference"
	if k.Scope == model.Cluster {
		contract, config, secret = "LegacyManaged", "Reference", "SecretReference"
	}
	implements(f, k.Kind, contract)
	implements(f, k.Kind+"List", "ManagedList")

	conditionAccessors(f, k)
	accessors(f, k, "Spec", "ManagementPolicies", crossplane("ManagementPolicies"))
	accessors(f, k, "Spec", "ProviderConfigReference", jen.Op("*").Add(crossplane(config)))
	accessors(f, k, "Spec", "WriteConnectionSecretToReference", jen.Op("*").Add(crossplane(secret)))
	if k.Scope == model.Cluster {
		accessors(f, k, "Spec", "DeletionPolicy", crossplane("DeletionPolicy"))
	}
	accessors(f, k, "Status", "LastHandledReconcileAt", jen.String())

	managed := jen.Index().Qual(resourcePackage, "Managed")
	f.Add(comment("GetItems returns the items as managed resources."))
	f.Func().Params(jen.Id("l").Op("*").Id(k.Kind+"List")).Id("GetItems").Params().Add(managed).Block(
		jen.Id("items").Op(":=").Make(managed, jen.Len(jen.Id("l").Dot("Items"))),
		jen.For(jen.Id("i").Op(":=").Range().Id("l").Dot("Items")).Block(
			jen.Id("items").Index(jen.Id("i")).Op("=").Op("&").Id("l").Dot("Items").Index(jen.Id("i")),
		),
		jen.Return(jen.Id("items")),
	)
}

func configAccessors(f *jen.File, k *model.Kind) {
	implements(f, k.Kind, "ProviderConfig")
	conditionAccessors(f, k)
	accessors(f, k, "Status", "Users", jen.Int64())
}

func implements(f *jen.File, typeName, contract string) {
	f.Var().Id("_").Qual(resourcePackage, contract).Op("=").Parens(jen.Op("*").Id(typeName)).Call(jen.Nil()).Line()
}

func method(f *jen.File, k *model.Kind, name, doc string) *jen.Statement {
	f.Add(comment(name + " " + doc))
	return f.Func().Params(jen.Id("o").Op("*").Id(k.Kind)).Id(name)
}

func conditionAccessors(f *jen.File, k *model.Kind) {
	method(f, k, "GetCondition", "returns the condition of a type.").
		Params(jen.Id("t").Add(crossplane("ConditionType"))).Add(crossplane("Condition")).
		Block(jen.Return(jen.Id("o").Dot("Status").Dot("GetCondition").Call(jen.Id("t")))).Line()
	method(f, k, "SetConditions", "adds conditions, replacing those of the same types.").
		Params(jen.Id("c").Op("...").Add(crossplane("Condition"))).
		Block(jen.Id("o").Dot("Status").Dot("SetConditions").Call(jen.Id("c").Op("..."))).Line()
}

// accessors adds a getter and a setter for a field of the spec or the status.
func accessors(f *jen.File, k *model.Kind, part, field string, fieldType jen.Code) {
	target := func() *jen.Statement { return jen.Id("o").Dot(part).Dot(field) }
	method(f, k, "Get"+field, "returns "+part+"."+field+".").Params().Add(fieldType).Block(jen.Return(target())).Line()
	method(f, k, "Set"+field, "sets "+part+"."+field+".").Params(jen.Id("v").Add(fieldType)).Block(target().Op("=").Id("v")).Line()
}
