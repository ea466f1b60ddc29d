package crds_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/fakeapi"
	"github.com/jetway-io/jetway/internal/tool/crds"
)

const (
	thingsKey   = "customresourcedefinitions/things.example.org"
	established = `status: {storedVersions: [v1, v2], conditions: [{type: Established, status: "True"}]}`
)

func startCluster(t *testing.T, manifests ...string) (*fakeapi.Server, crds.Access) {
	api := fakeapi.New(t, manifests...)
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	dir := folder(t, files{"kubeconfig": fmt.Sprintf(
		`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, server.URL)})
	return api, crds.Access{Kubeconfig: filepath.Join(dir, "kubeconfig")}
}

func plan(t *testing.T, access crds.Access, release string) (*crds.Cluster, crds.Plan) {
	t.Helper()
	cluster, err := crds.Connect(access)
	check.Must(t, err)
	source, err := crds.Open(folder(t, files{"a.yaml": release}))
	check.Must(t, err)
	steps, err := cluster.Plan(t.Context(), source)
	check.Must(t, err)
	return cluster, steps
}

func actions(steps crds.Plan) string {
	var all []string
	for _, s := range steps {
		all = append(all, string(s.Action)+" "+strings.TrimSuffix(s.Name, ".example.org"))
	}
	return strings.Join(all, ", ")
}

func object(fields string) string {
	return `{apiVersion: example.org/v1, kind: Thing, metadata: {namespace: a, name: x}, ` + fields + `}`
}

func withMetadata(crd, metadata string) string {
	return strings.Replace(crd, "metadata: {", "metadata: {"+metadata+", ", 1)
}

func TestPlan(t *testing.T) {
	const controlled, zone = "ownerReferences: [{kind: ProviderRevision, name: r, controller: true}]", "zone: {type: string}"
	sized := object("spec: {size: 4711}")
	twoShapes := definition("Thing", version("v1", false, zone), version("v2", true, size))
	for purpose, c := range map[string]struct {
		cluster       []string
		release, want string
		// problem is a part of the one problem, after its object.
		problem string
	}{
		"a new CRD is created":                      {nil, things(size), "create things", ""},
		"an equal one is left alone":                {[]string{withMetadata(things(size), "labels: {a: b}")}, things(size), "unchanged things", ""},
		"a new label is an update":                  {[]string{things(size)}, withMetadata(things(size), "labels: {a: b}"), "update things", ""},
		"a CRD that the release lacks is kept":      {[]string{others}, things(size), "keep others, create things", ""},
		"a field that no object sets may go":        {[]string{things(size + ", " + zone), sized}, things(size), "update things", ""},
		"a field that an object sets may not":       {[]string{things(size), sized}, things(zone), "refuse things", "a/x would lose spec.size"},
		"a limit that an object keeps may come":     {[]string{things(size), sized}, things("size: {type: integer, maximum: 5000}"), "update things", ""},
		"a limit that an object breaks may not":     {[]string{things(size), sized}, things("size: {type: integer, maximum: 10}"), "refuse things", "a/x would be invalid: spec.size"},
		"a CEL rule that an object breaks may not":  {[]string{things(size), sized}, things(`size: {type: integer, x-kubernetes-validations: [{rule: "self < 10"}]}`), "refuse things", "a/x would be invalid"},
		"an object that is invalid already is none": {[]string{things("size: {type: string}"), sized}, things("size: {type: string}, " + zone), "update things", ""},
		"a new stored version is checked too":       {[]string{things(size), sized}, definition("Thing", version("v1", false, size), version("v2", true, zone)), "refuse things", "a/x would lose spec.size"},
		"a name that another CRD has is refused": {
			[]string{others}, strings.Replace(things(size), "singular: thing", "singular: thing, shortNames: [other]", 1),
			"keep others, refuse things", "the name other is taken by the CRD others.example.org",
		},
		"a CRD that is being deleted is refused": {
			[]string{withMetadata(things(size), `deletionTimestamp: "2000-01-01T00:00:00Z"`)}, things(size), "refuse things", "it is being deleted",
		},
		"a change that a controller would undo is refused": {
			[]string{withMetadata(things(size), controlled)}, things(zone), "refuse things", "controlled by the ProviderRevision r",
		},
		"a webhook that stored objects need must stay": {
			[]string{strings.Replace(twoShapes, "None", "Webhook", 1) + established}, twoShapes, "refuse things", "would lose its conversion webhook",
		},
	} {
		t.Run(purpose, func(t *testing.T) {
			api, access := startCluster(t, c.cluster...)
			before := api.Object(thingsKey)
			_, steps := plan(t, access, c.release)
			check.Equal(t, "actions", actions(steps), c.want)
			check.Equal(t, "refused", steps.Refused(), c.problem != "")
			if problems := fmt.Sprint(steps[len(steps)-1].Problems); !strings.Contains(problems, c.problem) || strings.Contains(problems, "4711") {
				t.Errorf("got the problems %s, want %q and no value of an object", problems, c.problem)
			}
			check.Equal(t, "the cluster's CRD", api.Object(thingsKey), before)
		})
	}
}

func TestOnlyAtProviderMayBeLostFromAStatus(t *testing.T) {
	withStatus := func(properties string) string {
		return strings.Replace(things(size), "{spec: {", "{status: {type: object, properties: {"+properties+"}}, spec: {", 1)
	}
	_, access := startCluster(t, withStatus("atProvider: {type: string}, plan: {type: string}"), object("status: {atProvider: a, plan: p}"))
	_, steps := plan(t, access, withStatus(""))
	check.Equal(t, "problems", steps[0].Problems, []crds.Problem{{Object: "a/x", Message: "would lose status.plan"}})
}

func TestACRDThatTheServerRejectsIsRefused(t *testing.T) {
	api, access := startCluster(t)
	api.Fail("PATCH "+thingsKey, http.StatusUnprocessableEntity)
	_, steps := plan(t, access, things(size)+"---\n"+others)
	check.Equal(t, "actions", actions(steps), "create others, refuse things")
}

func TestApplyKeepsAVersionThatTheReleaseLacks(t *testing.T) {
	api, access := startCluster(t, things(size)+established)
	release := definition("Thing", version("v2", true, size+", zone: {type: string}")) + "---\n" + others
	cluster, steps := plan(t, access, release)
	check.Equal(t, "kept versions", steps[1].KeptVersions, []string{"v1"})
	check.Must(t, cluster.Apply(t.Context(), steps))

	// Were v1 to keep its own schema, an update through it would prune zone.
	want := fakeapi.New(t, definition("Thing", version("v2", true, size+", zone: {type: string}"), version("v1", false, size+", zone: {type: string}")))
	spec := func(u *unstructured.Unstructured) string { return fmt.Sprint(u.Object["spec"]) }
	check.Equal(t, "spec", spec(api.Object(thingsKey)), spec(want.Object(thingsKey)))
	_, steps = plan(t, access, release)
	check.Equal(t, "actions of a second run", actions(steps), "unchanged others, unchanged things")
}

func TestApplyFailsIfACRDHasChangedSinceItWasChecked(t *testing.T) {
	api, access := startCluster(t, things(size)+established)
	cluster, steps := plan(t, access, things(""))
	api.Put(things(size+", zone: {type: string}") + established)
	if err := cluster.Apply(t.Context(), steps); !apierrors.IsConflict(err) {
		t.Errorf("got %v, want a conflict", err)
	}
}
