//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A tally holds the figures of a run.
type tally struct {
	resources, creates, updates, cutOff  int
	ready, unknown, adopted, retried     int
	reimported                           int
	duplicates, lost, overlaps           int
	secrets, searchedLines, leakingLines int
}

func (n *tally) print(t *testing.T) {
	for _, row := range []struct {
		count int
		what  string
	}{
		{n.resources, "resources"},
		{n.creates, "create calls"},
		{n.updates, "update calls"},
		{n.cutOff, "resources whose provider or plugin was killed inside their create"},
		{n.ready, "Ready unaided"},
		{n.reimported, "  of which recovered by import, without the output that only a create returns"},
		{n.unknown, "CreateOutcomeUnknown"},
		{n.adopted, "  of which Ready after setting the external name"},
		{n.retried, "  of which Ready after jetway.io/retry-create"},
		{n.duplicates, "duplicates"},
		{n.lost, "lost values"},
		{n.overlaps, "overlapping writes"},
		{n.secrets, "planted secrets"},
		{n.searchedLines, "lines of status, events and logs searched"},
		{n.leakingLines, "  of which hold a secret"},
	} {
		t.Logf("%5d  %s", row.count, row.what)
	}
}

// audit waits for the fleet to settle, and judges it by the outside system.
func (f *fleet) audit(n *tally) {
	var unknown []*resource
	for _, r := range f.resources {
		n.resources++
		if r.cutOff {
			n.cutOff++
		}
		if f.settle(r) {
			n.ready++
			f.auditValues(n, r, false)
			continue
		}
		n.unknown++
		unknown = append(unknown, r)
		if !r.cutOff || r.GVK.Kind == "Account" {
			f.Errorf("%s has no excuse for CreateOutcomeUnknown\n%s", r, r.Describe())
		}
	}

	// Take the way out that each message offers, as an operator would.
	for _, r := range unknown {
		if things := f.out.Things(r.Name); len(things) > 0 {
			n.adopted++
			r.Annotate(externalName, things[0].ID)
		} else if id := regexp.MustCompile(`jetway.io/retry-create=([\w-]+)`).FindStringSubmatch(r.Condition("Applied").Message); id != nil {
			n.retried++
			r.Annotate("jetway.io/retry-create", id[1])
		}
	}
	for _, r := range unknown {
		r.AwaitReady()
		f.auditValues(n, r, true)
	}

	n.creates += len(f.out.Calls(outside.Create, ""))
	n.updates += len(f.out.Calls(outside.Update, ""))
	if overlaps := f.out.Overlaps(); len(overlaps) > 0 {
		n.overlaps += len(overlaps)
		f.Errorf("two calls at once wrote to %v", overlaps)
	}
	f.auditSecrets(n)
}

// settle reports whether the resource ends Ready, and not CreateOutcomeUnknown.
func (f *fleet) settle(r *resource) (ready bool) {
	r.Eventually("it to settle", func() error {
		u := r.Get()
		applied := testbed.ConditionOf(u, "Applied")
		ready = applied.Status == "True" && testbed.ConditionOf(u, "Ready").Status == "True" && testbed.ConditionOf(u, "Synced").Status == "True"
		if !ready && applied.Reason != "CreateOutcomeUnknown" {
			return fmt.Errorf("it has Applied=%s/%s", applied.Status, applied.Reason)
		}
		return nil
	})
	return ready
}

func (f *fleet) auditValues(n *tally, r *resource, aided bool) {
	// A new password changes no generation, so Ready does not say that it has arrived.
	err := testbed.Poll(func() error {
		if !slices.ContainsFunc(f.out.Things(r.Name), func(t outside.Thing) bool { return t.Value == r.value && t.Password == r.password }) {
			return fmt.Errorf("want the value %s and the password %s, got %+v", r.value, r.password, f.out.Things(r.Name))
		}
		return nil
	})
	things := f.out.Things(r.Name)
	if len(things) > 1 {
		n.duplicates += len(things) - 1
		f.Errorf("%s exists %d times\n%s", r, len(things), r.Describe())
	}
	if err == nil {
		f.planted = append(f.planted, things[0].Token)
		switch token := f.cluster.Secret(f, f.ns, r.Name+"-connection")["attribute.token"]; {
		case r.Annotation(externalName) != things[0].ID:
			err = fmt.Errorf("its external name is not %s", things[0].ID)
		case token == things[0].Token:
		case token != "" || !r.cutOff || r.GVK.Kind == "Thing" && !aided:
			err = fmt.Errorf("its token is %q, want %q", token, things[0].Token)
		case !aided:
			n.reimported++
		}
	}
	if err != nil {
		n.lost++
		f.Errorf("%s lost a value: %v\n%s", r, err, r.Describe())
	}
}

func (f *fleet) auditSecrets(n *tally) {
	f.objects()
	var events corev1.EventList
	check.Must(f, f.cluster.Client.List(context.Background(), &events, client.InNamespace(f.ns)))
	for _, event := range events.Items {
		fmt.Fprintln(&f.seen, event.Message)
	}
	log := f.provider.Log()
	if !strings.Contains(log, "chatter:") || !strings.Contains(f.seen.String(), "refused") {
		f.Errorf("the search proves nothing: the plugin's log or its errors never came through")
	}
	n.secrets += len(f.planted)
	for line := range strings.Lines(f.seen.String() + log) {
		n.searchedLines++
		if slices.ContainsFunc(f.planted, func(secret string) bool { return strings.Contains(line, secret) }) {
			n.leakingLines++
			f.Errorf("a secret has leaked: %.500s", line)
		}
	}
}
