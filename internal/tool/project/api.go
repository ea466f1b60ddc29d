package project

import (
	"context"

	"github.com/jetway-io/jetway/internal/generator"
)

// API returns the project's kinds as jetway.yaml has them now, whether or not
// they have been generated.
func (p *Project) API(ctx context.Context) (*generator.API, error) {
	return generator.LoadAPI(ctx, p.config, p.schema)
}
