package runtime

import (
	"strings"
	"testing"
	"time"
)

func TestFlagsOfOtherCrossplaneProvidersAreAccepted(t *testing.T) {
	t.Setenv("POD_NAMESPACE", "from-variable")
	t.Setenv("LEADER_ELECTION", "true")
	t.Setenv("JETWAY_PLUGIN_DIR", "from-variable")
	s, err := parseSettings("p", strings.Fields("--debug --sync=1h --max-reconcile-rate=7 --enable-management-policies --poll 5m --shard 1/3 --plugin-dir from-flag"), false)
	if err != nil {
		t.Fatal(err)
	}
	if !s.debug || !s.leaderElection || s.maxReconcileRate != 7 || s.poll != 5*time.Minute || s.shard.String() != "1/3" ||
		s.namespace != "from-variable" || s.pluginDir != "from-flag" {
		t.Errorf("got %+v", s)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Setenv("POD_NAMESPACE", "")
	for args, want := range map[string]string{
		"":                                                      "--namespace",
		"--namespace n --poll 10ms":                             "--poll",
		"--namespace n --shard 3/3":                             "i from 0 to n-1",
		"--namespace n --shard 2":                               "i from 0 to n-1",
		"--namespace n --max-concurrency 0":                     "--max-concurrency",
		"--namespace n --no-poll":                               "--no-poll",
		"--namespace n --poll 1x":                               "--poll",
		"--namespace n --webhook-port 0":                        "--webhook-port",
		"--namespace n --webhook-service name":                  "namespace and the name of a Service",
		"--namespace n --webhook-service a/b":                   "need --certs-dir",
		"--namespace n --webhook-url https://127.0.0.1/convert": "with no path",
		"--namespace n start":                                   `"start"`,
	} {
		if _, err := parseSettings("p", strings.Fields(args), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", args, err, want)
		}
	}
}

func TestAnUnknownMemberIsNamed(t *testing.T) {
	p := Provider{NamespacedGroup: "aws.m.example.org", Controllers: []Controller{{Group: "lambda.aws.m.example.org", Namespaced: true}}}
	if _, err := p.kindsFor("lamda"); err == nil || !strings.Contains(err.Error(), `did you mean "lambda"`) {
		t.Errorf("got %v, want a suggestion", err)
	}
}
