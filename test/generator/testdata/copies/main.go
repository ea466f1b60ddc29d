// Command copies checks the deep copies of every generated kind, and prints each
// generated type with its copying methods. The test adds a file that registers
// the providers.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

var (
	builder runtime.SchemeBuilder
	methods = map[string]string{}
)

func generated(t reflect.Type) bool { return strings.Contains(t.PkgPath(), "/_build/") }

func main() {
	scheme := runtime.NewScheme()
	if err := builder.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	for _, t := range scheme.AllKnownTypes() {
		if !generated(t) {
			continue
		}
		// Collections are nil, then empty, then hold one item. All must stay so.
		for _, items := range []int{-1, 0, 1} {
			original := reflect.New(t)
			fill(original.Elem(), items)
			copied := original.Interface().(runtime.Object).DeepCopyObject()
			if !reflect.DeepEqual(original.Interface(), copied) {
				log.Fatalf("the copy of %s differs, with %d items", t, items)
			}
			disjoint(t.String(), original, reflect.ValueOf(copied))
		}
		if reflect.Zero(reflect.PointerTo(t)).Interface().(runtime.Object).DeepCopyObject() != nil {
			log.Fatalf("the copy of a nil %s is not nil", t)
		}
	}
	keepsValues(scheme)
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		fmt.Println(name + methods[name])
	}
}

func fill(v reflect.Value, items int) {
	switch t := v.Type(); v.Kind() {
	case reflect.String:
		v.SetString("1")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int32, reflect.Int64:
		v.SetInt(1)
	case reflect.Pointer:
		if items >= 0 {
			v.Set(reflect.New(t.Elem()))
			fill(v.Elem(), items)
		}
	case reflect.Slice:
		if items >= 0 {
			v.Set(reflect.MakeSlice(t, items, items))
		}
		for i := range v.Len() {
			fill(v.Index(i), items)
		}
	case reflect.Map:
		if items >= 0 {
			v.Set(reflect.MakeMap(t))
		}
		if items > 0 {
			elem := reflect.New(t.Elem()).Elem()
			fill(elem, items)
			v.SetMapIndex(reflect.ValueOf("key").Convert(t.Key()), elem)
		}
	case reflect.Struct:
		if name := t.PkgPath() + "." + t.Name(); generated(t) && methods[name] == "" {
			for method := range reflect.PointerTo(t).Methods() {
				if strings.HasPrefix(method.Name, "DeepCopy") {
					methods[name] += " " + method.Name
				}
			}
		}
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, items)
			}
		}
	}
}

// disjoint fails if two equal values share any memory.
func disjoint(path string, a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if a.IsNil() || a.Kind() == reflect.Slice && a.Len() == 0 || a.Kind() != reflect.Map && a.Type().Elem().Size() == 0 {
			return
		}
		if a.Pointer() == b.Pointer() {
			log.Fatalf("the copy shares %s with its original", path)
		}
	}
	switch a.Kind() {
	case reflect.Pointer:
		disjoint(path, a.Elem(), b.Elem())
	case reflect.Slice:
		disjoint(path+"[0]", a.Index(0), b.Index(0))
	case reflect.Map:
		for _, key := range a.MapKeys() {
			disjoint(path+"[key]", a.MapIndex(key), b.MapIndex(key))
		}
	case reflect.Struct:
		for i := range a.NumField() {
			if field := a.Type().Field(i); field.IsExported() {
				disjoint(path+"."+field.Name, a.Field(i), b.Field(i))
			}
		}
	}
}

// keepsValues fails unless a Go client hands back what it was given.
func keepsValues(scheme *runtime.Scheme) {
	const arguments = `{"anything":[1,{"a":null}],"count":9007199254740993,"forEach":false,"labels":{},"matrix":[[],[0,0.5]],"on":[],"one":{},"text":""}`
	for gvk, t := range scheme.AllKnownTypes() {
		if gvk.Kind != "Zoo" {
			continue
		}
		object := reflect.New(t).Interface()
		if err := json.Unmarshal([]byte(`{"spec":{"forProvider":`+arguments+`}}`), object); err != nil {
			log.Fatal(err)
		}
		if text, err := json.Marshal(object); err != nil || !strings.Contains(string(text), arguments) {
			log.Fatalf("%s came back as %s (%v)", arguments, text, err)
		}
		return
	}
	log.Fatal("there is no kind Zoo")
}
