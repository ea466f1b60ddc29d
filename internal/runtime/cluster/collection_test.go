package cluster

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestAKindIsWatchedOnlyWhileItsCRDExists(t *testing.T) {
	withCluster(t, []string{thing("x", "", "")}, func(t *testing.T, f *fixture) {
		check.Equal(t, "found without the CRD", f.get("x") != nil, false)
		f.put(thingsCRD)
		check.Equal(t, "found with the CRD", f.get("x") != nil, true)
		f.put(thing("x", "", "spec: {}"), thing("z", "", ""))
		f.api.Delete("things/a/z")
		check.Equal(t, "events", f.takeEvents(), []string{
			"before=false after=true initial=true", "before=true after=true initial=false",
			"before=false after=true initial=false", "before=true after=false initial=false",
		})
		f.api.Delete("customresourcedefinitions/things.example.org")
		synctest.Wait()
		f.put(thing("x", "", ""))
		check.Equal(t, "found after the CRD has gone", f.get("x") != nil, false)
		check.Equal(t, "events after the CRD has gone", f.takeEvents(), nil)
	})
}

func TestACacheThatCannotBeFilled(t *testing.T) {
	notSynced := func(err error) bool { return errors.Is(err, ErrNotSynced) }
	for purpose, c := range map[string]struct {
		status int
		after  time.Duration
		want   func(error) bool
	}{
		"RBAC for a new kind gets time to arrive":  {http.StatusForbidden, 0, notSynced},
		"a lasting refusal is reported":            {http.StatusForbidden, startupGracePeriod, apierrors.IsForbidden},
		"a new CRD gets time to be served":         {http.StatusNotFound, 0, notSynced},
		"a kind that is not served has no objects": {http.StatusNotFound, startupGracePeriod, func(err error) bool { return err == nil }},
	} {
		t.Run(purpose, func(t *testing.T) {
			withCluster(t, nil, func(t *testing.T, f *fixture) {
				f.api.Fail("GET things", c.status)
				f.put(thingsCRD)
				time.Sleep(c.after)
				_, getErr := f.things.Get(thingKey("x"))
				_, usersErr := f.Users(thingKey("x"))
				_, countErr := f.ConfigUsers(Key{})
				if !c.want(getErr) || !c.want(usersErr) || !c.want(countErr) {
					t.Errorf("got the errors %v, %v and %v", getErr, usersErr, countErr)
				}
			})
		})
	}
}

func TestGetIsNeverOlderThanOurOwnWrite(t *testing.T) {
	withCluster(t, []string{thingsCRD, thing("x", "annotations: {by: nobody}", "")}, func(t *testing.T, f *fixture) {
		f.api.PauseWatches(true)
		_, err := f.things.EditMetadata(t.Context(), f.get("x"), func(m *Metadata) { m.Annotations["by"] = "us" })
		check.Must(t, err)
		check.Equal(t, "while the watch lags", f.get("x").Annotations["by"], "us")
		f.api.PauseWatches(false)
		f.put(thing("x", "annotations: {by: them}", ""))
		check.Equal(t, "after a later write", f.get("x").Annotations["by"], "them")
		check.Equal(t, "writes still remembered", len(f.things.written), 0)
	})
}

func TestBulkyMetadataIsNotCached(t *testing.T) {
	const metadata = "managedFields: [{manager: kubectl}], annotations: {kubectl.kubernetes.io/last-applied-configuration: long, own: kept}"
	withCluster(t, []string{thingsCRD, thing("x", metadata, "")}, func(t *testing.T, f *fixture) {
		check.Equal(t, "annotations", f.get("x").Annotations, map[string]string{"own": "kept"})
		check.Equal(t, "managed fields", f.get("x").ManagedFields, nil)
	})
}
