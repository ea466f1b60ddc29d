package upjet

import (
	"regexp"
	"strings"

	"github.com/iancoleman/strcase"
)

// connectionKey matches Crossplane's constants for the keys of a connection Secret.
var connectionKey = regexp.MustCompile(`CredentialsSecret(\w+)Key$`)

// foreign returns the value of a name from another module. Any but a known constant is taken for a function.
func foreign(b builtin) symbol {
	switch match := connectionKey.FindStringSubmatch(b.name); {
	case isUpjet(b.importPath, "/config"):
		return upjetValue(b)
	case match == nil:
		return b
	case match[1] == "User":
		return text("username")
	case match[1] == "CA":
		return text("clusterCA")
	default:
		return text(strcase.ToLowerCamel(match[1]))
	}
}

var formatVerb = regexp.MustCompile(`%[svgd]|%\.0?f`)

// callBuiltin knows the few functions that providers make names and keys with.
func (e *evaluator) callBuiltin(f builtin, args []symbol) symbol {
	arg := func(i int) text {
		if i >= len(args) {
			return unknown
		}
		return textOf(args[i])
	}
	if isUpjet(f.importPath, "/config") {
		return e.callUpjet(f.name, args, arg)
	}
	switch f.name {
	case "Sprintf":
		var parts []text
		for i, literal := range formatVerb.Split(string(arg(0)), -1) {
			if i > 0 {
				parts = append(parts, arg(i))
			}
			parts = append(parts, text(literal))
		}
		return concat(parts...)
	case "Split":
		return split{arg(0), arg(1)}
	case "TrimPrefix":
		return trimmed{arg(0), arg(1)}
	case "Sprint", "Itoa", "FormatInt", "FormatFloat", "FormatBool", "Deref", "FromPtrValue", "StringDeref", "PaveObject", "Pave":
		return arg(0)
	case "GetExternalName", "ExternalName":
		return externalName
	case "ExtractResourceID":
		return member(attributes, "id")
	case "ExtractParamPath":
		return fieldPath(arg(0))
	}
	return unknown
}

// callMethod serves the getters of a managed resource, which look like attributes until they are called.
func callMethod(method text, args []symbol) symbol {
	switch name, _ := pathOf(method); {
	case name == "GetID":
		return member(attributes, "id")
	case strings.HasSuffix(name, "GetString") && len(args) == 1:
		return fieldPath(textOf(args[0]))
	case name != "" && len(args) == 1 && args[0] == attributes:
		return method // It stands for an extractor, which is now given the resource.
	}
	return unknown
}

var firstItem = strings.NewReplacer("[0]", "", "[*]", "")

func fieldPath(path text) symbol {
	if literal, ok := constant(path); ok {
		return member(attributes, firstItem.Replace(objectRoot.ReplaceAllString(literal, "")))
	}
	return unknown
}
