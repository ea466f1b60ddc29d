package upjet

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
)

// An evaluator folds the constant parts of a provider's Go, as a compiler would. It has
// no I/O and no way to call anything outside the checkout: what it does not know is [unknown].
type evaluator struct {
	checkout *Checkout
	packages map[string]*goPackage
	// depth and steps bound the work on code that recurses.
	depth, steps int
	// handedOn holds the calls that were given the map of all attributes, and so may change it.
	handedOn []invocation
	// err is the first failure to read a package.
	err error
}

type invocation struct {
	function symbol
	args     []symbol
}

const (
	maxDepth = 48
	maxSteps = 20_000_000
)

// A symbol is what is known about the value of an expression.
type symbol interface{ isSymbol() }

type (
	// A text is a string, in which {{path}} stands for an attribute of the resource.
	text string
	flag bool
	// A closure is a function, with the names that it sees.
	closure struct {
		*ast.FuncLit
		scope *scope
	}
	// A builtin is a function of another module, as importPath.Name.
	builtin struct{ importPath, name string }
	// A split is the result of strings.Split, and a piece is one of its items. The last has the index -1.
	split struct{ whole, separator text }
	piece struct {
		split
		index int
	}
	// A trimmed is the result of strings.TrimPrefix.
	trimmed struct{ whole, prefix text }
)

func (text) isSymbol()    {}
func (flag) isSymbol()    {}
func (closure) isSymbol() {}
func (builtin) isSymbol() {}
func (split) isSymbol()   {}
func (piece) isSymbol()   {}
func (trimmed) isSymbol() {}

const (
	unknown      text = "{{" + descriptor.PlaceholderUnknown + "}}"
	externalName text = "{{" + descriptor.PlaceholderName + "}}"
	// attributes is the map of all attributes, or the object that has them.
	attributes text = "{{}}"
)

var wholePlaceholder = regexp.MustCompile(`^\{\{([\w.]*)\}\}$`)

// pathOf returns the attribute that a symbol is, with nothing around it.
func pathOf(s symbol) (path string, ok bool) {
	t, _ := s.(text)
	if match := wholePlaceholder.FindStringSubmatch(string(t)); match != nil {
		return match[1], true
	}
	return "", false
}

// constant returns a string that is known in full.
func constant(s symbol) (string, bool) {
	t, ok := s.(text)
	return string(t), ok && !strings.Contains(string(t), "{{")
}

func textOf(s symbol) text {
	if t, ok := s.(text); ok {
		return t
	}
	return unknown
}

// A scope holds the local names of a function.
type scope struct {
	file   *goFile
	names  map[string]symbol
	parent *scope
}

func (s *scope) inner() *scope { return &scope{file: s.file, names: map[string]symbol{}, parent: s} }

func (s *scope) local(name string) symbol {
	for ; s != nil; s = s.parent {
		if value, ok := s.names[name]; ok {
			return value
		}
	}
	return nil
}

func (e *evaluator) load(dir string) *goPackage {
	if e.packages[dir] == nil {
		pkg, err := e.checkout.parsePackage(dir)
		if err != nil {
			pkg = &goPackage{dir: dir}
			if e.err == nil {
				e.err = err
			}
		}
		e.packages[dir] = pkg
	}
	return e.packages[dir]
}

func (e *evaluator) declared(pkg *goPackage, name string) symbol {
	if d, ok := pkg.values[name]; ok {
		return e.eval(d.value, &scope{file: d.file})
	}
	return unknown
}

// imported returns what a package calls name.
func (e *evaluator) imported(importPath, name string) symbol {
	if dir, own := e.checkout.folderOf(importPath); own {
		return e.declared(e.load(dir), name)
	}
	return foreign(builtin{importPath, name})
}

