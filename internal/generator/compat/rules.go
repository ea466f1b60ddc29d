package compat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Whether one CEL rule implies another cannot be decided in general, so a new or
// changed rule is a break. The exceptions are the two forms that the generator
// writes, whose text changes whenever a field gains a way to be supplied, and the one that Upjet writes.
var (
	requiredMessage = regexp.MustCompile(`^spec\.(\S+) is a required parameter$`)
	conflictMessage = regexp.MustCompile(`^spec\.(\S+) conflicts with spec\.(\S+)$`)

	presenceTest = regexp.MustCompile(`\.\?(?:for|init)Provider[^ ()]*\.hasValue\(\)`)
	itemIndex    = regexp.MustCompile(`\[\?[0ijk]\]`)
	untypedField = regexp.MustCompile(`\[\?"([^"]*)"\]`)
)

func compareRules(p location, old, now *props) {
	for _, rule := range now.XValidations {
		if slices.ContainsFunc(old.XValidations, func(before extv1.ValidationRule) bool { return asksNoMore(before, rule) }) {
			continue
		}
		required, conflict := requiredMessage.FindStringSubmatch(rule.Message), conflictMessage.FindStringSubmatch(rule.Message)
		isOurs := p.at.Field == "spec" && presenceTest.MatchString(rule.Rule)
		switch {
		case isOurs && required != nil:
			// No stored object has a parent that is new.
			if parent := required[1][:max(strings.LastIndexByte(required[1], '.'), 0)]; hasPath(old, parent) && !wasRequired(old, rule.Rule) {
				p.property(required[1]).add(Breaking, FieldRequired, "is now required")
			}
		case isOurs && conflict != nil:
			if hasPath(old, conflict[1]) && hasPath(old, conflict[2]) {
				p.property(conflict[1]).add(Breaking, Tightened, "can no longer be set together with spec.%s", conflict[2])
			}
		default:
			p.add(Breaking, Tightened, "has a new or different CEL rule: %s", cmp.Or(rule.Message, rule.Rule))
		}
	}
	for _, rule := range old.XValidations {
		if slices.ContainsFunc(now.XValidations, func(after extv1.ValidationRule) bool {
			return after.Rule == rule.Rule || after.Message == rule.Message && rule.Message != ""
		}) {
			continue
		}
		if field := upjetRequires(rule.Rule); field != "" && slices.ContainsFunc(now.XValidations, func(after extv1.ValidationRule) bool { return satisfies(after.Rule, field) }) {
			continue
		} else if required := requiredMessage.FindStringSubmatch(rule.Message); required == nil {
			p.add(Compatible, Loosened, "no longer has the CEL rule: %s", cmp.Or(rule.Message, rule.Rule))
		} else if hasPath(now, required[1]) {
			p.property(required[1]).add(Compatible, Loosened, "is no longer required")
		}
	}
}

// upjetRule is the rule with which Upjet requires an argument, unless the management policies allow no write.
var upjetRule = regexp.MustCompile(`^(?:!\('\*' in self\.managementPolicies \|\| 'Create' in self\.managementPolicies \|\| 'Update' in self\.managementPolicies\)` +
	`|self\.managementPolicy == 'ObserveOnly') \|\| has\(self\.forProvider\.(\w+)\)(?: \|\| \(?(?:has\(self\.initProvider\) && )?has\(self\.initProvider\.(\w+)\)\)?)?$`)

// upjetRequires returns the argument that a rule of Upjet's requires, as CEL spells it, or "".
func upjetRequires(rule string) string {
	if match := upjetRule.FindStringSubmatch(strings.Join(strings.Fields(rule), " ")); match != nil && cmp.Or(match[2], match[1]) == match[1] {
		return match[1]
	}
	return ""
}

// satisfies reports whether a top-level argument is enough for one of the generator's rules,
// in either of the places that can hold it.
func satisfies(rule, field string) bool {
	tests := presenceTest.FindAllString(untypedField.ReplaceAllString(rule, ".?$1"), -1)
	return !strings.Contains(rule, "!(") && slices.ContainsFunc([]string{field, "__" + field + "__"}, func(name string) bool {
		return slices.Contains(tests, ".?forProvider.?"+name+".hasValue()") && slices.Contains(tests, ".?initProvider.?"+name+".hasValue()")
	})
}

// wasRequired reports whether a spec had to hold something that satisfies one of the generator's rules,
// because its schema or a rule of Upjet's said so.
func wasRequired(old *props, rule string) bool {
	var fields []string
	if slices.Contains(old.Required, "forProvider") {
		fields = slices.Clone(old.Properties["forProvider"].Required)
	}
	for _, before := range old.XValidations {
		fields = append(fields, upjetRequires(before.Rule))
	}
	return slices.ContainsFunc(fields, func(field string) bool { return satisfies(rule, field) })
}

// asksNoMore reports whether now is the same rule as old, or the generator's
// rewording of it with more fields that can supply a value.
func asksNoMore(old, now extv1.ValidationRule) bool {
	if strings.TrimSpace(old.Rule) == strings.TrimSpace(now.Rule) {
		return true
	}
	if old.Message != now.Message || !requiredMessage.MatchString(now.Message) && !conflictMessage.MatchString(now.Message) {
		return false
	}
	// The tests of presence come first. What follows them excuses a missing field.
	const last = ".hasValue()"
	excuses := func(rule string) string {
		_, rest, _ := strings.Cut(rule[strings.LastIndex(rule, last)+1:], " ")
		return rest
	}
	tests := func(rule string) []string {
		return presenceTest.FindAllString(untypedField.ReplaceAllString(itemIndex.ReplaceAllString(rule, "[]"), ".?$1"), -1)
	}
	before, after := tests(old.Rule), tests(now.Rule)
	return len(before) > 0 && excuses(old.Rule) == excuses(now.Rule) && strings.Count(old.Rule, "&&") == strings.Count(now.Rule, "&&") &&
		!slices.ContainsFunc(before, func(test string) bool { return !slices.Contains(after, test) })
}

// hasPath reports whether a schema admits a path such as forProvider.rule[*].name.
func hasPath(s *props, path string) bool {
	for name := range strings.SplitSeq(strings.ReplaceAll(path, "[*]", ""), ".") {
		for elementSchema(s) != nil {
			s = elementSchema(s)
		}
		next, ok := s.Properties[name]
		if !ok {
			return freeForm(s)
		}
		s = &next
	}
	return true
}
