package convert_test

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestEvaluate(t *testing.T) {
	const same = "the same"
	for _, tc := range []struct{ text, want, refusal string }{
		{text: "${jsonencode({\n  Version = \"1\"\n  Statement = [{Effect = \"Allow\", N = -2}]\n})}", want: `{"Statement":[{"Effect":"Allow","N":-2}],"Version":"1"}`},
		{text: `a-${upper(base64decode(base64encode("b")))}-c`, want: "a-B-c"},
		{text: `${yamlencode({a = [true]})}`, want: "\"a\":\n- true\n"},

		// Upjet leaves these alone too.
		{text: "arn:aws:iam::*:user/${aws:username}", want: same},
		{text: "echo ${HOME}", want: same},
		{text: `${file("/etc/passwd")}`, want: same},
		{text: `${jsonencode(var.policy)}`, want: same},
		{text: `{"quoted": "${upper("a")}"}`, want: same},
		{text: `${base64decode("?")}`, want: same},
		{text: `${concat([1])}`, want: same},

		{text: `${join(",", ["a"])}`, refusal: "calls the function join"},
		{text: `${jsonencode([for a in [1] : a])}`, refusal: "more than calls and literal values"},
		{text: `${jsonencode(-"1e999999999")}`, refusal: "more than calls and literal values"},
		{text: `${jsonencode(1e99999999)}`, refusal: "out of range"},
		{text: "${" + strings.Repeat("jsonencode(", 5) + "1" + strings.Repeat(")", 5) + "}", refusal: "nests more than 4 calls"},
		{text: `${upper("` + strings.Repeat("a", 32<<10) + `")}`, refusal: "longer than 32 KiB"},
	} {
		got, err := convert.Evaluate(tf.Object{"rule": []any{tf.Object{"policy": tc.text}}}, "spec.forProvider")
		if tc.refusal != "" {
			if err == nil || !strings.HasPrefix(err.Error(), "spec.forProvider.rule[0].policy: ") || !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("%.80s: got the error %v, want one with %q", tc.text, err, tc.refusal)
			}
			continue
		}
		if tc.want == same {
			tc.want = tc.text
		}
		if value := tf.Get(got, tf.Path{}.Member("rule").Element(0).Member("policy")); err != nil || value != tc.want {
			t.Errorf("%s: got %q and %v, want %q", tc.text, value, err, tc.want)
		}
	}
}
