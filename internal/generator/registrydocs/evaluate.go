package registrydocs

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
)

// An evaluator works out the expressions of one example. What is known only after an
// apply stands in them as a token: a string that comes through templates and jsonencode
// unchanged, and is found again in the result.
type evaluator struct {
	context *hcl.EvalContext
	// named holds variables' defaults and locals, as var.NAME and local.NAME. One is taken
	// out while it is evaluated, which ends any cycle, and is then in values.
	named  map[string]expression
	values map[string]cty.Value
	// tokens holds what each token stands for.
	tokens []providerdocs.Value
	// budget is the work that is left. An expression that could take more is unknown.
	budget float64
}

type expression struct {
	hclsyntax.Expression
	source []byte
}

// A token is a number between two characters of Unicode's private use area.
const tokenStart, tokenEnd = "\ue000", "\ue001"

var token = regexp.MustCompile(tokenStart + `(\d+)` + tokenEnd)

func newEvaluator(blocks []declared, budget int) *evaluator {
	e := &evaluator{
		context: &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: functions},
		named:   map[string]expression{}, values: map[string]cty.Value{}, budget: float64(budget),
	}
	for _, b := range blocks {
		for name, a := range b.Body.Attributes {
			if b.Type == "locals" {
				e.named["local."+name] = expression{a.Expr, b.source}
			} else if b.Type == "variable" && name == "default" && len(b.Labels) == 1 {
				e.named["var."+b.Labels[0]] = expression{a.Expr, b.source}
			}
		}
	}
	return e
}

// enter makes count and each those of a block's first instance.
func (e *evaluator) enter(b declared) {
	e.context.Variables["count"] = cty.ObjectVal(map[string]cty.Value{"index": cty.Zero})
	delete(e.context.Variables, "each")
	if forEach := b.Body.Attributes["for_each"]; forEach != nil {
		if all, ok := e.evaluate(expression{forEach.Expr, b.source}); ok && !all.IsNull() && all.CanIterateElements() {
			if first := all.ElementIterator(); first.Next() {
				key, value := first.Element()
				e.context.Variables["each"] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
			}
		}
	}
}

// value takes lists and objects apart, so that one unknown item does not spoil the others.
func (e *evaluator) value(x expression) (v providerdocs.Value) {
	switch cons := x.Expression.(type) {
	case *hclsyntax.TupleConsExpr:
		for _, item := range cons.Exprs {
			v.List = append(v.List, e.value(expression{item, x.source}))
		}
		return v
	case *hclsyntax.ObjectConsExpr:
		v.Object = map[string]providerdocs.Value{}
		for _, item := range cons.Items {
			if key, ok := e.value(expression{item.KeyExpr, x.source}).Text(); ok {
				v.Object[key] = e.value(expression{item.ValueExpr, x.source})
			}
		}
		return v
	}
	if result, ok := e.evaluate(x); ok {
		return e.decode(result)
	}
	return unknown(x.Range(), x.source)
}

func unknown(at hcl.Range, source []byte) providerdocs.Value {
	text, _, _ := strings.Cut(string(at.SliceBytes(source)), "\n")
	return providerdocs.Value{Unknown: text}
}

// evaluate rewrites the expression, so it can be called once for each.
func (e *evaluator) evaluate(x expression) (cty.Value, bool) {
	var traversals []*hclsyntax.ScopeTraversalExpr
	var attributes []string
	indexed, work := map[hclsyntax.Expression]bool{}, estimate{bytes: len(x.Range().SliceBytes(x.source))}
	_ = hclsyntax.VisitAll(x.Expression, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor reports nothing.
		work.addSyntax(node)
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			traversals = append(traversals, node)
		case *hclsyntax.RelativeTraversalExpr:
			attributes = append(attributes, names(node.Traversal)...)
		case *hclsyntax.IndexExpr:
			indexed[node.Collection] = true
		}
		return nil
	})
	for _, t := range traversals {
		if e.budget <= 0 {
			return cty.NilVal, false
		}
		e.bind(t, x.source, attributes, indexed[t])
		before := work.bytes
		work.addValue(e.context.Variables[t.Traversal.RootName()])
		e.budget -= float64(work.bytes - before)
	}
	if work.total() > e.budget {
		return cty.NilVal, false
	}
	e.budget -= work.total()
	result, problems := x.Value(e.context)
	return result, !problems.HasErrors() && result.IsWhollyKnown()
}

