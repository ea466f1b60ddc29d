package find

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

func TestErrorsOfTheAWSPlugin(t *testing.T) {
	for text, want := range map[string]cause{
		"reading Lake Formation Identity Center Configuration: deserialization failed":                    unclear,
		"reading CloudFormation Stack: unexpected response":                                               unclear,
		"While finding, operation error Glue: GetCatalog, exceeded maximum number of attempts, 1, , oops": refused,
		`unexpected format of ID ("r-rtb-1"), expected ROUTETABLEID_DESTINATION`:                          malformed,
		`could not parse import ID "news" as ARN: arn: invalid prefix`:                                    malformed,
	} {
		check.Equal(t, text, classify(protocol.Problems{{Message: text}}, tf.Query{}), want)
	}
}

func TestOnlyADocumentThatSomeoneWroteIsContent(t *testing.T) {
	for text, want := range map[string]bool{
		"Enabled": false,
		"{}":      false,
		`{"Id": "__default_policy_ID", "Statement": [{}]}`:     false,
		`{"Id": "__default_policy_ID", "Statement": [{}, {}]}`: true,
		`{"Statement": [{}]}`:                                  true,
	} {
		check.Equal(t, text, isContent(text), want)
	}
}
