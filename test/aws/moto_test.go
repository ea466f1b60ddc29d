//go:build aws

package aws

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// service is one AWS API in one region, as moto serves it. The tests use it to see
// and change the outside world, with no part of Jetway in between.
type service struct {
	name, region string
}

var (
	ec2    = service{"ec2", homeRegion}
	events = service{"events", homeRegion}
	iam    = service{"iam", homeRegion}
	logs   = service{"logs", homeRegion}
	rds    = service{"rds", homeRegion}
	s3     = service{"s3", homeRegion}
	sns    = service{"sns", homeRegion}
	sqs    = service{"sqs", homeRegion}
	ssm    = service{"ssm", homeRegion}
)

func (s service) in(region string) service { return service{s.name, region} }

// reply is the body of a response, in XML or JSON.
type reply string

// all returns the text of every XML element with the given name.
func (r reply) all(element string) []string {
	var texts []string
	for _, match := range regexp.MustCompile("<"+element+">([^<]*)<").FindAllStringSubmatch(string(r), -1) {
		texts = append(texts, match[1])
	}
	return texts
}

func (r reply) text(element string) string {
	return strings.Join(r.all(element), ",")
}

func (r reply) has(text string) bool {
	return strings.Contains(string(r), text)
}

// query calls an action of the query protocol. Each parameter is NAME=VALUE.
func (s service) query(t testbed.T, action string, parameters ...string) reply {
	t.Helper()
	form := url.Values{"Action": {action}}
	for _, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		form.Set(name, value)
	}
	return s.send(t, http.MethodPost, "/", form.Encode(), http.Header{"Content-Type": {"application/x-www-form-urlencoded"}})
}

// call calls an action of the JSON protocol.
func (s service) call(t testbed.T, target, body string) reply {
	t.Helper()
	return s.send(t, http.MethodPost, "/", body, http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {target}})
}

func (s service) get(t testbed.T, path string) reply {
	t.Helper()
	return s.send(t, http.MethodGet, path, "", http.Header{})
}

func (s service) send(t testbed.T, method, path, body string, header http.Header) reply {
	t.Helper()
	request, err := http.NewRequest(method, moto.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatalf("%v", err)
	}
	// moto reads the service and the region from the signature, and does not check it.
	request.Header = header
	request.Header.Set("Authorization", fmt.Sprintf(
		"AWS4-HMAC-SHA256 Credential=testing/20260101/%s/%s/aws4_request, SignedHeaders=host, Signature=0", s.region, s.name))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s %s: %s, %v: %s", s.name, path, body, response.Status, err, text)
	}
	return reply(text)
}

// vpcs returns the IDs of the VPCs that have the CIDR block, joined by commas.
func (s service) vpcs(t testbed.T, cidr string) string {
	t.Helper()
	return s.query(t, "DescribeVpcs", "Filter.1.Name=cidr-block", "Filter.1.Value.1="+cidr).text("vpcId")
}

func (s service) createLogGroup(t testbed.T, name string) {
	t.Helper()
	s.call(t, "Logs_20140328.CreateLogGroup", `{"logGroupName":"`+name+`"}`)
}

// logGroups describes the log groups whose names have the prefix.
func (s service) logGroups(t testbed.T, prefix string) reply {
	t.Helper()
	return s.call(t, "Logs_20140328.DescribeLogGroups", `{"logGroupNamePrefix":"`+prefix+`"}`)
}
