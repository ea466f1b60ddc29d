// Package naming makes every name that the generator emits.
//
// A name comes in two steps. The functions in this package spell candidates,
// best first, and a [Space] gives out the first that is still free. A candidate
// depends only on the Terraform name, and callers ask in a fixed order, so the
// same input always gives the same names.
package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/iancoleman/strcase"
)

// Words splits a Terraform name at all that is not an ASCII letter or digit.
func Words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool {
		return r > 'z' || !isLower(byte(r)) && !isUpper(byte(r)) && !isDigit(byte(r))
	})
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// initialisms are the words that kinds and Go names spell in their own way.
// Changing the list renames published kinds.
var initialisms = func() map[string]string {
	const list = `ACL ACLs AMI API APIs ARN ARNs AWS CA CDN CIDR CORS CPU CSR DB DHCP DNS EBS EC2 EIP GCP GPG HTML HTTP
		HTTPS IAM ID IDs IP IPs IPv4 IPv6 JSON JWT KMS LB LDAP MFA NAT OAuth OIDC PEM PKI RDS SAML SMS SMTP SNS SQL SQS
		SSH SSL SSO TCP TLS TTL UDP UID URI URIs URL URLs UUID VM VPC VPCs VPN WAF XML YAML`
	byWord := map[string]string{}
	for word := range strings.FieldsSeq(list) {
		byWord[strings.ToLower(word)] = word
	}
	return byWord
}()

// exported joins words into an exported Go identifier.
func exported(words []string) string {
	var b strings.Builder
	for _, word := range words {
		if spelled, ok := initialisms[strings.ToLower(word)]; ok {
			b.WriteString(spelled)
		} else {
			b.WriteString(strings.ToUpper(word[:1]))
			b.WriteString(word[1:])
		}
	}
	if b.Len() == 0 || isDigit(b.String()[0]) {
		return "X" + b.String()
	}
	return b.String()
}

// JSONField spells a Terraform name as a field of the API: vpc_id is vpcId.
func JSONField(name string) string {
	words := Words(name)
	if len(words) == 0 {
		return "field"
	}
	for i := 1; i < len(words); i++ {
		words[i] = strcase.ToCamel(words[i])
	}
	return strings.Join(words, "")
}

// GoField spells a field of the API as a Go name: vpcId is VPCID.
func GoField(jsonName string) string {
	words := make([]string, 0, 8)
	for _, word := range Words(jsonName) {
		start := 0
		for i := 1; i < len(word); i++ {
			if isUpper(word[i]) && !isUpper(word[i-1]) {
				words = append(words, word[start:i])
				start = i
			}
		}
		words = append(words, word[start:])
	}
	return exported(words)
}

// digest returns six characters that tell s from names spelled like it.
func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:3])
}

// shorten cuts s to at most limit bytes, ending in a digest of the whole.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	d := digest(s)
	return s[:limit-len(d)] + d
}
