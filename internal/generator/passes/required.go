package passes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// The API server prices a rule by the longest lists that could fit in a request,
// and one loop over an unbounded list takes most of what a rule may cost. So
// rules loop over a fixed range of indexes instead, and stay within budgets of
// their own. Whatever they leave out, the provider still reports.
const (
	// ruleBytesBudget bounds the text of a kind's rules.
	ruleBytesBudget = 96 << 10

	// loopBudget bounds the cost of a kind's loops, and loopLimit that of one
	// rule's. Each is half of what the server allows while it checks an object.
	loopBudget = 5_000_000
	loopLimit  = 500_000

	// matchBudget bounds the estimated cost of searching valuesFrom. The server
	// allows 100 million for a whole CRD, and matchLimit's double for one rule.
	matchBudget = 80_000_000
	matchLimit  = 5_000_000
)

// loopBounds holds how many items a rule checks in a list, in a list within that,
// and in one more. In any deeper list it checks the first.
type loopBounds [3]int

// boundsToTry are tried in order, until every rule of a kind is within the budgets.
var boundsToTry = []loopBounds{{32, 8, 4}, {16, 4, 1}, {8, 1, 1}, {1, 1, 1}}

// policiesWrite holds when the management policies let Jetway create or update.
// Only three other policies exist, so one of these must be among the first four.
const policiesWrite = `[0, 1, 2, 3].exists(n, self.?managementPolicies[?n].orValue("") in ["*", "Create", "Update"])`

// AddValidations writes the CEL rules that refuse a spec which lacks a required
// argument, or sets two that conflict. Shallow fields are served first.
//
// The provider block has none, because the environment may supply its arguments.
func AddValidations(_ *model.Provider, r *model.Resource) {
	if r.Mode == tf.Provider {
		return
	}
	w := writeRules(r)
	if w.overBudget > 0 {
		r.Notef("%d rules for required or conflicting fields are beyond the budget for CEL, and are left to the provider.", w.overBudget)
	}
	if w.inMaps > 0 {
		r.Notef("%d required fields are in maps, where CEL cannot afford to look, and are left to the provider.", w.inMaps)
	}
	for _, k := range r.Kinds {
		k.Spec.Validations = w.rules
		for _, variant := range k.Variants {
			variant.Spec.Validations = writeRules(variant.Resource).rules
		}
	}
}

func writeRules(r *model.Resource) (w ruleWriter) {
	for _, bounds := range boundsToTry {
		w = ruleWriter{r: r, bounds: bounds, roots: []string{"forProvider"}}
		if r.Mode == tf.Managed {
			w.roots = append(w.roots, "initProvider")
		}
		if w.write(); w.overBudget == 0 {
			break
		}
	}
	return w
}

type ruleWriter struct {
	r      *model.Resource
	bounds loopBounds
	// roots are the fields of the spec that hold arguments.
	roots []string

	rules                      []model.Validation
	overBudget, inMaps         int
	bytes, loopCost, matchCost int
}

func (w *ruleWriter) write() {
	for level := w.r.Root.Fields; len(level) > 0; {
		var next []*model.Field
		for _, f := range level {
			if f.Omitted() || !f.Input() {
				continue
			}
			if f.RequiredInSpec() && !f.Unchecked() {
				w.require(f)
			}
			// Upjet's late initialization writes both sides of a conflict into a spec.
			if w.r.Upjet == nil {
				w.forbidConflicts(f)
			}
			if f.Visible() && !f.FreeForm {
				next = append(next, f.Type.Innermost().Fields...)
			}
		}
		level = next
	}
}

// A celPath is the way from forProvider to an object or a field.
type celPath struct {
	// selector is in CEL's optional syntax, and label is for people.
	selector, label string
	// pattern holds a regular expression for each step of a toFieldPath, without
	// the dots or brackets between them.
	pattern []string
	// loops holds the selector and the number of checked items of each list on the way.
	loops []loop
}

type loop struct {
	item  string
	count int
}

const loopVariables = "ijk"

// field leads on to a field. One that CEL's type checker cannot name or does not
// know is taken as an index, which present then allows.
func (p celPath) field(name string, typed bool) celPath {
	if escaped, identifier := naming.CELField(name); identifier && typed {
		p.selector += ".?" + escaped
	} else {
		p.selector += `[?"` + escaped + `"]`
	}
	p.label += "." + name
	p.pattern = append(slices.Clip(p.pattern), name)
	return p
}

// inside returns the path of the objects in f, if a rule can reach them.
func (w *ruleWriter) inside(f *model.Field) (celPath, bool) {
	if f == nil {
		return celPath{}, true
	}
	p, ok := w.inside(f.Parent)
	p = p.field(f.JSON, true)
	for t := f.Type.Shown(); ok && t.Elem != nil; t = t.Elem {
		if t.Kind == schema.Map {
			return celPath{}, false
		}
		p.label += "[*]"
		p.pattern = append(slices.Clip(p.pattern), `\d+`)
		n, count := len(p.loops), 1
		if n < len(w.bounds) {
			count = w.bounds[n]
		}
		if t == f.Type && f.MaxItems > 0 {
			count = min(count, f.MaxItems)
		}
		if count == 1 {
			p.selector += "[?0]"
			continue
		}
		p.selector += "[?" + loopVariables[n:n+1] + "]"
		p.loops = append(slices.Clip(p.loops), loop{item: p.selector, count: count})
	}
	return p, ok
}