// bind points a traversal at a variable of its own, which holds its value or a token.
// attributes are those that a splat or an index may go on to take from a whole block.
func (e *evaluator) bind(t *hclsyntax.ScopeTraversalExpr, source []byte, attributes []string, indexed bool) {
	words := names(t.Traversal)
	var value cty.Value
	var rest hcl.Traversal
	switch ref, isRef := reference(words); {
	case len(words) > 1 && (words[0] == "var" || words[0] == "local"):
		var known bool
		if value, known = e.lookUp(words[0] + "." + words[1]); known {
			rest = t.Traversal[2:]
		} else {
			value = e.token(unknown(t.Range(), source))
		}
	case !isRef:
		return
	case ref.Attribute != "":
		if value = e.token(providerdocs.Value{Ref: &ref}); indexed {
			value = cty.TupleVal([]cty.Value{value})
		}
	default:
		members := map[string]cty.Value{}
		for _, name := range attributes {
			members[name] = e.token(providerdocs.Value{Ref: &providerdocs.Ref{Address: ref.Address, Attribute: name}})
		}
		if value = cty.ObjectVal(members); len(members) == 0 {
			value = e.token(unknown(t.Range(), source))
		} else if indexed {
			value = cty.TupleVal([]cty.Value{value})
		}
	}
	name := tokenStart + strconv.Itoa(t.Range().Start.Byte) + "." + strconv.Itoa(len(e.context.Variables))
	e.context.Variables[name] = value
	t.Traversal = append(hcl.Traversal{hcl.TraverseRoot{Name: name}}, rest...)
}

func (e *evaluator) lookUp(name string) (cty.Value, bool) {
	if x, ok := e.named[name]; ok {
		delete(e.named, name)
		if value, ok := e.evaluate(x); ok {
			e.values[name] = value
		}
	}
	value, ok := e.values[name]
	return value, ok
}

func (e *evaluator) token(v providerdocs.Value) cty.Value {
	e.tokens = append(e.tokens, v)
	return cty.StringVal(tokenStart + strconv.Itoa(len(e.tokens)-1) + tokenEnd)
}

func (e *evaluator) decode(v cty.Value) (decoded providerdocs.Value) {
	switch t := v.Type(); {
	case v.IsNull():
	case t == cty.String:
		return e.decodeString(v.AsString())
	case t == cty.Bool:
		decoded.Literal = strconv.AppendBool(nil, v.True())
	case t == cty.Number:
		if decoded.Literal = []byte(v.AsBigFloat().Text('g', 20)); !json.Valid(decoded.Literal) {
			return providerdocs.Value{Unknown: string(decoded.Literal)}
		}
	case t.IsObjectType() || t.IsMapType():
		decoded.Object = map[string]providerdocs.Value{}
		members := v.AsValueMap()
		for _, name := range slices.Sorted(maps.Keys(members)) {
			decoded.Object[name] = e.decode(members[name])
		}
	default:
		for _, item := range v.AsValueSlice() {
			decoded.List = append(decoded.List, e.decode(item))
		}
	}
	return decoded
}

func (e *evaluator) decodeString(text string) providerdocs.Value {
	var parts []providerdocs.Value
	done := 0
	for _, at := range token.FindAllStringSubmatchIndex(text, -1) {
		if i, err := strconv.Atoi(text[at[2]:at[3]]); err == nil && i < len(e.tokens) {
			if at[0] > done {
				parts = append(parts, providerdocs.String(text[done:at[0]]))
			}
			parts, done = append(parts, e.tokens[i]), at[1]
		}
	}
	if done < len(text) || parts == nil {
		parts = append(parts, providerdocs.String(text[done:]))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return providerdocs.Value{Template: parts}
}

// functions are those of Terraform that examples use, and that read no file, clock or network.
var functions = map[string]function.Function{
	"concat": stdlib.ConcatFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "join": stdlib.JoinFunc,
	"jsonencode": stdlib.JSONEncodeFunc, "keys": stdlib.KeysFunc, "lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc,
	"chomp": stdlib.ChompFunc, "trimspace": stdlib.TrimSpaceFunc, "values": stdlib.ValuesFunc,
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)), "tostring": stdlib.MakeToFunc(cty.String),

	"lower": onText(strings.ToLower), "upper": onText(strings.ToUpper),
	"base64encode": onText(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
}

// onText makes a function that would destroy a token, and so refuses one.
func onText(change func(string) string) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			if strings.Contains(arguments[0].AsString(), tokenStart) {
				return cty.NilVal, errors.New("the text is not known yet")
			}
			return cty.StringVal(change(arguments[0].AsString())), nil
		},
	})
}
