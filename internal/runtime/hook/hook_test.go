package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

var thing = &descriptor.Resource{Type: "x_thing", Mode: tf.Managed, Root: &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
	{Name: "token", Type: &descriptor.Type{Kind: descriptor.String}},
	{Name: "extra", Type: &descriptor.Type{Kind: descriptor.Dynamic}},
	{Name: "rule", Type: &descriptor.Type{Kind: descriptor.List, Elem: &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		{Name: "port", Type: &descriptor.Type{Kind: descriptor.Number}},
	}}}},
}}}

func TestArguments(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(tf.Object)
		want    tf.Object
		wantErr string
	}{
		"Go values become decoded JSON": {
			edit: func(v tf.Object) {
				v["rule"], v["extra"] = []map[string]int64{{"port": 1<<62 + 1}}, map[string]bool{"any": true}
			},
			want: tf.Object{"token": "t", "rule": []any{tf.Object{"port": json.Number("4611686018427387905")}}, "extra": tf.Object{"any": true}},
		},
		"an argument can be removed":   {edit: func(v tf.Object) { delete(v, "token") }, want: tf.Object{}},
		"a misspelt name":              {edit: func(v tf.Object) { v["tokens"] = "x" }, wantErr: `the schema has no tokens; did you mean "token"?`},
		"a misspelt name in a block":   {edit: func(v tf.Object) { v["rule"] = []any{tf.Object{"prot": 1}} }, wantErr: "the schema has no rule.0.prot"},
		"a block that is not a list":   {edit: func(v tf.Object) { v["rule"] = tf.Object{} }, wantErr: "rule must be of the type list"},
		"a value that has no JSON":     {edit: func(v tf.Object) { v["extra"] = func() {} }, wantErr: "unsupported type"},
		"a panic does not end the run": {edit: func(tf.Object) { panic("oops") }, wantErr: "panic: oops"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &Set{Resources: map[Type]Resource{{"x_thing", tf.Managed}: {
				Arguments: func(_ context.Context, _ *metav1.ObjectMeta, v tf.Object) error { c.edit(v); return nil },
			}}}
			given := tf.Object{"token": "t"}
			got, err := s.Arguments(t.Context(), thing, &metav1.ObjectMeta{}, given)
			if (err != nil) != (c.wantErr != "") || !strings.Contains(fmt.Sprint(err), c.wantErr) {
				t.Fatalf("got the error %v, want %q", err, c.wantErr)
			}
			if diff := cmp.Diff(c.want, got); err == nil && diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(tf.Object{"token": "t"}, given); diff != "" {
				t.Errorf("the caller's values changed:\n%s", diff)
			}
		})
	}
}

func TestDetailKeys(t *testing.T) {
	for key, wantErr := range map[string]string{"url": "", "attribute.token": "is reserved", "jetway.owner": "is reserved", "a/b": "cannot be a key"} {
		s := &Set{Resources: map[Type]Resource{{"x_thing", tf.Managed}: {
			Details: func(context.Context, *metav1.ObjectMeta, tf.Object) (map[string][]byte, error) {
				return map[string][]byte{key: []byte("v")}, nil
			},
		}}}
		got, err := s.Details(t.Context(), thing, &metav1.ObjectMeta{}, tf.Object{})
		if (string(got[key]) == "v") != (wantErr == "") || !strings.Contains(fmt.Sprint(err), wantErr) {
			t.Errorf("%s: got %q and the error %v, want the error %q", key, got, err, wantErr)
		}
	}
}

func TestCredentialsAreRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, lifetime := 0, time.Hour
		var failure error
		s := &Set{ClusterConfig: func(_ context.Context, _ Subject, v tf.Object) (time.Time, error) {
			calls++
			v["token"] = fmt.Sprint("token-", calls)
			return time.Now().Add(lifetime), failure
		}}
		req := Request{ID: "c", Basis: "1", Subject: Subject{Meta: &metav1.ObjectMeta{}}, Root: thing.Root, Values: tf.Object{}}
		expect := func(when, want string, wantCalls int) {
			t.Helper()
			var users sync.WaitGroup
			for range 20 {
				users.Go(func() { _, _, _ = s.Block(t.Context(), req) })
			}
			users.Wait()
			synctest.Wait()
			block, _, err := s.Block(t.Context(), req)
			if got := fmt.Sprint(block["token"], " ", err); !strings.Contains(got, want) || calls != wantCalls {
				t.Fatalf("%s: got %q after %d calls, want %q after %d", when, got, calls, want, wantCalls)
			}
		}
		expect("at first", "token-1 <nil>", 1)
		time.Sleep(29 * time.Minute)
		expect("before half of the lifetime", "token-1 <nil>", 1)
		time.Sleep(2 * time.Minute)
		expect("after it", "token-2 <nil>", 2)

		failure = errors.New("the issuer is down")
		time.Sleep(31 * time.Minute)
		expect("when a renewal fails", "token-2 <nil>", 3)
		time.Sleep(30 * time.Minute)
		expect("once that has expired", "the issuer is down", 4)
		failure = nil
		time.Sleep(retryAfter)
		expect("when the issuer is back", "token-5 <nil>", 5)

		req.Basis, failure = "2", errors.New("no such role")
		expect("when a changed config fails", "no such role", 6)
		req.Basis, failure, lifetime = "3", nil, -time.Second
		expect("for a stale result", "already expired", 7)
	})
}

func TestAHangingHookHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Set{ClusterConfig: func(ctx context.Context, _ Subject, v tf.Object) (time.Time, error) {
			v["token"] = "half-made-token"
			<-ctx.Done()
			return time.Time{}, fmt.Errorf("cannot exchange %s for %s: %w", "given-secret", v["token"], ctx.Err())
		}}
		req := Request{ID: "c", Basis: "1", Subject: Subject{Meta: &metav1.ObjectMeta{}}, Root: thing.Root, Values: tf.Object{}, Secrets: []string{"given-secret"}}
		start := time.Now()
		for range 100 {
			if _, _, err := s.Block(t.Context(), req); !errors.Is(err, ErrPending) {
				t.Fatalf("got %v, want %v", err, ErrPending)
			}
		}
		if waited := time.Since(start); waited != maxWait {
			t.Errorf("the callers waited %v on the fake clock, want %v", waited, maxWait)
		}
		time.Sleep(timeout)
		_, _, err := s.Block(t.Context(), req)
		if text := fmt.Sprint(err); !strings.Contains(text, "deadline exceeded") || strings.Contains(text, "half-made-token") || strings.Contains(text, "given-secret") {
			t.Errorf("got %v, want the hook's error without its secrets", err)
		}
	})
}

func TestTenantsDoNotGetTheClusterHook(t *testing.T) {
	s := &Set{ClusterConfig: func(context.Context, Subject, tf.Object) (time.Time, error) { return time.Time{}, nil }}
	if s.For(&metav1.ObjectMeta{Namespace: "team-a"}) != nil || s.For(&metav1.ObjectMeta{}) == nil {
		t.Error("the hook for cluster-scoped configs must serve those, and no others")
	}
}
