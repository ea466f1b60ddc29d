package upjet

import (
	"go/ast"
	"go/token"
	"slices"
)

// A trace is what a function may do, whichever branches it takes.
type trace struct {
	// results are the distinct first results, without those that go with an error or are empty.
	results []symbol
	// stores are the assignments to items of maps.
	stores []store

	scope  *scope
	guards []string
}

type store struct {
	key, value symbol
	// guards are the attributes that the if statements around the assignment test for.
	guards []string
}

// trace reads a function from top to bottom. It skips a branch whose condition is
// known to be false, and takes every other once.
func (e *evaluator) trace(f closure, args ...symbol) trace {
	t := trace{scope: bind(f, args)}
	e.follow(f.Body, &t)
	return t
}

// bind returns the scope of a function's body.
func bind(f closure, args []symbol) *scope {
	s, i := f.scope.inner(), 0
	for _, parameter := range f.Type.Params.List {
		_, variadic := parameter.Type.(*ast.Ellipsis)
		for _, name := range parameter.Names {
			if s.names[name.Name] = unknown; i < len(args) && !variadic {
				s.names[name.Name] = args[i]
			}
			i++
		}
	}
	return s
}

func (e *evaluator) follow(body ast.Node, t *trace) {
	ast.Inspect(body, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.IfStmt:
			e.branch(n, t)
			return false
		case *ast.RangeStmt:
			e.loop(n, t)
			return false
		case *ast.AssignStmt:
			e.assignments(n, t)
			return false
		case *ast.ExprStmt:
			e.eval(n.X, t.scope)
			return false
		case *ast.ReturnStmt:
			e.result(n, t)
			return false
		case ast.Expr:
			return false
		}
		return true
	})
}

func (e *evaluator) branch(n *ast.IfStmt, t *trace) {
	outside := t.guards
	if n.Init != nil {
		if test, ok := n.Init.(*ast.AssignStmt); ok && typeName(n.Cond) != "" {
			if path, ok := pathOf(e.eval(test.Rhs[0], t.scope)); ok {
				t.guards = append(slices.Clip(outside), path)
			}
		}
		e.follow(n.Init, t)
	}
	holds, known := e.eval(n.Cond, t.scope).(flag)
	if !known || bool(holds) {
		e.follow(n.Body, t)
	}
	if t.guards = outside; n.Else != nil && (!known || !bool(holds)) {
		e.follow(n.Else, t)
	}
}

// items returns those of a literal list, or of a package's variable that holds one. Any other list has one unknown item.
func (e *evaluator) items(list ast.Expr, s *scope) []symbol {
	if name, ok := list.(*ast.Ident); ok && s.local(name.Name) == nil {
		list = s.file.pkg.values[name.Name].value
	}
	literal, ok := list.(*ast.CompositeLit)
	if !ok {
		return []symbol{unknown}
	}
	items := make([]symbol, len(literal.Elts))
	for i, item := range literal.Elts {
		items[i] = e.eval(item, s)
	}
	return items
}

// loop follows the body once for each item.
func (e *evaluator) loop(n *ast.RangeStmt, t *trace) {
	for _, item := range e.items(n.X, t.scope) {
		if e.steps > maxSteps {
			return
		}
		e.assign(n.Key, unknown, t)
		e.assign(n.Value, item, t)
		e.follow(n.Body, t)
	}
}

func (e *evaluator) assignments(n *ast.AssignStmt, t *trace) {
	for i, target := range n.Lhs {
		var value symbol = unknown
		if i < len(n.Rhs) {
			value = e.eval(n.Rhs[i], t.scope)
			e.storeLiteral(n.Rhs[i], t)
		}
		if n.Tok == token.ADD_ASSIGN {
			value = concat(textOf(e.eval(target, t.scope)), textOf(value))
		}
		e.assign(target, value, t)
	}
}

// storeLiteral counts the entries of a literal map as assignments to it.
func (e *evaluator) storeLiteral(expr ast.Expr, t *trace) {
	literal, ok := expr.(*ast.CompositeLit)
	if !ok {
		return
	}
	// Of the maps that a function makes, only that of a connection Secret holds bytes.
	if m, ok := literal.Type.(*ast.MapType); !ok || typeName(m.Value) != "byte" {
		return
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			t.stores = append(t.stores, store{e.eval(pair.Key, t.scope), e.eval(pair.Value, t.scope), t.guards})
		}
	}
}

func (e *evaluator) assign(target ast.Expr, value symbol, t *trace) {
	switch x := target.(type) {
	case *ast.Ident:
		// A default for an argument that is not set says less than the argument does.
		_, wasArgument := pathOf(t.scope.names[x.Name])
		wasArgument = wasArgument && t.scope.names[x.Name] != externalName
		if _, isConstant := constant(value); !wasArgument || !isConstant {
			t.scope.names[x.Name] = value
		}
	case *ast.IndexExpr:
		t.stores = append(t.stores, store{e.eval(x.Index, t.scope), value, t.guards})
	case *ast.SelectorExpr:
		if name, ok := x.X.(*ast.Ident); ok {
			if n, isNaming := t.scope.local(name.Name).(naming); isNaming {
				t.scope.names[name.Name] = e.setNaming(n, x.Sel.Name, value)
			}
		}
	}
}

func (e *evaluator) result(n *ast.ReturnStmt, t *trace) {
	if len(n.Results) == 0 {
		return
	}
	if last, ok := n.Results[len(n.Results)-1].(*ast.Ident); len(n.Results) > 1 && (!ok || last.Name != "nil") {
		return
	}
	e.storeLiteral(n.Results[0], t)
	if value := e.eval(n.Results[0], t.scope); value != text("") && !slices.Contains(t.results, value) {
		t.results = append(t.results, value)
	}
}
