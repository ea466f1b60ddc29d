package upjet

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// A goPackage is the syntax of one folder of Go.
type goPackage struct {
	dir   string
	files []*goFile

	structs map[string]*ast.StructType
	// values holds the constants, variables and functions. Methods are under Type.Method.
	values map[string]declaration
}

// A goFile is a file, with what its names stand for.
type goFile struct {
	*ast.File
	name string
	pkg  *goPackage
	// imports maps the names of imported packages to their paths.
	imports map[string]string
}

type declaration struct {
	value ast.Expr
	file  *goFile
}

// unneeded are the generated files that say nothing about the API, and are half of its code.
var unneeded = []string{"_test.go", ".deepcopy.go", ".managed.go", ".managedlist.go", ".resolvers.go"}

// parsePackage reads a folder. A folder that is not there is an empty package.
func (c *Checkout) parsePackage(dir string) (*goPackage, error) {
	pkg := &goPackage{dir: dir, structs: map[string]*ast.StructType{}, values: map[string]declaration{}}
	entries, _ := fs.ReadDir(c.files, dir)
entries:
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		for _, suffix := range unneeded {
			if strings.HasSuffix(name, suffix) || path.Ext(name) != ".go" || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				continue entries
			}
		}
		text, err := c.read(name)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), filepath.Join(c.dir, name), text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, fmt.Errorf("the Upjet provider's Go does not parse: %w", err)
		}
		pkg.add(&goFile{File: syntax, name: name, pkg: pkg, imports: importsOf(syntax)})
	}
	return pkg, nil
}

func importsOf(file *ast.File) map[string]string {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = importPath
	}
	return imports
}

func (pkg *goPackage) add(file *goFile) {
	pkg.files = append(pkg.files, file)
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			name := d.Name.Name
			if d.Recv != nil && len(d.Recv.List) == 1 {
				name = typeName(d.Recv.List[0].Type) + "." + name
			}
			if d.Body != nil {
				pkg.values[name] = declaration{&ast.FuncLit{Type: d.Type, Body: d.Body}, file}
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				pkg.addSpec(spec, file)
			}
		}
	}
}

func (pkg *goPackage) addSpec(spec ast.Spec, file *goFile) {
	switch s := spec.(type) {
	case *ast.TypeSpec:
		if fields, ok := s.Type.(*ast.StructType); ok {
			pkg.structs[s.Name.Name] = fields
		}
	case *ast.ValueSpec:
		for i, value := range s.Values[:min(len(s.Names), len(s.Values))] {
			pkg.values[s.Names[i].Name] = declaration{value, file}
		}
	}
}

// typeName returns the name of the local type under any pointers, slices and maps, or "".
func typeName(t ast.Expr) string {
	switch t := t.(type) {
	case *ast.Ident:
		return t.Name
	case *ast.StarExpr:
		return typeName(t.X)
	case *ast.ArrayType:
		return typeName(t.Elt)
	case *ast.MapType:
		return typeName(t.Value)
	}
	return ""
}

// folderOf returns the folder of one of the checkout's own packages.
func (c *Checkout) folderOf(importPath string) (dir string, own bool) {
	if dir, own = strings.CutPrefix(importPath, c.module+"/"); own || c.module != "" {
		return dir, own
	}
	// Without a go.mod, the folders that every provider has give it away.
	for _, top := range []string{"/apis/", "/config/"} {
		if _, rest, found := strings.Cut(importPath, top); found && !isUpjet(importPath, "") {
			return top[1:] + rest, true
		}
	}
	return "", false
}

// isUpjet reports whether an import path is that of a package of Upjet, whichever its owner and version.
func isUpjet(importPath, suffix string) bool {
	return strings.Contains(importPath, "/upjet/") && strings.Contains(importPath, "/pkg/") && strings.HasSuffix(importPath, suffix)
}

// folders returns a folder and all those below it.
func (c *Checkout) folders(top string) (dirs []string) {
	// What cannot be listed is missed, and shows in the report as whatever it held.
	_ = fs.WalkDir(c.files, top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, name)
		}
		return nil
	})
	return dirs
}
