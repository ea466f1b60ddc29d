package engine

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// tolerate takes those errors out of the answer to a validation that the standing values get too.
func (c *Client) tolerate(ctx context.Context, standing tf.Object, request protocol.Raw, response *protocol.Raw) error {
	answer := &protocol.DiagnosticsResponse{}
	if err := proto.Unmarshal(*response, answer); err != nil {
		return err
	}
	// The request has the fields of a data source's, and keeps its others as they came.
	question, control := &protocol.ValidateDataRequest{}, &protocol.DiagnosticsResponse{}
	if len(problemsOf(answer.GetDiagnostics()...)) == 0 {
		return nil
	}
	if err := proto.Unmarshal(request, question); err != nil {
		return err
	}
	// Values that another release has stored may not fit, and then excuse nothing.
	if question.Config, _ = c.typ.Shape.Configuration(standing); question.Config == nil {
		return nil
	}
	if err := c.send(ctx, protocol.ValidateResource, question, control); err != nil {
		return err
	}
	old := problemsOf(control.GetDiagnostics()...)
	answer.Diagnostics = slices.DeleteFunc(answer.Diagnostics, func(d *protocol.Diagnostic) bool {
		problems := problemsOf(d)
		return len(problems) > 0 && slices.Contains(old, problems[0])
	})
	data, err := proto.Marshal(answer)
	*response = data
	return err
}

// problemsOf returns text for each error that is equal for the same fault.
func problemsOf(diagnostics ...*protocol.Diagnostic) (texts []string) {
	problems, _ := errors.AsType[protocol.Problems](protocol.Errors(diagnostics))
	for _, p := range problems {
		texts = append(texts, p.Path.Pattern()+": "+p.Message)
	}
	return texts
}
