package convert

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/jetway-io/jetway/internal/tf"
)

// Upjet evaluates a string that holds a call such as ${jsonencode(...)}, and its users' manifests
// count on that. A tenant writes these, so only what is quick and yields little is evaluated here.
const (
	maxExpressionBytes = 32 << 10
	// maxCallDepth bounds the growth of text that is encoded over and over.
	maxCallDepth = 4
	// maxExponent is that of a float64.
	maxExponent = 1024
)

var holdsCall = regexp.MustCompile(`(?s)\$\{\w+\s*\(.*\}`)

var functions = map[string]function.Function{
	"jsonencode": stdlib.JSONEncodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
	"base64encode": textFunction(func(s string) ([]byte, error) { return base64.StdEncoding.AppendEncode(nil, []byte(s)), nil }),
	"base64decode": textFunction(base64.StdEncoding.DecodeString),
	"concat":       stdlib.ConcatFunc, "merge": stdlib.MergeFunc,
	"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc, "chomp": stdlib.ChompFunc,
	"trim": stdlib.TrimFunc, "trimspace": stdlib.TrimSpaceFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
}

// upjetsOtherFunctions are refused, because sending such a call as text would change what a manifest means.
var upjetsOtherFunctions = strings.Fields(`abs ceil chunklist coalescelist compact contains csvdecode distinct element flatten floor
	format formatdate formatlist indent join jsondecode keys log max min parseint pow range regex regexall reverse setintersection
	setproduct setsubtract setunion signum slice sort split strrev substr timeadd values yamldecode zipmap`)

func textFunction(apply func(string) ([]byte, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := apply(args[0].AsString())
			if err != nil || !utf8.Valid(result) {
				return cty.NilVal, errors.New("the result is not text")
			}
			return cty.StringVal(string(result)), nil
		},
	})
}

// Evaluate returns a part of a spec, at the path at, with each string that holds a call replaced
// by its value. As with Upjet, a string that is not a valid template stays as it is.
func Evaluate(spec any, at string) (any, error) {
	var errs []error
	var visit func(v any, at string) any
	visit = func(v any, at string) any {
		switch c := v.(type) {
		case string:
			result, err := evaluate(c)
			if err != nil {
				errs = append(errs, fieldErrorf(at, "%v; write the value itself", err))
			}
			return result
		case tf.Object:
			out := make(tf.Object, len(c))
			for _, name := range slices.Sorted(maps.Keys(c)) {
				out[name] = visit(c[name], joinMember(at, name))
			}
			return out
		case []any:
			out := make([]any, len(c))
			for i, item := range c {
				out[i] = visit(item, joinIndex(at, i))
			}
			return out
		}
		return v
	}
	return visit(spec, at), errors.Join(errs...)
}

func evaluate(text string) (string, error) {
	if !strings.Contains(text, "${") || !holdsCall.MatchString(text) {
		return text, nil
	} else if len(text) > maxExpressionBytes {
		return text, fmt.Errorf("holds a ${...} call, and is longer than %d KiB", maxExpressionBytes>>10)
	}
	template, diagnostics := hclsyntax.ParseExpression([]byte(`"`+text+`"`), "", hcl.InitialPos)
	if diagnostics.HasErrors() || len(template.Variables()) > 0 {
		return text, nil
	}
	var guard expressionGuard
	_ = hclsyntax.Walk(template, &guard) // The guard returns no diagnostics.
	if guard.foreign {
		return text, nil
	} else if guard.refusal != nil {
		return text, guard.refusal
	}
	value, diagnostics := template.Value(&hcl.EvalContext{Functions: functions})
	if diagnostics.HasErrors() || value.IsNull() || !value.Type().IsPrimitiveType() {
		return text, nil
	}
	result, _ := ctyconvert.Convert(value, cty.String) // Every primitive converts.
	return result.AsString(), nil
}

// An expressionGuard looks at a template before it is evaluated.
type expressionGuard struct {
	depth int
	// foreign is set if Upjet could not evaluate the template either.
	foreign bool
	refusal error
}

func (g *expressionGuard) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch n := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		g.depth++
		if _, known := functions[n.Name]; !known && !slices.Contains(upjetsOtherFunctions, n.Name) {
			g.foreign = true
		} else if !known {
			g.refusal = fmt.Errorf("calls the function %s, which this provider does not evaluate", n.Name)
		} else if g.depth > maxCallDepth {
			g.refusal = fmt.Errorf("nests more than %d calls", maxCallDepth)
		}
	case *hclsyntax.LiteralValueExpr:
		if n.Val.Type() == cty.Number {
			if exponent := n.Val.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
				g.refusal = errors.New("holds a number that is out of range")
			}
		}
	case *hclsyntax.UnaryOpExpr:
		if _, literal := n.Val.(*hclsyntax.LiteralValueExpr); !literal {
			g.refusal = errOnlyCalls
		}
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.ParenthesesExpr,
		*hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
	default:
		g.refusal = errOnlyCalls
	}
	return nil
}

func (g *expressionGuard) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if _, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
		g.depth--
	}
	return nil
}

var errOnlyCalls = errors.New("holds an expression with more than calls and literal values, which this provider does not evaluate")
