package upjet

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// A naming is what is known of one of Upjet's ExternalName values.
type naming struct {
	// field is the argument that is set to prefix and the external name. setsMore is
	// set if the code sets arguments in some other way.
	field, prefix string
	setsMore      bool

	// id is the form of Terraform's id. name is the external name, in terms of
	// attributes. It is nil where id says that.
	id   text
	name symbol

	// fromProvider is set if the external name does not default to the object's name.
	fromProvider bool
}

// An option is an argument of NewExternalNameFrom.
type option struct {
	field    string
	function symbol
}

func (naming) isSymbol() {}
func (option) isSymbol() {}

var (
	theID                  = member(attributes, "id")
	identifierFromProvider = naming{id: externalName, name: theID, fromProvider: true}
)

func parameterAsIdentifier(field string) naming {
	return naming{field: field, id: externalName, name: theID}
}

func upjetValue(b builtin) symbol {
	switch b.name {
	case "NameAsIdentifier":
		return parameterAsIdentifier("name")
	case "IdentifierFromProvider":
		return identifierFromProvider
	}
	return b
}

func (e *evaluator) callUpjet(function string, args []symbol, arg func(int) text) symbol {
	first, known := constant(arg(0))
	switch {
	case function == "ParameterAsIdentifier" && known:
		return parameterAsIdentifier(first)
	case function == "TemplatedStringAsIdentifier" && known:
		return naming{field: first, id: idForm(arg(1))}
	case function == "FrameworkResourceWithComputedIdentifier" && known:
		return naming{id: externalName, name: member(attributes, first), fromProvider: true}
	case function == "IDAsExternalName":
		return theID
	case function == "ExternalNameAsID":
		return arg(1)
	case strings.HasPrefix(function, "With") && len(args) == 1:
		return option{strings.Replace(strings.TrimPrefix(function, "With"), "Arguments", "Argument", 1), args[0]}
	case function != "NewExternalNameFrom" || len(args) == 0:
		return unknown
	}
	n, known := args[0].(naming)
	for _, arg := range args[1:] {
		o, isOption := arg.(option)
		// The function of an option is given its parent's first.
		n, known = e.setNaming(n, o.field, o.function, n), known && isOption
	}
	if !known {
		return unknown
	}
	return n
}

func (e *evaluator) namingLiteral(x *ast.CompositeLit, s *scope) symbol {
	if !isNamingType(x.Type, s.file) {
		return unknown
	}
	n := naming{id: unknown, name: unknown}
	for _, element := range x.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			n = e.setNaming(n, typeName(pair.Key), e.eval(pair.Value, s))
		}
	}
	return n
}

func isNamingType(t ast.Expr, file *goFile) bool {
	name, ok := t.(*ast.SelectorExpr)
	return ok && name.Sel.Name == "ExternalName" && isUpjet(file.imports[typeName(name.X)], "/config")
}

// setNaming assigns to a field of an ExternalName. A function is given leading before its usual arguments.
func (e *evaluator) setNaming(n naming, field string, value symbol, leading ...symbol) naming {
	known, _ := value.(builtin)
	traced := func(args ...symbol) trace {
		if f, ok := value.(closure); ok {
			return e.trace(f, append(leading, args...)...)
		}
		return trace{results: []symbol{unknown}, stores: []store{{key: unknown, value: unknown}}}
	}
	switch {
	case field == "DisableNameInitializer":
		n.fromProvider = value == flag(true)
	case known.name == "NopSetIdentifierArgument":
		n.field, n.prefix, n.setsMore = "", "", false
	case known.name == "IDAsExternalName":
		n.name = theID
	case known.name == "ExternalNameAsID":
		n.id = externalName
	case field == "SetIdentifierArgumentFn":
		e.handedOn = nil
		stores := traced(attributes, externalName).stores
		for _, call := range e.handedOn {
			stores = append(stores, storeOf(call))
		}
		n.field, n.prefix, n.setsMore = nameArgument(stores, mentions(value, "HasPrefix"))
	case field == "GetExternalNameFn":
		if results := traced(attributes).results; len(results) == 1 {
			n.name = results[0]
		} else {
			n.name = unknown
		}
	case field == "GetIDFn":
		n.id = oneForm(traced(unknown, externalName, attributes, unknown).results, n.id)
	}
	return n
}

// storeOf returns what a call that is given the arguments sets. That is known only for the function of an option's parent.
func storeOf(call invocation) store {
	if parent, ok := call.function.(naming); ok && parent.field != "" && !parent.setsMore && len(call.args) == 2 {
		return store{key: text(parent.field), value: concat(text(parent.prefix), textOf(call.args[1]))}
	}
	return store{key: unknown, value: unknown}
}

func mentions(function symbol, name string) (found bool) {
	if f, ok := function.(closure); ok {
		ast.Inspect(f.Body, func(node ast.Node) bool {
			ident, ok := node.(*ast.Ident)
			found = found || ok && ident.Name == name
			return !found
		})
	}
	return found
}

// nameArgument finds the one argument that is set to the external name, after any prefix. A function that
// tests for the prefix may leave it out where the name has it already.
func nameArgument(stores []store, testsPrefix bool) (field, prefix string, setsMore bool) {
	for _, s := range stores {
		key, known := constant(s.key)
		before, isName := strings.CutSuffix(string(textOf(s.value)), string(externalName))
		_, plain := constant(text(before))
		agrees := field == "" || key == field && (before == prefix || testsPrefix && min(before, prefix) == "")
		if !known || !isName || !plain || !agrees {
			return "", "", true
		}
		field, prefix = key, max(prefix, before)
	}
	return field, prefix, false
}

// oneForm returns the form of an id, if a function has only one besides stubs and the name alone.
// A function that only guards another, which it returns the result of, leaves the form as it was.
func oneForm(results []symbol, earlier text) text {
	forms := slices.DeleteFunc(slices.Clone(results), func(form symbol) bool {
		_, isStub := constant(form)
		return isStub
	})
	if len(forms) > 1 {
		forms = slices.DeleteFunc(forms, func(form symbol) bool { return form == externalName })
	}
	switch {
	case len(forms) != 1:
		return unknown
	case textOf(forms[0]) == unknown && earlier != externalName:
		return earlier
	}
	return textOf(forms[0])
}

var (
	// ifSet is a choice between an argument and something else.
	ifSet    = regexp.MustCompile(`\{\{-? *if +(\.parameters\.\w+) *-?\}\}(\{\{[^}]*\}\})\{\{-? *else *-?\}\}\{\{[^}]*\}\}\{\{-? *end *-?\}\}`)
	ifAny    = regexp.MustCompile(`\{\{-? *if .*?\{\{-? *end *-?\}\}`)
	action   = regexp.MustCompile(`\{\{-? *(.*?) *-?\}\}`)
	argument = regexp.MustCompile(`^(?:\.parameters|\.setup\.configuration|\.terraformProviderConfig)\.([\w.]+)$|^\(index \.parameters\.(\w+) 0\)(\.\w+)$`)
)

// idForm turns one of Upjet's templates into the form that jetway.yaml takes.
func idForm(template text) text {
	simple := ifAny.ReplaceAllString(ifSet.ReplaceAllString(string(template), "$2"), string(unknown))
	return text(action.ReplaceAllStringFunc(simple, func(whole string) string {
		inner := action.FindStringSubmatch(whole)[1]
		if match := argument.FindStringSubmatch(inner); match != nil {
			return "{{" + match[1] + match[2] + match[3] + "}}"
		} else if inner == ".external_name" {
			return string(externalName)
		}
		return string(unknown)
	}))
}
