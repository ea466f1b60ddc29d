package passes

import (
	"strings"
	"testing"
)

func TestSecretWords(t *testing.T) {
	const (
		secrets = `password admin_password root_password_wo passphrase secret client_secret secret_string token access_token
			private_key private_key_pem ssh_private_key api_key apikey primary_access_key secret_key connection_string
			rdb_storage_connection_string_0 credentials kube_config_raw Password`
		others = `key key_name kms_key_id public_key hash_key tag_key secret_arn secret_name secretary token_url token_type
			http_tokens next_token password_length password_wo_version access_key_id bypass`
	)
	for want, names := range map[bool]string{true: secrets, false: others} {
		for name := range strings.FieldsSeq(names) {
			if got := secretWords(name); got != want {
				t.Errorf("secretWords(%q) = %t", name, got)
			}
		}
	}
}
