package reconcile

import (
	"fmt"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

func TestWhatAnApprovalCovers(t *testing.T) {
	at := func(second int) time.Time {
		if second == 0 {
			return time.Time{}
		}
		return time.Unix(int64(second), 0)
	}
	// A sighting is a config as the watch brings it. They come at seconds 10, 20 and so on.
	type sighting struct {
		offered, annotated string
		edits              int64
	}
	released := []sighting{{offered: "a"}, {offered: "b"}, {offered: "b", annotated: "b"}, {offered: "c", annotated: "b"}, {annotated: "b"}}
	for why, c := range map[string]struct {
		history     []sighting
		known, held int
		want        coverage
	}{
		"it was counted":                    {released, 5, 15, coversAbsence},
		"it was held after the ID was read": {released, 15, 25, coversPlace},
		"it was found during the hold":      {released, 15, 0, coversPlace},
		"it was not read during the hold":   {released, 5, 0, coversLatecomer},
		"it was made after the release":     {released, 35, 45, uncovered},
		"an ID that the hold has outgrown":  {[]sighting{{offered: "a"}, {offered: "b"}, {offered: "b", annotated: "a"}}, 5, 8, coversAbsence},
		"and what it has grown by":          {[]sighting{{offered: "a"}, {offered: "b"}, {offered: "b", annotated: "a"}}, 12, 15, coversPlace},
		"the ID of an earlier hold":         {[]sighting{{offered: "a"}, {}, {offered: "b", annotated: "a"}}, 5, 8, uncovered},
		"a spent ID, after a restart":       {released[3:], 5, 8, uncovered},
		"a release during a restart":        {released[2:], 5, 8, coversAbsence},
		"the config was edited since":       {[]sighting{{offered: "a", annotated: "a"}, {offered: "a", annotated: "a", edits: 1}}, 5, 8, uncovered},
	} {
		var h *hold
		var a approval
		for i, s := range c.history {
			config := &cluster.Config{}
			config.Generation, config.Annotations = 1+s.edits, map[string]string{apis.AnnotationApprove: s.annotated}
			if s.offered != "" {
				config.Status.Conditions = []xpv2.Condition{{
					Type: apis.TypeHeld, Status: corev1.ConditionTrue, ObservedGeneration: 1, Message: fmt.Sprintf("3 of 9: %s=%s", apis.AnnotationApprove, s.offered),
				}}
			}
			h = h.see(config, at(10*(i+1)))
			a = a.see(config, h, at(10*(i+1)))
		}
		check.Equal(t, why, a.covers(at(c.known), at(c.held)), c.want)
	}
}