// present returns a test for a value at any of the selectors, under any root.
func present(roots []string, selectors ...string) string {
	var tests []string
	for _, root := range roots {
		for _, selector := range selectors {
			self := "self"
			if strings.Contains(selector, `[?"`) {
				self = "dyn(self)" // Only an untyped object takes a field as an index.
			}
			tests = append(tests, self+".?"+root+selector+".hasValue()")
		}
	}
	return strings.Join(tests, " || ")
}

func suppliers(parent celPath, f *model.Field) []string {
	kind := f.Type.Innermost().Kind
	var selectors []string
	for _, name := range f.Suppliers() {
		typed := name != f.JSON || kind != schema.Dynamic && kind != schema.Tuple
		selectors = append(selectors, parent.field(name, typed).selector)
	}
	return selectors
}

func (w *ruleWriter) require(f *model.Field) {
	parent, ok := w.inside(f.Parent)
	if !ok {
		w.inMaps++
		return
	}

	// Working outwards: the field is there, or else the object around it is not.
	test := present(w.roots, suppliers(parent, f)...)
	if n := len(parent.loops); f.Parent != nil && (n == 0 || parent.loops[n-1].item != parent.selector) {
		test = "!(" + present(w.roots, parent.selector) + ") || " + test
	}
	loopCost := 0
	for n, l := range slices.Backward(parent.loops) {
		body := "!(" + present(w.roots, l.item) + ") || " + test
		if loopCost == 0 {
			loopCost = stepCost(body)
		} else {
			loopCost += stepCost(body) - stepCost(test)
		}
		loopCost *= l.count
		test = indexes(l.count) + ".all(" + loopVariables[n:n+1] + ", " + body + ")"
	}

	if w.r.Mode == tf.Managed {
		test += " || !" + policiesWrite
	}

	// valuesFrom may fill the field, something around it or something inside it.
	steps := parent.field(f.JSON, true).pattern
	pattern := `^\W*` + strings.Join(steps, `(\W+`) + `(\W.*)?` + strings.Repeat(")?", len(steps)-1) + `\W*$`
	test += ` || has(self.valuesFrom) && self.valuesFrom.exists(v, v.toFieldPath.matches(r"` + pattern + `"))`
	// A match costs a tenth of the longest text, 2 KiB, times a quarter of the pattern.
	matchCost := maxValuesFrom * (205*(len(pattern)/4+1) + 10)

	message := "spec.forProvider" + parent.field(f.Suppliers()[0], true).label + " is a required parameter"
	w.add(model.Validation{Rule: test, Message: message}, loopCost, matchCost)
}

// stepCost bounds the cost of one turn of a loop: a unit for each variable,
// selection, index and call, and a few for the loop itself.
func stepCost(body string) int {
	return strings.Count(body, "self") + strings.Count(body, ".") + 2*strings.Count(body, "[") + strings.Count(body, "(") + 8
}

func indexes(count int) string {
	numbers := make([]string, count)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return "[" + strings.Join(numbers, ",") + "]"
}

// forbidConflicts covers top-level arguments, and only forProvider, since that
// may override what initProvider says.
func (w *ruleWriter) forbidConflicts(f *model.Field) {
	f.Conflicts = conflicts(w.r, f)
	for _, other := range f.Conflicts {
		if other.Name < f.Name && slices.Contains(conflicts(w.r, other), f) {
			continue // The pair has its rule.
		}
		w.add(model.Validation{
			Rule:    fmt.Sprintf("!(%s) || !(%s)", present(w.roots[:1], suppliers(celPath{}, f)...), present(w.roots[:1], suppliers(celPath{}, other)...)),
			Message: fmt.Sprintf("spec.forProvider.%s conflicts with spec.forProvider.%s", f.Suppliers()[0], other.Suppliers()[0]),
		}, 0, 0)
	}
}

func conflicts(r *model.Resource, f *model.Field) []*model.Field {
	facts := f.Source.Facts
	if facts == nil || f.Parent != nil || !alwaysCounts(f) {
		return nil
	}
	var others []*model.Field
	for _, name := range slices.Concat(facts.ConflictsWith, facts.ExactlyOneOf) {
		if other := r.Root.Field(name); other != nil && other != f && alwaysCounts(other) && !slices.Contains(others, other) {
			others = append(others, other)
		}
	}
	return others
}

// alwaysCounts reports whether any value in the spec means that f is set. To
// Terraform, an empty list of blocks is no block at all.
func alwaysCounts(f *model.Field) bool {
	return f.Input() && !f.Omitted() && (f.Source.Form != schema.Block || f.Type.Shown().Elem == nil)
}

func (w *ruleWriter) add(v model.Validation, loopCost, matchCost int) {
	const layout = 64 // The keys and indentation of a rule in YAML.
	size := len(v.Rule) + strings.Count(v.Rule, `"`) + strings.Count(v.Rule, `\`) + len(v.Message) + layout
	if w.bytes+size > ruleBytesBudget ||
		loopCost > loopLimit || w.loopCost+loopCost > loopBudget ||
		matchCost > matchLimit || w.matchCost+matchCost > matchBudget {
		w.overBudget++
		return
	}
	w.rules = append(w.rules, v)
	w.bytes += size
	w.loopCost += loopCost
	w.matchCost += matchCost
}
