package upjet

import (
	"fmt"
	"go/ast"
	"go/parser"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// qualified splits a name such as example.com/apis/v1.Key, and gives it the folder dir if it has no package.
func (c *Checkout) qualified(name, dir string) (importPath, rest string) {
	head, _, _ := strings.Cut(name, "(")
	if i := strings.LastIndexByte(head, '.'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return c.module + "/" + dir, name
}

// target works out what a reference takes, and reports whether it could.
func (r *reader) target(ref goReference) (lock.Target, bool) {
	importPath, kind := r.checkout.qualified(ref.target, ref.dir)
	dir, _ := r.checkout.folderOf(importPath)
	k := r.kindsByGo[goKind{dir, kind}]
	if k == nil {
		return lock.Target{}, false
	}
	target := lock.Target{Type: k.terraformType, Attribute: descriptor.ExternalName}
	if ref.extractor == "" {
		return target, true
	}
	whole, extract := extraction(r.extracted(ref))
	path, ok := pathOf(whole)
	if target.Extract = extract; whole != externalName && ok {
		target.Attribute, ok = attributePath(path, r.schema.Resources[k.terraformType].Fields)
		ok = ok && !slices.Contains(k.versions[0].sensitive, target.Attribute)
	}
	return target, ok
}

// extracted returns all that a reference's extractor may return.
func (r *reader) extracted(ref goReference) []symbol {
	importPath, rest := r.checkout.qualified(ref.extractor, ref.dir)
	expr, err := parser.ParseExpr("extractors." + rest)
	if err != nil {
		return nil
	}
	if _, isCall := expr.(*ast.CallExpr); !isCall {
		expr = &ast.CallExpr{Fun: expr}
	}
	extractor := r.eval(expr, &scope{file: &goFile{pkg: &goPackage{}, imports: map[string]string{"extractors": importPath}}})
	if f, ok := extractor.(closure); ok {
		return r.trace(f, attributes).results
	}
	return []symbol{extractor}
}

// extraction returns the value that an extractor reads, and the regular expression that takes its part.
func extraction(results []symbol) (whole symbol, expression string) {
	if len(results) == 0 || len(results) > 2 {
		return unknown, ""
	}
	switch part := results[0].(type) {
	case trimmed:
		whole, expression = part.whole, "^"+regexp.QuoteMeta(string(part.prefix))+"(.*)$"
	case piece:
		separator := regexp.QuoteMeta(string(part.separator))
		item := "[^" + separator + "]*"
		switch whole = part.whole; {
		case len(part.separator) != 1:
			return unknown, ""
		case part.index < 0:
			expression = "(" + item + ")$"
		default:
			expression = fmt.Sprintf("^(?:%s%s){%d}(%[1]s)", item, separator, part.index)
		}
		if part.index >= 0 && len(results) == 2 {
			expression += "$" // With more items than that, the function falls back on the whole.
		}
	default:
		whole = part
	}
	if len(results) == 2 && results[1] != whole {
		return unknown, ""
	}
	return whole, expression
}

var objectRoot = regexp.MustCompile(`(?i)^(status\.atProvider|spec\.forProvider)\.`)

// attributePath turns a path in the names of Terraform, the API or Go into that of a scalar in Terraform.
func attributePath(path string, terraform schema.Fields) (string, bool) {
	var names []string
	var f *schema.Field
	for name := range strings.SplitSeq(objectRoot.ReplaceAllString(path, ""), ".") {
		if f = terraform.Get(terraformName(name, terraform)); f == nil || f.WriteOnly {
			return "", false
		}
		names, terraform = append(names, f.Name), membersOf(f)
	}
	return strings.Join(names, "."), slices.Contains([]schema.Kind{schema.String, schema.Number, schema.Integer, schema.Bool}, f.Type.Kind)
}
