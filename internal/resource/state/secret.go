package state

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	format = 1
	// NamePrefix starts the name of every state Secret.
	NamePrefix = "jetway-state-"

	dataKey = "state"
	// partsKey lists, one on each line, the further Secrets in which the data goes on.
	partsKey = "parts"
	// partSize leaves room below the limit of 1 MiB for the list of parts.
	partSize = 960 << 10

	// annotationConfig repeats Record.Config, so that it can be indexed.
	annotationConfig = "jetway.io/provider-config"
	// annotationFingerprint does the same for that of Record.Tenure.
	annotationFingerprint = "jetway.io/fingerprint"
	// annotationHeartbeat changes regularly while a claim's holder lives.
	annotationHeartbeat = "jetway.io/heartbeat"
	// annotationLeaving repeats Record.Leaving, so that a start can find what a crash has left.
	annotationLeaving = "jetway.io/leaving"
	// annotationTentative does the same for Record.Tentative.
	annotationTentative = "jetway.io/tentative"
	// annotationPartOf names the Secret that a part continues.
	annotationPartOf = "jetway.io/state-part-of"
)

// A Key identifies a managed resource, whatever its UID and API version.
type Key struct {
	Group, Kind, Namespace, Name string
}

func (k Key) String() string { return k.Kind + "." + k.Group + "/" + k.Namespace + "/" + k.Name }

func parseKey(s string) (Key, bool) {
	parts := strings.Split(s, "/")
	if len(parts) != 3 {
		return Key{}, false
	}
	kind, group, ok := strings.Cut(parts[0], ".")
	return Key{Group: group, Kind: kind, Namespace: parts[1], Name: parts[2]}, ok
}

// SecretName returns the name of the resource's state Secret.
func (k Key) SecretName() string {
	sum := sha256.Sum256([]byte(k.String()))
	return NamePrefix + strings.ToLower(k.Kind) + "-" + hex.EncodeToString(sum[:16])
}

// An UnreadableError means that a state Secret is corrupt or from a newer release.
type UnreadableError struct{ Problem string }

func (e *UnreadableError) Error() string { return e.Problem }

func unreadable(format string, args ...any) error {
	return &UnreadableError{Problem: fmt.Sprintf(format, args...)}
}

// A compressor takes most of a megabyte, and every poll needs a decompressor.
var (
	compressors   = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	decompressors = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// encode returns the Secret that holds a record, and those in which it goes on.
// Parts get new names each time, so writing them spoils no earlier record.
func encode(provider string, key Key, r *Record) (head *corev1.Secret, parts []*corev1.Secret, err error) {
	data, err := compress(r)
	if err != nil {
		return nil, nil, err
	}
	secret := func(name string, chunk []byte) *corev1.Secret {
		s := &corev1.Secret{ObjectMeta: metadata(provider, key, name), Data: map[string][]byte{dataKey: chunk}}
		if !r.Detached { // The provider may be uninstalled by the time that someone deletes it.
			s.Finalizers = []string{apis.FinalizerState}
		}
		return s
	}
	chunks := slices.Collect(slices.Chunk(data, partSize))
	head = secret(key.SecretName(), chunks[0])
	head.Annotations[apis.AnnotationStateID] = r.ID
	head.Annotations[annotationConfig] = r.Config.String()
	if r.Tenure != nil {
		head.Annotations[annotationFingerprint] = r.Tenure.Fingerprint
	}
	if r.Leaving {
		head.Annotations[annotationLeaving], head.Finalizers = "true", nil
	}
	if r.Tentative {
		head.Annotations[annotationTentative] = "true"
	}
	version := NewID()[:8]
	for i, chunk := range chunks[1:] {
		part := secret(fmt.Sprintf("%s-%s-%d", head.Name, version, i+1), chunk)
		part.Annotations[annotationPartOf] = head.Name
		parts = append(parts, part)
		head.Data[partsKey] = append(head.Data[partsKey], part.Name+"\n"...)
	}
	return head, parts, nil
}

func metadata(provider string, key Key, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:        name,
		Labels:      map[string]string{apis.LabelState: provider},
		Annotations: map[string]string{apis.AnnotationStateOf: key.String(), apis.AnnotationStateFormat: strconv.Itoa(format)},
	}
}

func compress(r *Record) ([]byte, error) {
	var data bytes.Buffer
	zip, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(zip)
	if r.Instance != nil && len(r.Instance.Attributes)+len(r.Instance.Private) > 1<<20 {
		// Compressing counts against the time of a write, and the usual level is several times slower.
		zip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	zip.Reset(&data)
	if err := json.NewEncoder(zip).Encode(r); err != nil {
		return nil, fmt.Errorf("cannot encode the state: %w", err)
	}
	if err := zip.Close(); err != nil {
		return nil, fmt.Errorf("cannot compress the state: %w", err)
	}
	return data.Bytes(), nil
}

func partNames(head *corev1.Secret) []string { return strings.Fields(string(head.Data[partsKey])) }

func checkFormat(head *corev1.Secret) error {
	text := head.Annotations[apis.AnnotationStateFormat]
	switch version, err := strconv.Atoi(text); {
	case err != nil || version < 1:
		return unreadable("its annotation %s is %q, which is not a format version", apis.AnnotationStateFormat, text)
	case version > format:
		return unreadable("it has format %d, written by a newer release; this one reads up to format %d", version, format)
	}
	return nil
}

func decode(head *corev1.Secret, parts []*corev1.Secret) (*Record, error) {
	data, written := head.Data[dataKey]
	seed, seeded := head.Data[seedKey]
	if seeded && !written {
		return decompress(seedKey, seed)
	}
	for _, part := range parts {
		data = append(slices.Clip(data), part.Data[dataKey]...)
	}
	r, err := decompress(dataKey, data)
	if err == nil && seeded {
		r = reseed(r, seed)
	}
	return r, err
}

func decompress(key string, data []byte) (*Record, error) {
	zip, _ := decompressors.Get().(*gzip.Reader)
	defer decompressors.Put(zip)
	if err := zip.Reset(bytes.NewReader(data)); err != nil {
		return nil, unreadable("its key %q is not gzip data", key)
	}
	text, err := io.ReadAll(zip)
	if err != nil {
		return nil, unreadable("its key %q is damaged: %v", key, err)
	}
	r := &Record{}
	if err := json.Unmarshal(text, r); err != nil || r.ID == "" || r.Instance != nil && len(r.Instance.Attributes) == 0 {
		return nil, unreadable("its key %q does not hold a state record", key)
	}
	return r, nil
}
