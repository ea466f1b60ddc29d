package mapping

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// The fields that say where credentials are.
const (
	credentials = "credentials"
	sourceField = credentials + ".source"
	// LocalSecretField is the short way in which some namespaced configs name their Secret.
	LocalSecretField = "credentialsSecretRef"

	atCredentials = "spec." + credentials
	atSource      = "spec." + sourceField
)

// The sources that Crossplane defines, and Upbound's own.
const (
	sourceNone        = "None"
	sourceSecret      = "Secret"
	sourceEnvironment = "Environment"
	sourceFilesystem  = "Filesystem"
	sourceInjected    = "InjectedIdentity"
	sourceUpbound     = "Upbound"
)

// CommonSources are those that every mapping serves.
var CommonSources = []string{sourceNone, sourceSecret, sourceInjected, sourceEnvironment, sourceFilesystem}

func keyReference(v any) apis.KeyReference {
	return apis.KeyReference{Name: valueAt[string](v, "name"), Namespace: valueAt[string](v, "namespace"), Key: valueAt[string](v, "key")}
}

// secret reads the Secret that a field names, and returns the key that it names too.
func (r *run) secret(path string) (data map[string][]byte, key string, ok bool) {
	ref := keyReference(valueAt[any](r.Spec, path))
	if ref.Name == "" {
		r.failf("spec."+path, "needs the name of a Secret")
		return nil, "", false
	}
	data, err := r.Sources.Secret(ref, "spec."+path)
	return data, ref.Key, r.ok(err)
}

func (r *run) secretKey(path string) (string, bool) {
	data, key, ok := r.secret(path)
	value, found := data[key]
	if ok && !found {
		r.failf("spec."+path, "Secret %s has no key %q", r.text(path+".name"), key)
	}
	return r.keep(string(value)), ok && found
}

// keep notes text as secret, also without the line end that a file gives it.
func (r *run) keep(text string) string {
	if text != "" {
		r.Secrets = append(r.Secrets, text, strings.TrimSpace(text))
	}
	return text
}

// pod returns nil if the config may not use the pod.
func (r *run) pod(at string) Pod {
	if pod, err := r.Sources.Pod(at); r.ok(err) {
		return pod
	}
	return nil
}

// identity has the plugin act as the pod. It returns nil if that is not allowed.
func (r *run) identity() Pod {
	pod := r.pod(atSource)
	r.Identity = pod != nil
	return pod
}

func (r *run) file(pod Pod, name, at string) (string, bool) {
	data, err := pod.ReadFile(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		r.failf(at, "cannot read %s in the provider's pod: %v", name, err)
	}
	return r.keep(string(data)), err == nil
}

// required returns a string of the spec that the chosen source needs.
func (r *run) required(path string) string {
	text := r.text(path)
	if text == "" {
		r.failf("spec."+path, "is required with the source %s", r.text(sourceField))
	}
	return text
}

// secretField returns the field that names the Secret of the credentials, or "" if they are not in one.
func (r *run) secretField() string {
	switch source := r.text(sourceField); {
	case source == sourceSecret:
		return credentials + ".secretRef"
	case source == "" && r.Spec[LocalSecretField] != nil:
		return LocalSecretField
	}
	return ""
}

// read serves the sources that mean the same to every provider, and reports whether one gave text.
func (r *run) read() (ok bool) {
	switch source := r.text(sourceField); {
	case r.secretField() != "":
		r.Credentials, ok = r.secretKey(r.secretField())
	case source == "" && r.Spec[credentials] != nil:
		r.failf(atSource, "is required")
	case source == "", source == sourceNone:
	case source == sourceInjected:
		r.identity()
	case source == sourceFilesystem:
		if pod, name := r.pod(atSource), r.required(credentials+".fs.path"); pod != nil && name != "" {
			r.Credentials, ok = r.file(pod, name, atCredentials+".fs.path")
		}
	case source == sourceEnvironment:
		if pod, name := r.pod(atSource), r.required(credentials+".env.name"); pod != nil && name != "" {
			if r.Credentials = r.keep(pod.Getenv(name)); r.Credentials == "" {
				r.failf(atCredentials+".env.name", "%s is not set in the provider's pod", name)
			}
			ok = r.Credentials != ""
		}
	case source == sourceUpbound:
		r.failf(atSource, "Upbound needs the identity that Upbound's control planes give their own providers; choose another source")
	case !r.Hooked:
		r.failf(atSource, "this provider has no way to use %s; choose another source, or give the arguments in spec.config", source)
	}
	return ok
}

// document reads credentials that are a JSON object. It returns nil if there are none.
func (r *run) document() tf.Object {
	if !r.read() {
		return nil
	}
	v, _ := tf.DecodeJSON([]byte(r.Credentials))
	return r.object(v)
}

func (r *run) object(v any) tf.Object {
	doc, ok := v.(tf.Object)
	if !ok {
		r.failf(atCredentials, "must hold a JSON object")
	}
	r.keepSecretsIn(doc, false)
	return doc
}

// secretName matches the keys of credentials whose values must show nowhere, not even in a status.
var secretName = regexp.MustCompile(`(?i)secret|pass|jwt|credential|(token|key|certificate)$`)

func (r *run) keepSecretsIn(v any, secret bool) {
	switch c := v.(type) {
	case string:
		if secret {
			r.keep(c)
		}
	case []any:
		for _, item := range c {
			r.keepSecretsIn(item, secret)
		}
	case tf.Object:
		for _, name := range slices.Sorted(maps.Keys(c)) {
			_, isText := c[name].(string)
			r.keepSecretsIn(c[name], isText && secretName.MatchString(name))
		}
	}
}

// setKeys gives the block the keys of credentials. argumentOf returns "" for a key that is not for the plugin.
func (r *run) setKeys(doc tf.Object, argumentOf func(key string) string) {
	for _, key := range slices.Sorted(maps.Keys(doc)) {
		path, declared := r.Provider.Spec.Keys[key]
		if !declared {
			path = argumentOf(key)
		}
		if r.takes(path) {
			r.set(r.Chosen, path, doc[key], atCredentials+"["+key+"]")
		}
	}
	r.maskChosen()
}

func sameKey(key string) string { return key }

// maskChosen notes all the text that credentials have put in the block.
func (r *run) maskChosen() {
	convert.Walk(r.Provider.Root, r.Chosen, func(n convert.Node) bool {
		if text, ok := n.Value.(string); ok {
			r.Masked = append(r.Masked, text)
		}
		return true
	})
}
