package providerconfig

import (
	"cmp"
	"go/ast"
	"go/token"
	"reflect"
	"strconv"
	"strings"
)

// An origin is where the value of an expression comes from.
type origin struct {
	kind originKind
	// name is the key, or the dotted path of Go fields below the spec.
	name string
}

type originKind int

const (
	fromElsewhere originKind = iota
	// fromCredentials is the text of the credentials, and fromDocument what that is decoded into.
	fromCredentials
	fromDocument
	fromKey
	fromSpec
)

// A tracer follows values through Go by their names alone, without types or scopes.
// That is enough for the few forms that setups are written in.
type tracer struct {
	// texts holds the strings that a constant, a list or a loop's variable stands for.
	texts map[string][]string
	// tags holds the JSON name of each field of a struct.
	tags      map[string]string
	variables map[string]origin

	keysRead    []string
	environment bool
}

func newTracer(files []*ast.File) *tracer {
	t := &tracer{texts: map[string][]string{}, tags: map[string]string{}, variables: map[string]origin{}}
	// The second round finds the lists of constants that are declared later.
	for range 2 {
		for _, file := range files {
			ast.Inspect(file, t.declare)
		}
	}
	return t
}

func (t *tracer) declare(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ValueSpec:
		for i, value := range n.Values[:min(len(n.Values), len(n.Names))] {
			t.texts[n.Names[i].Name] = t.strings(value)
		}
	case *ast.Field:
		if n.Tag != nil && len(n.Names) == 1 {
			tag, _ := strconv.Unquote(n.Tag.Value)
			t.tags[n.Names[0].Name], _, _ = strings.Cut(reflect.StructTag(tag).Get("json"), ",")
		}
	}
	return true
}

func (t *tracer) strings(e ast.Expr) (all []string) {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return []string{text}
		}
	case *ast.Ident:
		return t.texts[e.Name]
	case *ast.CompositeLit:
		for _, item := range e.Elts {
			all = append(all, t.strings(item)...)
		}
	}
	return all
}

// trace calls set for each entry that a file gives a map, which may be the provider block.
func (t *tracer) trace(file *ast.File, set func(name string, from origin)) {
	entry := func(key, value ast.Expr) {
		from, names := t.origin(value), t.strings(key)
		for _, name := range names {
			if len(names) > 1 && from.kind == fromKey {
				from.name = name // A loop copies each key to the argument of its name.
			}
			set(name, from)
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.RangeStmt:
			if id, ok := n.Value.(*ast.Ident); ok {
				t.texts[id.Name] = t.strings(n.X)
			}
		case *ast.AssignStmt:
			t.assign(n, entry)
		case *ast.KeyValueExpr:
			entry(n.Key, n.Value)
		case *ast.CallExpr:
			if name := calledName(n); name == "Unmarshal" && len(n.Args) == 2 && t.origin(n.Args[0]).kind == fromCredentials {
				t.variables[rootName(n.Args[1])] = origin{kind: fromDocument}
			} else if name == "Setenv" {
				t.environment = true
			}
		case *ast.IndexExpr:
			t.origin(n)
		}
		return true
	})
}

func (t *tracer) assign(n *ast.AssignStmt, entry func(key, value ast.Expr)) {
	for i, value := range n.Rhs[:min(len(n.Rhs), len(n.Lhs))] {
		switch target := n.Lhs[i].(type) {
		case *ast.IndexExpr:
			entry(target.Index, value)
		case *ast.Ident:
			t.variables[target.Name], t.texts[target.Name] = t.origin(value), t.strings(value)
		case *ast.SelectorExpr:
			t.environment = t.environment || target.Sel.Name == "Env"
		}
	}
}

func (t *tracer) origin(e ast.Expr) origin {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if known := t.variables[e.Name]; known.kind != fromElsewhere {
			return known
		}
		// A parameter has only its name to go by.
		switch name := strings.ToLower(e.Name); {
		case strings.HasSuffix(name, "spec"):
			return origin{kind: fromSpec}
		case strings.HasSuffix(name, "creds"), strings.HasSuffix(name, "credentials"):
			return origin{kind: fromDocument}
		}
	case *ast.StarExpr:
		return t.origin(e.X)
	case *ast.UnaryExpr:
		return t.origin(e.X)
	case *ast.TypeAssertExpr:
		return t.origin(e.X)
	case *ast.IndexExpr:
		if keys := t.strings(e.Index); t.origin(e.X).kind == fromDocument && len(keys) > 0 {
			t.keysRead = append(t.keysRead, keys...)
			return origin{fromKey, keys[0]}
		}
	case *ast.SelectorExpr:
		return t.member(t.origin(e.X), e.Sel.Name)
	case *ast.CallExpr:
		return t.result(e)
	}
	return origin{}
}

func (t *tracer) member(of origin, name string) origin {
	switch {
	case name == "Spec":
		return origin{kind: fromSpec}
	case of.kind == fromSpec:
		return origin{fromSpec, strings.TrimPrefix(of.name+"."+name, ".")}
	case of.kind == fromDocument:
		key := cmp.Or(t.tags[name], name)
		t.keysRead = append(t.keysRead, key)
		return origin{fromKey, key}
	}
	return origin{}
}

// result sees through the calls that only convert or trim a value.
func (t *tracer) result(call *ast.CallExpr) origin {
	switch calledName(call) {
	case "CommonCredentialExtractor", "ExtractSecret":
		return origin{kind: fromCredentials}
	case "string", "int", "int64", "float64", "bool", "TrimSpace", "Atoi", "ParseBool", "ParseInt", "Deref":
		if len(call.Args) > 0 {
			return t.origin(call.Args[0])
		}
	}
	return origin{}
}

func calledName(call *ast.CallExpr) string {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return f.Name
	case *ast.SelectorExpr:
		return f.Sel.Name
	}
	return ""
}

func rootName(e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if id, ok := e.(*ast.Ident); ok {
		return id.Name
	}
	return ""
}
