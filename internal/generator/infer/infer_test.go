package infer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jetway-io/jetway/internal/testing/seeded"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// provider reads lines of the form "type: field field". A field is optional text
// unless marked: ! required, = computed, * a list, ? sensitive, # a number, ~ optional and computed. It is nested with
// dots, and its description follows a / with + for a space. Each type has an id.
func provider(text string) *schema.Provider {
	p := &schema.Provider{Resources: map[string]*schema.Resource{}, DataSources: map[string]*schema.Resource{}}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		name, fields, _ := strings.Cut(strings.TrimSpace(line), ":")
		r := &schema.Resource{}
		for field := range strings.FieldsSeq(fields + " id=") {
			r.Fields = addField(r.Fields, field)
		}
		if name, isData := strings.CutPrefix(name, "data "); isData {
			p.DataSources["x_"+name] = r
		} else {
			p.Resources["x_"+name] = r
		}
	}
	return p
}

func addField(fields schema.Fields, text string) schema.Fields {
	path, description, _ := strings.Cut(text, "/")
	if block, _, nested := strings.Cut(path, "."); nested {
		f := fields.Get(block)
		if f == nil {
			f = &schema.Field{Name: block, Form: schema.Block, Optional: true, Type: &schema.Type{Kind: schema.Object}}
			fields = append(fields, f)
		}
		f.Type.Fields = addField(f.Type.Fields, text[len(block)+1:])
	} else {
		has := func(mark string) bool { return strings.Contains(path, mark) }
		f := &schema.Field{
			Name: strings.TrimRight(path, "!=*?#~"), Description: strings.ReplaceAll(description, "+", " "), Type: &schema.Type{Kind: schema.String},
			Required: has("!"), Computed: has("=") || has("~"), Optional: !has("!") && !has("="), Sensitive: has("?"),
		}
		if has("#") {
			f.Type.Kind = schema.Number
		}
		if has("*") {
			f.Type = &schema.Type{Kind: schema.List, Elem: f.Type}
		}
		fields = append(fields, f)
	}
	slices.SortFunc(fields, func(a, b *schema.Field) int { return strings.Compare(a.Name, b.Name) })
	return fields
}

// many makes n resources, each of a service of its own, that have the fields.
func many(n int, fields string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "\nother%d_thing: %s", i, fields)
	}
	return b.String()
}

// referencesOfLast returns the references of the last type in a schema's text, as "field target.attribute".
func referencesOfLast(t *testing.T, text string, result Result) []string {
	t.Helper()
	last, _, _ := strings.Cut(text[strings.LastIndexByte(text, '\n')+1:], ":")
	references := result.Resources["x_"+last]
	if name, isData := strings.CutPrefix(last, "data "); isData {
		references = result.DataSources["x_"+name]
	}
	var got []string
	for _, r := range references {
		got = append(got, fmt.Sprintf("%s %s.%s", r.Field, strings.TrimPrefix(r.Target, "x_"), r.Attribute))
		if !strings.Contains(r.Reason, "; ") {
			t.Errorf("the reason for %s does not cover both target and attribute: %q", r.Field, r.Reason)
		}
	}
	return got
}

// engines has a general resource for each of two families, and two that stand for one engine each.
const engines = `slot: path!/Where+the+data+engine+is+put type!
login_engine: path type!
mail_data_engine: path
mail_data_engine_rule: name!
fax_data_engine: slot!
fax_data_engine_rule: name!
sms_data_engine_rule: name!
a_login_engine_rule: name!
b_login_engine_rule: name!
c_login_engine_rule: name!
d_login_engine_rule: name!
`

// wellKnownNet has a net that many services refer to, and another that none does.
var wellKnownNet = "core_net: name!\ncore_disk:\ncore_image:\nedge_net: name!\nlegacy_queue:" + many(10, "core_net")

