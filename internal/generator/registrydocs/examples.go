package registrydocs

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
)

var (
	// Pages label HCL in many ways, so whatever declares a block counts.
	declaration = regexp.MustCompile(`(?m)^(?:resource|data|provider|variable|locals)\s+["{\w]`)
	ellipsis    = regexp.MustCompile(`(?m)^\s*(?:\.\.\.+|…|\[\.\.\.\])\s*$`)

	modes         = map[string]tf.Mode{"resource": tf.Managed, "data": tf.Data, "provider": tf.Provider}
	metaArguments = []string{"count", "for_each", "depends_on", "provider", "lifecycle", "provisioner"}
)

func (p *page) examples() (examples []providerdocs.Example) {
	for _, f := range p.code {
		if f.imports || len(f.text) > maxExampleBytes || !declaration.MatchString(f.text) {
			continue
		}
		if blocks := readBlocks(parseHCL(ellipsis.ReplaceAllString(f.text, "")), workPerByte*len(f.text)); len(blocks) > 0 {
			examples = append(examples, providerdocs.Example{Title: plain(f.heading), Blocks: blocks})
		}
	}
	return examples
}

// A declared block comes with the text that its ranges point into.
type declared struct {
	*hclsyntax.Block
	source []byte
}

// parseHCL returns the blocks of some code. A syntax error costs only the argument that has it, or else its block.
func parseHCL(text string) (blocks []declared) {
	if !parsable(text) {
		return nil
	}
	file, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if body, ok := file.Body.(*hclsyntax.Body); ok && !problems.HasErrors() {
		for _, b := range body.Blocks {
			blocks = append(blocks, declared{b, file.Bytes})
		}
		return blocks
	}
	starts := declaration.FindAllStringIndex(text, -1)
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if piece := text[start[0]:end]; len(piece) < len(text) {
			blocks = append(blocks, parseHCL(piece)...)
		} else if mended, ok := mend(text, problems); ok && strings.Count(mended, unreadable) <= maxUnreadable {
			return parseHCL(mended)
		}
	}
	return blocks
}

// unreadable stands in for a value with a syntax error, and is unknown like any function that is not defined.
const (
	unreadable    = "unreadable()"
	maxUnreadable = 4
)

// mend replaces the value that causes the first problem. That is on the problem's line, or, where
// a bracket is left open, on the line before.
func mend(text string, problems hcl.Diagnostics) (mended string, ok bool) {
	at := problemLine(problems)
	for _, line := range []int{at, at - 1} {
		lines := strings.Split(text, "\n")
		if line < 1 || line > len(lines) {
			continue
		}
		if name, _, sets := strings.Cut(lines[line-1], "="); sets {
			lines[line-1] = name + "= " + unreadable
			if mended = strings.Join(lines, "\n"); !parsable(mended) {
				continue
			}
			if _, left := hclsyntax.ParseConfig([]byte(mended), "", hcl.InitialPos); !left.HasErrors() || problemLine(left) > at {
				return mended, true
			}
		}
	}
	return "", false
}

func problemLine(problems hcl.Diagnostics) int {
	if problems[0].Subject == nil {
		return 0
	}
	return problems[0].Subject.Start.Line
}

func readBlocks(all []declared, budget int) (blocks []providerdocs.Block) {
	e := newEvaluator(all, budget)
	for _, b := range all {
		mode, labels := modes[b.Type], 2
		if mode == tf.Provider {
			labels = 1
		}
		if mode == "" || len(b.Labels) != labels {
			continue
		}
		block := providerdocs.Block{Address: providerdocs.Address{Mode: mode, Type: b.Labels[0], Name: strings.Join(b.Labels[1:], "")}}
		e.enter(b)
		block.Arguments = e.body(b.Body, b.source, metaArguments)
		if dependsOn := b.Body.Attributes["depends_on"]; dependsOn != nil {
			block.DependsOn = dependencies(dependsOn.Expr)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (e *evaluator) body(body *hclsyntax.Body, source []byte, skipped []string) map[string]providerdocs.Value {
	arguments := map[string]providerdocs.Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !slices.Contains(skipped, name) {
			arguments[name] = e.value(expression{body.Attributes[name].Expr, source})
		}
	}
	for _, b := range body.Blocks {
		switch {
		case slices.Contains(skipped, b.Type):
		case b.Type == "dynamic" && len(b.Labels) == 1:
			if _, written := arguments[b.Labels[0]]; !written {
				arguments[b.Labels[0]] = providerdocs.Value{Unknown: "a dynamic block"}
			}
		case len(b.Labels) == 1:
			labelled := map[string]providerdocs.Value{b.Labels[0]: {Object: e.body(b.Body, source, nil)}}
			maps.Copy(labelled, arguments[b.Type].Object)
			arguments[b.Type] = providerdocs.Value{Object: labelled}
		default:
			arguments[b.Type] = providerdocs.Value{List: append(arguments[b.Type].List, providerdocs.Value{Object: e.body(b.Body, source, nil)})}
		}
	}
	return arguments
}

// dependencies reads depends_on, whose items old pages put in quotes.
func dependencies(list hcl.Expression) (all []providerdocs.Address) {
	items, _ := hcl.ExprList(list)
	for _, item := range items {
		var words []string
		if traversal, problems := hcl.AbsTraversalForExpr(item); !problems.HasErrors() {
			words = names(traversal)
		} else if v, _ := item.Value(nil); v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
			words = strings.Split(v.AsString(), ".")
		}
		if ref, ok := reference(words); ok {
			all = append(all, ref.Address)
		}
	}
	return all
}

// names returns the steps of a traversal, without numeric indexes.
func names(traversal hcl.Traversal) (words []string) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			words = append(words, step.Name)
		case hcl.TraverseAttr:
			words = append(words, step.Name)
		case hcl.TraverseIndex:
			// A key straight after the address picks an instance.
			if address := len(words) == 2 || len(words) == 3 && words[0] == "data"; step.Key.Type() == cty.String && !address {
				words = append(words, step.Key.AsString())
			}
		}
	}
	return words
}

// reference reads TYPE.NAME.ATTRIBUTE, or the same after "data". The attribute may be missing.
func reference(words []string) (ref providerdocs.Ref, ok bool) {
	ref.Mode = tf.Managed
	if len(words) > 0 && words[0] == "data" {
		ref.Mode, words = tf.Data, words[1:]
	}
	if len(words) < 2 || !strings.Contains(words[0], "_") {
		return ref, false
	}
	ref.Type, ref.Name, ref.Attribute = words[0], words[1], strings.Join(words[2:], ".")
	return ref, true
}
