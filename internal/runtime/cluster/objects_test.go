package cluster

import (
	"fmt"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/testing/check"
)

var secretKey = Key{Kind: Secret, Namespace: "a", Name: "s"}

func secret(metadata, secretType string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: a, name: s, %s}, type: %s}`, metadata, secretType)
}

func TestSecretsAreCachedWhileInUse(t *testing.T) {
	for purpose, c := range map[string]struct {
		between func(*fixture)
		want    string
		gets    int
	}{
		"an unchanged Secret costs no request": {func(*fixture) {}, "first", 0},
		"a changed Secret is fetched":          {func(f *fixture) { f.put(secret("", "second")) }, "second", 1},
		"a deleted Secret is gone":             {func(f *fixture) { f.api.Delete("secrets/a/s") }, "absent", 1},
		"a Secret that nobody uses is evicted": {func(f *fixture) { f.Dependencies.Begin(thingKey("x")).End() }, "first", 1},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, []string{secret("", "first")}, func(t *testing.T, f *fixture) {
				read := func() string {
					reader := f.Dependencies.Begin(thingKey("x"))
					defer reader.End()
					s, err := f.Objects.Secret(t.Context(), reader, secretKey)
					if check.Must(t, err); s == nil {
						return "absent"
					}
					return string(s.Type)
				}
				read()
				c.between(f)
				synctest.Wait()
				f.api.Requests()
				check.Equal(t, "Secret", read(), c.want)
				check.Equal(t, "requests", len(f.api.Requests()), c.gets)
				check.Equal(t, "dependents", names(f.Dependencies.Dependents(secretKey)), "x")
			})
		})
	}
}

func TestWhichObjectsAreWatched(t *testing.T) {
	const service = `{apiVersion: v1, kind: Service, metadata: {namespace: a, name: s}}`
	for purpose, c := range map[string]struct {
		readService bool
		change      string
		want        []string
	}{
		"a Secret is":                        {false, secret("", "Opaque"), []string{"Secret a/s exists=true"}},
		"a state Secret is not":              {false, secret("labels: {jetway.io/state: x}", "Opaque"), nil},
		"a kind that nobody has read is not": {false, service, nil},
		"a kind is, from its first read":     {true, service, []string{"Service a/s exists=true"}},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, nil, func(t *testing.T, f *fixture) {
				if c.readService {
					services := schema.GroupVersionResource{Version: "v1", Resource: "services"}
					_, err := f.Objects.Any(t.Context(), f.Dependencies.Begin(thingKey("x")), services, Key{Kind: "Service", Namespace: "a", Name: "s"})
					check.Must(t, err)
				}
				f.put(c.change)
				check.Equal(t, "events", f.takeEvents(), c.want)
			})
		})
	}
}

func TestHold(t *testing.T) {
	const deleting = `deletionTimestamp: "2000-01-01T00:00:00Z", `
	for purpose, c := range map[string]struct {
		metadata string
		held     bool
		want     []string
	}{
		"a Secret is held": {"finalizers: [theirs]", true, []string{"theirs", "ours"}},
		"a Secret that is being deleted cannot be held": {deleting + "finalizers: [theirs]", true, []string{"theirs"}},
		"a Secret that is being deleted is released":    {deleting + "finalizers: [ours, theirs]", false, []string{"theirs"}},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, []string{secret(c.metadata, "Opaque")}, func(t *testing.T, f *fixture) {
				check.Must(t, f.Objects.Hold(t.Context(), secretKey, "ours", c.held))
				check.Equal(t, "finalizers", f.api.Object("secrets/a/s").GetFinalizers(), c.want)
			})
		})
	}
}
