package reconcile

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

func TestAResultIsSpelledAsEarlierReadsWere(t *testing.T) {
	const result = `{"n":9007199254740993,"ports":null,"rule":[{"ids":null},{"ids":["a"]}],"tags":null,"text":null}`
	for why, c := range map[string]struct {
		// lessons are a stored result and its read, in turn.
		lessons []string
		want    string
	}{
		"nothing is known": {nil, result},
		"empty collections, at any depth": {
			[]string{`{"tags":null,"rule":[{"ids":null}]}`, `{"tags":{},"rule":[{"ids":[]}]}`},
			`{"n":9007199254740993,"ports":null,"rule":[{"ids":[]},{"ids":["a"]}],"tags":{},"text":null}`,
		},
		"no value is ever made up":  {[]string{`{"ports":null,"tags":null,"text":null}`, `{"ports":[1],"tags":{"a":"b"},"text":""}`}, result},
		"a configured empty value":  {[]string{`{"tags":{}}`, `{"tags":{}}`}, result},
		"a read takes a guess back": {[]string{`{"tags":null}`, `{"tags":{}}`, `{"tags":{}}`, `{"tags":null}`}, result},
	} {
		var e empties
		e.learn("other", tf.Object{"ports": nil}, tf.Object{"ports": []any{}})
		for i := 0; i < len(c.lessons); i += 2 {
			e.learn("thing", decodeObject([]byte(c.lessons[i])), decodeObject([]byte(c.lessons[i+1])))
		}
		answer := &engine.Observation{Instance: &tf.Instance{Attributes: []byte(result)}, Values: decodeObject([]byte(result))}
		check.Equal(t, why+", where null is not empty", string(e.foresee("thing", answer, false).Instance.Attributes), result)
		got := e.foresee("thing", answer, true)
		check.Equal(t, why, string(got.Instance.Attributes), c.want)
		check.Equal(t, why+": the values", got.Values, decodeObject([]byte(c.want)))
	}
}
