package registrydocs

import (
	"bytes"
	"fmt"
	"math"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The limits of a provider's pages are several times what the AWS provider has.
const (
	MaxPageBytes  = 8 << 20
	MaxTotalBytes = 256 << 20
	MaxPages      = 50_000
)

// ErrTooMuch means that the pages together are over their limits.
var ErrTooMuch = fmt.Errorf("it has over %d pages, or over %d MiB of them", MaxPages, MaxTotalBytes>>20)

// The limits of an example are far above any that a person would read.
const (
	maxExampleBytes = 256 << 10
	maxNesting      = 100
	maxOperators    = 1000
	maxDigits       = 40
	// workPerByte is how many bytes an example's expressions may handle, for each of its own.
	workPerByte = 100
)

// parsable reports whether code is safe to parse and evaluate. Both recurse, a stack overflow
// cannot be caught, and a number such as 1e999999999 takes minutes to print.
func parsable(text string) bool {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos) // The parser reports the same problems.
	depth, operators := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenTemplateControl:
			depth, operators = depth+1, operators+1
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenSlash:
			operators++
		case hclsyntax.TokenNumberLit:
			if e := bytes.IndexAny(t.Bytes, "eE"); len(t.Bytes) > maxDigits || e >= 0 && len(t.Bytes)-e > len("e+9") {
				return false
			}
		}
		if depth > maxNesting || operators > maxOperators {
			return false
		}
	}
	return true
}

// An estimate bounds the bytes that one expression handles.
type estimate struct {
	// bytes and items are those of the expression, and of the values that it uses.
	bytes, items int
	// A loop may repeat all of that for each item, and an encoding may double it.
	loops, encodings int
}

func (e *estimate) addSyntax(node hclsyntax.Node) {
	switch node := node.(type) {
	case *hclsyntax.TupleConsExpr:
		e.items += len(node.Exprs)
	case *hclsyntax.ObjectConsExpr:
		e.items += len(node.Items)
	case *hclsyntax.ForExpr:
		e.loops++
	case *hclsyntax.FunctionCallExpr:
		switch node.Name {
		case "join":
			e.loops++
		case "jsonencode", "base64encode":
			e.encodings++
		}
	}
}

func (e *estimate) addValue(v cty.Value) {
	switch e.bytes++; {
	case v == cty.NilVal || !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		e.bytes += len(v.AsString())
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		e.bytes += max(exponent, -exponent)
	case v.CanIterateElements():
		v.ForEachElement(func(key, item cty.Value) bool {
			e.items++
			e.addValue(key)
			e.addValue(item)
			return false
		})
	}
}

func (e *estimate) total() float64 {
	return float64(e.bytes) * math.Pow(float64(e.items+1), float64(e.loops)) * math.Pow(2, float64(e.encodings))
}
