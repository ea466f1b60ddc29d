package upjet

import (
	"go/ast"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// settings are what the folder config says, by Terraform type.
type settings struct {
	// namings are the entries of the tables of external names. fallbacks are the values
	// that are assigned to no type in particular.
	namings   map[string][]naming
	fallbacks []naming
	// unreadNaming holds the types whose entry in a table could not be worked out.
	unreadNaming map[string]bool

	// setters are the assignments to a resource's SetIdentifierArgumentFn that belong to no known type.
	setters map[ast.Node]bool

	// configurators are the functions that adjust one type.
	configurators map[string][]closure
	// renames pairs the API paths, below forProvider, that are one field in two versions.
	renames map[string][][2]string
	// tagsAll is set if the initializer that adds tags is given to no type in particular.
	tagsAll bool
}

func (e *evaluator) readSettings() *settings {
	s := &settings{
		namings: map[string][]naming{}, unreadNaming: map[string]bool{}, setters: map[ast.Node]bool{},
		configurators: map[string][]closure{}, renames: map[string][][2]string{},
	}
	var files []*goFile
	for _, dir := range e.checkout.folders("config") {
		files = append(files, e.load(dir).files...)
	}
	// The big providers keep a second table, of guesses, which they do not use.
	slices.SortStableFunc(files, func(a, b *goFile) int {
		return strings.Count(a.name, "nottested") - strings.Count(b.name, "nottested")
	})
	for _, file := range files {
		ast.Inspect(file.File, func(node ast.Node) bool { return e.readSetting(s, node, &scope{file: file}) })
	}
	for name, configurators := range s.configurators {
		e.inspect(configurators, func(node ast.Node, _ *scope) { delete(s.setters, node) })
		e.eachCall(configurators, func(call *ast.CallExpr, args []string) {
			if strings.HasSuffix(calleeName(call), "FieldRenameConversion") && len(args) == 4 {
				s.addRename(name, args[1], args[3])
			}
		})
	}
	e.readRenameFiles(s)
	return s
}

// readSetting looks at one node of a file, and reports whether to look inside it.
func (e *evaluator) readSetting(s *settings, node ast.Node, top *scope) bool {
	if e.steps++; e.steps > maxSteps {
		return false
	}
	switch n := node.(type) {
	case *ast.CompositeLit:
		if table, ok := n.Type.(*ast.MapType); ok && isNamingType(table.Value, top.file) {
			e.readNamings(s, n, table.Value, top)
		}
	case *ast.CallExpr:
		if calleeName(n) != "AddResourceConfigurator" || len(n.Args) != 2 {
			break
		}
		name, known := constant(e.eval(n.Args[0], top))
		if f, ok := e.eval(n.Args[1], top).(closure); ok && known {
			s.configurators[name] = append(s.configurators[name], f)
			return false
		}
	case *ast.RangeStmt:
		for _, item := range e.items(n.X, top) {
			body := top.inner()
			body.names[typeName(n.Value)] = item
			ast.Inspect(n.Body, func(node ast.Node) bool { return e.readSetting(s, node, body) })
		}
		return false
	case *ast.AssignStmt:
		switch target := types.ExprString(n.Lhs[0]); {
		case strings.HasSuffix(target, ".ExternalName.SetIdentifierArgumentFn"):
			s.setters[n] = true
		case strings.HasSuffix(target, ".ExternalName"):
			if fallback, ok := e.eval(n.Rhs[0], top).(naming); ok {
				s.fallbacks = append(s.fallbacks, fallback)
			}
		}
	case *ast.SelectorExpr:
		s.tagsAll = s.tagsAll || n.Sel.Name == tagInitializer
	}
	return true
}

func (e *evaluator) readNamings(s *settings, table *ast.CompositeLit, elementType ast.Expr, top *scope) {
	for _, element := range table.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			continue
		}
		value := pair.Value
		if literal, ok := value.(*ast.CompositeLit); ok && literal.Type == nil {
			value = &ast.CompositeLit{Type: elementType, Elts: literal.Elts}
		}
		name, _ := constant(e.eval(pair.Key, top))
		if n, ok := e.eval(value, top).(naming); ok {
			s.namings[name] = append(s.namings[name], n)
		} else if s.namings[name] == nil {
			s.unreadNaming[name] = true
		}
	}
}

