// Package conversion is the webhook through which the API server converts objects between
// versions. It needs no cache and no lease, since filling a cache may itself take a conversion.
package conversion

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/variant"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/tf"
)

// maxReview leaves room for all the objects of a kind, which one list sends together.
const maxReview = 256 << 20

// A handler holds the versions of each kind, which are decoded when first needed.
type handler map[schema.GroupKind]func() (variant.Versions, error)

// newHandler also serves the kinds whose versions are alike, since a CRD that was taken over may still name the webhook.
func newHandler(managed []cluster.Definition, configs []cluster.Kind) handler {
	h := handler{}
	for _, k := range configs {
		h[k.GroupKind()] = func() (variant.Versions, error) { return variant.Versions{}, nil }
	}
	for _, k := range managed {
		h[k.GroupKind()] = sync.OnceValues(func() (variant.Versions, error) {
			r, err := descriptor.Decode(k.Encoded)
			if err != nil {
				return variant.Versions{}, err
			}
			return variant.Of(r, k.Namespaced), nil
		})
	}
	return h
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review extv1.ConversionReview
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReview)).Decode(&review); err != nil {
		http.Error(w, "cannot read the ConversionReview: "+err.Error(), http.StatusBadRequest)
		return
	} else if review.Request == nil {
		http.Error(w, "the ConversionReview holds no request", http.StatusBadRequest)
		return
	}
	response := &extv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range review.Request.Objects {
		converted, err := h.convert(object.Raw, review.Request.DesiredAPIVersion)
		if err != nil {
			response.ConvertedObjects, response.Result = nil, metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
			break
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Raw: converted})
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	// This fails only if the API server has stopped listening.
	_ = json.NewEncoder(w).Encode(extv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response})
}

func (h handler) convert(raw []byte, apiVersion string) ([]byte, error) {
	decoded, err := tf.DecodeJSON(raw)
	object, isObject := decoded.(tf.Object)
	if err != nil || !isObject {
		return nil, errors.New("the request holds something that is no object")
	}
	u := &unstructured.Unstructured{Object: object}
	from, to := u.GroupVersionKind(), schema.FromAPIVersionAndKind(apiVersion, u.GetKind())
	load := h[from.GroupKind()]
	if load == nil || to.Group != from.Group {
		return nil, fmt.Errorf("this provider does not convert %s to %s", from.GroupKind(), apiVersion)
	}
	versions, err := load()
	if err == nil {
		object, err = versions.Convert(object, from.Version, to.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", from.Kind, cache.MetaObjectToName(u), err)
	}
	object["apiVersion"] = apiVersion
	return json.Marshal(object)
}
