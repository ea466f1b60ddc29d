package conformance

import (
	"bufio"
	"encoding/json"
	"io"

	"k8s.io/apimachinery/pkg/types"
)

// A change is what the suite needs of the audit record of one apply.
type change struct {
	UID    types.UID `json:"uid"`
	Action string    `json:"action"`
	Fields []string  `json:"fields"`
}

// The actions of changes.
const (
	actionCreate  = "create"
	actionUpdate  = "update"
	actionReplace = "replace"
	actionDelete  = "delete"
)

// An auditTrail follows the provider's log as it grows. A quick change never shows in a status, but
// its record is always logged before the status that follows from it.
type auditTrail struct {
	log *bufio.Reader
	// partial is a line whose end has not been written yet.
	partial []byte
}

func newAuditTrail(log io.Reader) *auditTrail { return &auditTrail{log: bufio.NewReader(log)} }

// news returns the changes, other than deletions, that were logged since the last call.
func (a *auditTrail) news() (changes []change) {
	for {
		text, err := a.log.ReadBytes('\n')
		if a.partial = append(a.partial, text...); err != nil {
			return changes
		}
		var record struct{ Change *change }
		// The log also holds whatever a hook prints.
		if json.Unmarshal(a.partial, &record) == nil && record.Change != nil && record.Change.Action != actionDelete {
			changes = append(changes, *record.Change)
		}
		a.partial = a.partial[:0]
	}
}
