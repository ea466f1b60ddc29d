package passes

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

var (
	// A field with one of these names says what the resource is called, or where it is.
	ownName = strings.Fields("id identifier arn urn name self_link url uri endpoint host hostname host_name fqdn address port " +
		"username user_name user login email database db_name access_key accessor")
	// An output whose name ends in one of these says where to connect.
	endpointEnd = regexp.MustCompile(`(^|_)(url|uri|endpoint|host|hostname|host_name|fqdn|address|ip|port|dns|dns_name|domain_name|connection_name)$`)
	// A field whose name ends in one of these identifies whatever the rest of its name says.
	identifierEnd = regexp.MustCompile(`^(.+?)_(id|identifier|arn|name|username|user|login)$`)
	loginEnd      = regexp.MustCompile(`_(username|user_name)$`)
	endpointsEnd  = regexp.MustCompile(`(^|_)endpoints?$`)
	// The plugin framework once required an id, so providers have ones that mean nothing.
	placeholderID = regexp.MustCompile(`(?i)used internally|should not be (referenced|used)|placeholder`)
)

// FindIdentifiers picks the plain fields that the connection Secret holds beside the sensitive ones: those
// that a client needs in order to use the resource. A published key stays for as long as its field does.
func FindIdentifiers(p *model.Provider, r *model.Resource) {
	if r.Mode == tf.Provider || p.Config.Upjet() { // Upjet's Secrets are kept as they are.
		return
	}
	found := map[string]string{}
	for _, f := range r.Root.Fields {
		inner := f.Type.Innermost()
		switch {
		case f.Source.Deprecated || !f.Visible():
		case identifies(r, f, r.Root):
			found[f.Name] = f.Name
		case hasOneEndpoint(f):
			step := "."
			if f.Type.Sequence() {
				step = ".0."
			}
			for _, member := range inner.Fields {
				if identifies(r, member, inner) {
					found[f.Name+step+member.Name] = member.Path()
				}
			}
		}
	}
	maps.DeleteFunc(found, func(key, _ string) bool { return !lock.IdentifierKey.MatchString(key) })
	if r.Published != nil {
		keepIdentifiers(r, found)
	}
	if len(found) > 0 {
		r.Identifiers = found
	}
}

func canIdentify(f *model.Field) bool {
	return f.Type.Scalar() && f.Type.Kind != schema.Bool && shown(f) && connectionDetailFault(f) == ""
}

// identifies reports whether a field of an object in r is an identifier or an endpoint.
func identifies(r *model.Resource, f *model.Field, object *model.Type) bool {
	switch {
	case !canIdentify(f), f.Source.Deprecated, f.Name == "id" && placeholderID.MatchString(f.Source.Description):
		return false
	case slices.Contains(ownName, f.Name), loginEnd.MatchString(f.Name), computed(f) && endpointEnd.MatchString(f.Name):
		return true
	}
	match := identifierEnd.FindStringSubmatch(f.Name)
	if match == nil {
		return false
	}
	// It is of the resource itself, as role_id is of x_role, or of a secret, as client_id is of client_secret.
	subject := "_" + match[1] + "_"
	return strings.HasSuffix("_"+r.Type+"_", subject) || slices.ContainsFunc(object.Fields, func(other *model.Field) bool {
		return other.Sensitive() && strings.Contains("_"+other.Name+"_", subject)
	})
}

// hasOneEndpoint reports whether f is an object that says where to connect or holds a secret, or a list whose first item does.
func hasOneEndpoint(f *model.Field) bool {
	inner := f.Type.Innermost()
	single := f.Type == inner || f.Type.Elem == inner && f.Type.Sequence() && f.Source.MaxItems == 1
	if endpointsEnd.MatchString(f.Name) && !f.Input() {
		return single || f.Type.Elem == inner && f.Type.Kind == schema.List
	}
	return single && slices.ContainsFunc(inner.Fields, (*model.Field).Sensitive)
}

// keepIdentifiers gives each published key its field, under whatever name Terraform has for that now.
// The key stays as long as the status shows a single value, even if that is now the first of a list.
func keepIdentifiers(r *model.Resource, found map[string]string) {
	for key, path := range r.Published.Identifiers {
		delete(found, key)
		f := &model.Field{Type: r.Root}
		for name := range strings.SplitSeq(path, ".") {
			members := f.Type.Innermost().Fields
			i := slices.IndexFunc(members, func(m *model.Field) bool { return m.Published != nil && m.Published.Name == name })
			if f = nil; i < 0 {
				break
			}
			f = members[i]
		}
		if f != nil && shown(f) && f.Type.Shown().Scalar() {
			found[key] = f.Path()
		}
	}
}