func TestRules(t *testing.T) {
	// In each case, the references of the last type are checked.
	for name, c := range map[string]struct {
		schema string
		want   []string
	}{
		"the form picks the attribute": {
			"queue: name! arn= url=\njob: queue_id queue_arn queue_name queue_url source_queue_ids*",
			[]string{"queue_arn queue.arn", "queue_id queue.id", "queue_name queue.name", "queue_url queue.url", "source_queue_ids queue.id"},
		},
		"a target without the form is no target": {"queue: name!\njob: queue_arn queue_url", nil},
		"an attribute may repeat the noun":       {"fn_function: function_name!\nfn_alias: function_name!", []string{"function_name fn_function.function_name"}},
		"the own service is nearest": {
			"cluster:\ncache_cluster:\nsearch_cluster:\ncache_user: cluster_id", []string{"cluster_id cache_cluster.id"},
		},
		"a service in the field's name or block wins": {
			"cache_cluster:\nsearch_cluster:\napp_job: cache_cluster_id search.cluster_id cluster_id",
			[]string{"cache_cluster_id cache_cluster.id", "search.cluster_id search_cluster.id"},
		},
		"words may be joined or shortened": {
			"dns_health_check:\ndns_zone_configuration:\ndns_record: healthcheck_id zone_config_id",
			[]string{"healthcheck_id dns_health_check.id", "zone_config_id dns_zone_configuration.id"},
		},
		"equally good targets are all offered": {
			"oidc_client_scope: claim\nsaml_client_scope:\nmapper: client_scope_id",
			[]string{"client_scope_id oidc_client_scope.id", "client_scope_id saml_client_scope.id"},
		},
		"a small block lends its name": {
			"launch_template: name!\nfleet: launch_template.id launch_template.name",
			[]string{"launch_template.id launch_template.id", "launch_template.name launch_template.name"},
		},
		"a large block defines a thing of its own": {"subnet: name!\nnetwork: subnet.name subnet.a subnet.b subnet.c", nil},
		"the description names the noun": {
			"role: name!\ndatabase: owner/The+ROLE+which+owns+the+database", []string{"owner role.name"},
		},
		"the description names the form": {
			"net: name! self_link=\nvm: net!/The+name+or+self_link+of+the+network", []string{"net net.self_link"},
		},
		"a choice from a list is no reference": {"role: name!\nmembership: role/Must+be+one+of+member+and+admin", nil},
		"a document is no reference":           {"policy: name! policy!\nbucket: policy", nil},
		"a resource's own name is no reference": {
			"db_cluster: cluster_name!\ndb_global_cluster: cluster_name! global_cluster_id!", nil,
		},
		"a parent of the own kind is one": {"team: name! parent_team_id", []string{"parent_team_id team.id"}},
		"unless every one would need it":  {"team: name! parent_team_id!", nil},
		"a resource does not refer to its parts": {
			"branch: name! project!\nproject_hook: name! project_id!\nproject: name! default_branch hook hook_id", nil,
		},
		"but may start from what another of its kind made": {
			"snapshot: disk_id!\ndisk: snapshot_id final_snapshot_id", []string{"snapshot_id snapshot.id"},
		},
		"sensitive fields are left out at both ends": {"hook: url=?\nkey: name!\njob: hook_url key_id?", nil},
		"outputs are left out":                       {"queue:\njob: queue_id=", nil},
		"a service's data source claims a noun":      {"instance: arn=\ndata sso_instances:\nsso_app: instance_arn", nil},
		"other fields teach what a noun means": {
			"iam_role: name! arn=\niam_user:\niam_group:\ndb_role: arn=" + many(30, "iam_role_arn role_arn") + "\napp_job: task_role_arn role",
			[]string{"role iam_role.arn", "task_role_arn iam_role.arn"},
		},
		"a noun that is mostly a plain value is not taken": {
			"kms_key: arn=\nkms_alias:\nkms_grant:" + many(30, "kms_key_arn tag.key") + "\napp_job: partition_key", nil,
		},
		"an ID that the target makes up is taken, and one that the user chooses is not": {
			"role: role_name! role_id~\nclient: client_id!\nlogin: role_id! client_id!", []string{"client_id client.id", "role_id role.role_id"},
		},
		"so is one that ends a longer name":                        {"sso_client: client_id=\nlogin: sso_client_id", []string{"sso_client_id sso_client.client_id"}},
		"an identifier of a thing that has none is something else": {"policy: name!\ncert_profile: policy_identifiers*", nil},
		"a thing with no name is known by its path or alias": {
			"slot: path!\nflow: alias!\nstep: slot! flow!", []string{"flow flow.alias", "slot slot.path"},
		},
		"a name may ask for such a key": {
			"team: name! slug=\nflow: alias!\nfile: name!\nrule: team_slug parent_flow_alias file_path", []string{"parent_flow_alias flow.alias", "team_slug team.slug"},
		},
		"a field that all resources have is not the name of one": {
			"space: path! space" + many(12, "space") + "\njob: space", []string{"space space.path"},
		},
		"the long form of a key holds at any depth": {
			"space: path! space path_long~/The+fully+qualified+path" + many(12, "space") + "\njob: space", []string{"space space.path_long"},
		},
		"a bare noun is a name where the provider spells out IDs": {
			"role: name!" + many(6, "role_id") + "\nmapper: role!", []string{"role role.name"},
		},
		"a document that the target puts out is no reference": {"ca_cert: name! certificate=\nca_import: certificate!/The+certificate", nil},
		"a list of documents' nouns holds their names":        {"policy: name! policy!\nteam_seat: policies*", []string{"policies policy.name"}},
		"unless they are those of another system": {
			"policy: name! policy!\nmail_engine_role: policies*/The+Mail+policies+to+grant mail_roles*", nil,
		},
		"a group's parent is a group":            {"group: parent_id", []string{"parent_id group.id"}},
		"the parent of another thing is unknown": {"account: parent_id", nil},
		"all varieties of a thing are offered": {
			"a_login_source: alias! x y z\nb_login_source: alias! x y z b\nc_login_source: alias! x y z c\nd_login_source: alias! x y z d\nmapper: login_source_alias!",
			[]string{
				"login_source_alias a_login_source.alias", "login_source_alias b_login_source.alias",
				"login_source_alias c_login_source.alias", "login_source_alias d_login_source.alias",
			},
		},
		"a part takes what its whole puts out": {
			"user:\nclient: robot_user_id=\nclient_grant: robot_user_id!", []string{"robot_user_id client.robot_user_id"},
		},
		"a link's name is that of its whole":       {"vm_disk: name!\nvm_disk_member: name! who!", []string{"name vm_disk.name"}},
		"another part's name is its own":           {"vm_disk: name!\nvm_disk_label: name!", nil},
		"a part repeats the path of its whole":     {"kv_store: path!\nkv_store_scope: scope! path!", []string{"path kv_store.path"}},
		"a general resource makes a missing whole": {engines + "sms_data_engine_key: name! engine!", []string{"engine slot.path"}},
		"the owner's name says which general one":  {engines + "a_login_engine_key: name! slot!", []string{"slot login_engine.path"}},
		"a whole of its own comes first":           {engines + "mail_data_engine_key: name! slot!", []string{"slot mail_data_engine.path"}},
		"unless that only holds settings":          {engines + "fax_data_engine_key: name! slot!", []string{"slot slot.path"}},
		"a name may be said to be another thing's": {
			"ca_role: name!\nca_signature: name!/Name+of+the+role+to+sign+with", []string{"name ca_role.name"},
		},
		"a format names the target": {
			"bot_agent:\nbot_flow: parent/Format:+projects/<Project+ID>/agents/<Agent+ID>", []string{"parent bot_agent.id"},
		},
		"a link to a manual does not": {"bot_agent:\nbot_flow: parent/See+https://example.org/docs/guides/agents/setup+for+the+format", nil},
		"a description may name the type": {
			"lb_check: name!\nlb_http_check: name!\nlb_pool: checks*/Only+x_lb_http_check+is+supported", []string{"checks lb_http_check.name"},
		},
		"a managed pool is a pool manager": {
			"vm_node_pool: self_link=\nvm_node_pool_manager: self_link=\nvm_scaler: target!/The+managed+node+pool+URL", []string{"target vm_node_pool_manager.self_link"},
		},
		"what a description denies is not asked for": {
			"disk: name! self_link=\nvm: disk!/The+name+(not+self_link)+of+the+disk", []string{"disk disk.name"},
		},
		"a URL of another scheme is not a link to the target": {
			"store_bucket: name! self_link=\nstore_a:\nstore_b:\njob: output/The+store+bucket+URI,+as+in+store://b/key", nil,
		},
		"an identifier that is local in one resource is so in its neighbours": {
			"bi_data_set: arn=\nbi_report: data_set_identifiers.identifier page.chart.data_set_identifier\nbi_template: page.chart.data_set_identifier data_set_identifier",
			[]string{"data_set_identifier bi_data_set.id"},
		},
		"a verb is no subject": {"cdn_control: name!\ncdn_site: methods*/Controls+which+methods+are+allowed", nil},
		"a bare noun means what is well known": {
			wellKnownNet + "\ndb_server: private_net/The+name+of+the+private+net+to+join", []string{"private_net core_net.name"},
		},
		"unless a word points elsewhere": {wellKnownNet + "\ndb_server: legacy_net/The+name+of+the+legacy+net+to+join", nil},
		"fields of one name agree": {
			"db_server:\ndb_a: host/The+ID+of+the+server\ndb_b: host/The+ID+of+the+server\ndb_c: host/Where+to+run", []string{"host db_server.id"},
		},
		"unless most of them have no target": {
			"db_server:\ndb_a: host/The+ID+of+the+server\ndb_b: host/The+ID+of+the+server\ndb_c: host/Here\ndb_d: host/There\ndb_e: host/Where+to+run", nil,
		},
		"a data source refers to resources": {"network:\nsubnet:\ndata subnet: network_id subnet_id", []string{"network_id network.id"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, referencesOfLast(t, c.schema, References(provider(c.schema), nil))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

// Whatever a schema calls things, each reference leads to an attribute that exists.
func FuzzReferences(f *testing.F) {
	f.Add("a: _ __id id_ ids* name list arn! s_arn\n_: a_id\n: a.id a.arn a..name\na_a: a! a_name/The+ID+of\né: é_id username")
	f.Add("lb: arn=\nlb_x: load_balancer_arn arn! x/The+lb+that resource_id\ndata lb: lb_id")
	f.Add("a_b: name!/(x)+Name+of+the+( path/s/ x/The+URL+of y/as/*+not+the+full z/x_\na_b_member: name! parent_id _alias slug_path\n" + engines)
	f.Fuzz(func(t *testing.T, text string) { checkAttributes(t, text) })
}

func checkAttributes(t interface{ Errorf(string, ...any) }, text string) {
	p := provider(text)
	for _, references := range References(p, nil).Resources {
		for _, r := range references {
			if attribute := p.Resources[r.Target].Fields.Get(r.Attribute); attribute == nil || attribute.Sensitive {
				t.Errorf("%+v has no attribute to take", r)
			}
		}
	}
}

// Random bytes seldom spell the words that the rules act on, so these schemas are made of those.
func TestSchemasOfTellingWords(t *testing.T) {
	words := strings.Fields("a b group policy member config id name arn url path alias parent source type identifier resource")
	phrases := append(strings.Fields("The+URL+of Name+of+the to that as/* x_a_b (not+self_link) managed Format: s3://"), words...)
	join := func(from []string, least, most int, separator string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), least, most), func(parts []string) string { return strings.Join(parts, separator) })
	}
	name, marks := join(words, 1, 3, "_"), rapid.SampledFrom([]string{"", "!", "=", "*", "?", "~"})
	field := rapid.Custom(func(t *rapid.T) string {
		block := rapid.SampledFrom([]string{"", "", "", "source_group.", "_."}).Draw(t, "block")
		return block + rapid.OneOf(name, name, rapid.Just("é")).Draw(t, "name") + marks.Draw(t, "mark") + "/" + join(phrases, 0, 4, "+").Draw(t, "description")
	})
	line := rapid.Custom(func(t *rapid.T) string {
		distinct := func(f string) string { return strings.TrimRight(strings.Split(f, "/")[0], "!=*?~") }
		return name.Draw(t, "type") + ": " + strings.Join(rapid.SliceOfNDistinct(field, 2, 8, distinct).Draw(t, "fields"), " ")
	})
	seeded.Check(t, "7", func(t *rapid.T) {
		checkAttributes(t, strings.Join(rapid.SliceOfN(line, 20, 40).Draw(t, "types"), "\n"))
	})
}

// Attributes that AWS is known to want, in the shipped snapshot.
func TestAWS(t *testing.T) {
	p, err := schema.Load("../../../config/aws/schema.json.gz", "")
	if err != nil {
		t.Fatal(err)
	}
	result := References(p, nil)
	if diff := cmp.Diff(result, References(p, nil)); diff != "" {
		t.Errorf("a second run differs:\n%s", diff)
	}
	for field, want := range map[string]string{
		"subnet vpc_id":                          "vpc.id",
		"security_group ingress.security_groups": "security_group.id",
		"lambda_function role":                   "iam_role.arn",
		"lambda_function vpc_config.subnet_ids":  "subnet.id",
		"iam_role_policy role":                   "iam_role.name",
		"iam_role_policy_attachment policy_arn":  "iam_policy.arn",
		"db_instance kms_key_id":                 "kms_key.arn",
		"eks_node_group cluster_name":            "eks_cluster.name",
		"lb_listener certificate_arn":            "acm_certificate.arn",
		"lb_listener load_balancer_arn":          "lb.arn",
		"route53_record zone_id":                 "route53_zone.zone_id",
		"s3_bucket_notification queue.queue_arn": "sqs_queue.arn",
		"sqs_queue_policy queue_url":             "sqs_queue.url",
		"sqs_queue policy":                       "",
		"iam_role assume_role_policy":            "",
		"dynamodb_table hash_key":                "",
		"db_instance final_snapshot_identifier":  "",
		"elasticache_cluster cluster_id":         "",
		"sns_topic_subscription endpoint":        "",
		"ssoadmin_permission_set instance_arn":   "",
	} {
		owner, path, _ := strings.Cut(field, " ")
		if p.Resources["aws_"+owner] == nil {
			t.Fatalf("there is no aws_%s", owner)
		}
		var got []string
		for _, r := range result.Resources["aws_"+owner] {
			if r.Field == path {
				got = append(got, strings.TrimPrefix(r.Target, "aws_")+"."+r.Attribute)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s refers to %q, want %q", field, got, want)
		}
	}
}

// BenchmarkReferences shows the time per copy of a provider's resources, which must not grow.
func BenchmarkReferences(b *testing.B) {
	for _, copies := range []int{1000, 4000, 16000} {
		var text strings.Builder
		for i := range copies {
			fmt.Fprintf(&text, "s%[1]d_cluster: name! arn= role_arn\ns%[1]d_cluster_policy: cluster! policy subnet_ids*\none_n%[1]d_rule: rule_id cluster_arn\n", i)
		}
		p := provider(text.String() + "subnet:")
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			for b.Loop() {
				References(p, nil)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*copies), "ns/copy")
		})
	}
}
