package suggest

import "testing"

func TestClosest(t *testing.T) {
	candidates := []string{"include", "exclude", "vpc_id", "id", "aws_s3_bucket", "aws_s3_bucket_acl"}
	for word, want := range map[string]string{
		"inclde":       "include",
		"Include":      "include",
		"vpcId":        "vpc_id",
		"aws_s3_buket": "aws_s3_bucket",
		"xxclude":      "exclude",
		"zzclude":      "exclude", // A tie.
		"xy":           "",        // Two edits from id, but nothing like it.
		"something":    "",
	} {
		if got := Closest(word, candidates); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