func (e *evaluator) eval(expr ast.Expr, s *scope) symbol {
	e.depth, e.steps = e.depth+1, e.steps+1
	defer func() { e.depth-- }()
	if e.depth > maxDepth || e.steps > maxSteps {
		return unknown
	}
	switch x := expr.(type) {
	case *ast.BasicLit:
		if value, err := strconv.Unquote(x.Value); err == nil && x.Kind == token.STRING {
			return text(value)
		}
	case *ast.Ident:
		if value := s.local(x.Name); value != nil {
			return value
		} else if x.Name == "true" || x.Name == "false" {
			return flag(x.Name == "true")
		}
		return e.declared(s.file.pkg, x.Name)
	case *ast.SelectorExpr:
		return e.selector(x, s)
	case *ast.IndexExpr:
		return e.index(x, s)
	case *ast.BinaryExpr:
		if x.Op == token.ADD {
			return concat(textOf(e.eval(x.X, s)), textOf(e.eval(x.Y, s)))
		}
	case *ast.CallExpr:
		return e.call(x, s)
	case *ast.CompositeLit:
		return e.namingLiteral(x, s)
	case *ast.FuncLit:
		return closure{x, s}
	case *ast.ParenExpr:
		return e.eval(x.X, s)
	case *ast.StarExpr:
		return e.eval(x.X, s)
	case *ast.TypeAssertExpr:
		return e.eval(x.X, s)
	}
	return unknown
}

func concat(parts ...text) text {
	const maxText = 4096
	var joined text
	for _, part := range parts {
		if joined += part; len(joined) > maxText {
			return unknown
		}
	}
	return joined
}

func (e *evaluator) selector(x *ast.SelectorExpr, s *scope) symbol {
	if pkg, ok := x.X.(*ast.Ident); ok && s.local(pkg.Name) == nil && s.file.imports[pkg.Name] != "" {
		return e.imported(s.file.imports[pkg.Name], x.Sel.Name)
	}
	return member(e.eval(x.X, s), x.Sel.Name)
}

// member leads from an attribute to one of its own.
func member(of symbol, name string) symbol {
	path, ok := pathOf(of)
	if !ok {
		return unknown
	}
	return text("{{" + strings.TrimPrefix(path+"."+name, ".") + "}}")
}

func (e *evaluator) index(x *ast.IndexExpr, s *scope) symbol {
	of := e.eval(x.X, s)
	if key, ok := constant(e.eval(x.Index, s)); ok {
		return member(of, key)
	}
	i, ok := position(x.Index)
	if parts, isSplit := of.(split); isSplit && ok {
		return piece{parts, i}
	} else if _, isPath := pathOf(of); isPath && ok && i == 0 {
		return of // A path without indexes takes a list's first item.
	}
	return unknown
}

// position reads an index that is a number, or len(x)-1.
func position(index ast.Expr) (i int, ok bool) {
	switch x := index.(type) {
	case *ast.BasicLit:
		i, err := strconv.Atoi(x.Value)
		return i, err == nil
	case *ast.BinaryExpr:
		back, ok := position(x.Y)
		_, isCall := x.X.(*ast.CallExpr)
		return -1, ok && isCall && back == 1 && x.Op == token.SUB
	}
	return 0, false
}

func (e *evaluator) call(x *ast.CallExpr, s *scope) symbol {
	args := make([]symbol, len(x.Args))
	for i, arg := range x.Args {
		args[i] = e.eval(arg, s)
	}
	name, _ := x.Fun.(*ast.Ident)
	if _, toSlice := x.Fun.(*ast.ArrayType); len(args) == 1 && (toSlice || name != nil && name.Name == "string") {
		return args[0]
	}
	function := e.eval(x.Fun, s)
	if slices.Contains(args, symbol(attributes)) && (name == nil || name.Name != "len") {
		e.handedOn = append(e.handedOn, invocation{function, args})
	}
	return e.apply(function, args...)
}

// apply returns the result of a function that has only one.
func (e *evaluator) apply(function symbol, args ...symbol) symbol {
	switch f := function.(type) {
	case builtin:
		return e.callBuiltin(f, args)
	case closure:
		if results := e.trace(f, args...).results; len(results) == 1 {
			return results[0]
		}
	case text:
		return callMethod(f, args)
	}
	return unknown
}
