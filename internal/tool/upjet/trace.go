package upjet

import (
	"go/ast"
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
			for i, target := range n.Lhs {
				var value symbol = unknown
				if i < len(n.Rhs) {
					value = e.eval(n.Rhs[i], t.scope)
				}
				e.assign(target, value, t)
			}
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

// loop follows the body once for each item of a literal list, and otherwise once for an unknown item.
func (e *evaluator) loop(n *ast.RangeStmt, t *trace) {
	items := []ast.Expr{nil}
	if list, ok := n.X.(*ast.CompositeLit); ok {
		items = list.Elts
	}
	for _, item := range items {
		if e.steps > maxSteps {
			return
		}
		e.assign(n.Key, unknown, t)
		e.assign(n.Value, e.eval(item, t.scope), t)
		e.follow(n.Body, t)
	}
}

func (e *evaluator) assign(target ast.Expr, value symbol, t *trace) {
	switch x := target.(type) {
	case *ast.Ident:
		// A default for an argument that is not set says less than the argument does.
		_, wasArgument := pathOf(t.scope.names[x.Name])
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
	if value := e.eval(n.Results[0], t.scope); value != text("") && !slices.Contains(t.results, value) {
		t.results = append(t.results, value)
	}
}
