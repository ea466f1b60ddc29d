package conformance

import (
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/pkg/apis"
)

func resting(id string, plan *apis.Plan) object {
	o := object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"atProvider": map[string]any{"id": id}}}}}
	o.status.Plan = plan
	for _, t := range []xpv2.ConditionType{xpv2.TypeReady, xpv2.TypeSynced, apis.TypeApplied} {
		o.status.Conditions = append(o.status.Conditions, xpv2.Condition{Type: t, Status: corev1.ConditionTrue})
	}
	return o
}

func TestJudgeImport(t *testing.T) {
	ignored := []apis.Change{{Path: "tags.a"}, {Path: "password", After: new(hidden)}}
	for name, c := range map[string]struct {
		imported object
		want     Outcome
		message  string
	}{
		"the same":                    {resting("a", nil), Passed, ""},
		"ignored fields":              {resting("a", &apis.Plan{Changes: ignored}), Passed, ""},
		"another resource":            {resting("b", nil), Failed, `imports the resource "b"`},
		"a field that differs":        {resting("a", &apis.Plan{Changes: []apis.Change{{Path: "tagsAll"}}}), Failed, "differs from its spec in tagsAll"},
		"more than the plan can list": {resting("a", &apis.Plan{Changes: ignored, Omitted: 3}), Skipped, "3 more"},
	} {
		original := resting("a", nil)
		s := &testCase{manifest: manifest{Example: dev.Example{Unstructured: original.Unstructured}}, importIgnore: []string{"tags"}, results: map[Step]Result{}}
		s.begin(Import)
		s.checkImport(original, c.imported, nil)
		if got := s.results[Import]; got.Outcome != c.want || !strings.Contains(got.Message, c.message) {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, got.Outcome, got.Message, c.want, c.message)
		}
	}
}

func TestAnImportErrorConfirmsNoDeletion(t *testing.T) {
	observer := resting("", nil)
	observer.status.Conditions = []xpv2.Condition{{Type: apis.TypeApplied, Reason: apis.ReasonImportFailed, Message: "the token has expired"}}
	if got := evidence(observer); !strings.HasPrefix(got, unconfirmed) || !strings.Contains(got, "the token has expired") {
		t.Errorf("got %q", got)
	}
}
