package fakeapi

import (
	"io"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// established is what a server-side apply is merged into when it creates a CRD.
const established = `{"status": {"conditions": [{"type": "Established", "status": "True"}]}}`

// patch treats a server-side apply as a merge patch that may create.
func (s *Server) patch(r *http.Request, key string) (int, io.ReadCloser) {
	patchType, old := types.PatchType(r.Header.Get("Content-Type")), s.objects[key]
	if old == nil && patchType != types.ApplyPatchType {
		return s.failure(http.StatusNotFound, key)
	}
	obj, err := patched(old, patchType, r.Body)
	switch {
	case err != nil:
		return s.failure(http.StatusUnprocessableEntity, key)
	case old != nil && obj.GetResourceVersion() != old.GetResourceVersion():
		return s.failure(http.StatusConflict, key)
	case !r.URL.Query().Has("dryRun"):
		s.store(obj)
	}
	return http.StatusOK, s.encode(view(r, obj))
}

func patched(old *unstructured.Unstructured, patchType types.PatchType, body io.Reader) (*unstructured.Unstructured, error) {
	patch, err := io.ReadAll(body)
	document := []byte(established)
	if err == nil && old != nil {
		document, err = old.MarshalJSON()
	}
	if err != nil {
		return nil, err
	}
	if patchType != types.JSONPatchType {
		document, err = jsonpatch.MergePatch(document, patch)
	} else {
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(patch); err == nil {
			document, err = operations.Apply(document)
		}
	}
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{}
	return obj, obj.UnmarshalJSON(document)
}