func calleeName(call *ast.CallExpr) string {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		return method.Sel.Name
	}
	return typeName(call.Fun)
}

// inspect visits the nodes of some configurators, and of the checkout's functions that they hand the resource to.
func (e *evaluator) inspect(configurators []closure, visit func(ast.Node, *scope)) {
	seen := map[*ast.BlockStmt]bool{}
	var enter func(f closure, s *scope)
	enter = func(f closure, s *scope) {
		if seen[f.Body] {
			return
		}
		seen[f.Body] = true
		defer delete(seen, f.Body)
		ast.Inspect(f.Body, func(node ast.Node) bool {
			if e.steps++; e.steps > maxSteps {
				return false
			}
			visit(node, s)
			if call, ok := node.(*ast.CallExpr); ok {
				args := make([]symbol, len(call.Args))
				for i, arg := range call.Args {
					args[i] = e.eval(arg, s)
				}
				if helper, ok := e.eval(call.Fun, s).(closure); ok && slices.Contains(args, symbol(theResource)) {
					enter(helper, bind(helper, args))
				}
			}
			return true
		})
	}
	for _, f := range configurators {
		enter(f, bind(f, []symbol{theResource}))
	}
}

// theResource stands for the argument of a configurator.
const theResource text = "{{resource}}"

// eachCall visits the calls in some configurators, with those of their arguments that are constant.
func (e *evaluator) eachCall(configurators []closure, visit func(call *ast.CallExpr, args []string)) {
	e.inspect(configurators, func(node ast.Node, s *scope) {
		if call, ok := node.(*ast.CallExpr); ok {
			var args []string
			for _, arg := range call.Args {
				if value, known := constant(e.eval(arg, s)); known {
					args = append(args, value)
				}
			}
			visit(call, args)
		}
	})
}

// eachSetting visits the assignments to the resource in some configurators, such as that to Sensitive.AdditionalConnectionDetailsFn.
func (e *evaluator) eachSetting(configurators []closure, visit func(setting string, value symbol)) {
	e.inspect(configurators, func(node ast.Node, s *scope) {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			target, _ := pathOf(e.eval(assignment.Lhs[0], s))
			if setting, ok := strings.CutPrefix(target, "resource."); ok {
				visit(setting, e.eval(assignment.Rhs[0], s))
			}
		}
	})
}

func (s *settings) addRename(terraformType, from, to string) {
	for _, root := range []string{"spec.forProvider.", "status.atProvider."} {
		a, okA := strings.CutPrefix(firstItem.Replace(from), root)
		b, okB := strings.CutPrefix(firstItem.Replace(to), root)
		if okA && okB {
			s.renames[terraformType] = append(s.renames[terraformType], [2]string{a, b}, [2]string{b, a})
		}
	}
}

// readRenameFiles finds renames that are kept as data: a list of versions, each with a mapping of paths for each type.
func (e *evaluator) readRenameFiles(s *settings) {
	names, _ := fs.Glob(e.checkout.files, path.Join("config", "*rename*.y*ml")) // The pattern is well formed.
	for _, name := range names {
		var versions []struct {
			Data map[string]map[string]string `yaml:"data"`
		}
		// The renames of a file in another form are reported as fields that are ignored.
		if content, err := e.checkout.read(name); err != nil || yaml.Unmarshal(content, &versions) != nil {
			continue
		}
		for _, version := range versions {
			for terraformType, paths := range version.Data {
				for _, from := range slices.Sorted(maps.Keys(paths)) {
					s.addRename(terraformType, from, paths[from])
				}
			}
		}
	}
}
