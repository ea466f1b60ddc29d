package conformance

import (
	"bytes"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestAuditTrailFollowsAGrowingLog(t *testing.T) {
	var log bytes.Buffer
	trail := newAuditTrail(&log)
	log.WriteString("a hook's own output\n" + `{"msg": "Starting"}` + "\n" + `{"change": {"uid": "a", "action": "create"}}` + "\n" + `{"change": {"uid": "b", "act`)
	check.Equal(t, "the first changes", trail.news(), []change{{UID: "a", Action: actionCreate}})

	log.WriteString(`ion": "update", "fields": ["size"]}}` + "\n" + `{"change": {"uid": "a", "action": "delete"}}` + "\n")
	check.Equal(t, "the next", trail.news(), []change{{UID: "b", Action: actionUpdate, Fields: []string{"size"}}})
	check.Equal(t, "changes told twice", len(trail.news()), 0)
}
