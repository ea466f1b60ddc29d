package generator

import (
	"context"
	"errors"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// LockDespiteMistakes returns the lock that Generate would make if jetway.yaml lacked the settings that are at fault.
func LockDespiteMistakes(ctx context.Context, cfg *config.Config, s *schema.Provider) ([]byte, Summary, error) {
	p := &model.Provider{Config: cfg, Schema: s}
	for _, pass := range pipeline {
		if ctx.Err() != nil {
			return nil, Summary{}, context.Cause(ctx)
		}
		err := pass(p)
		if _, mistakes := errors.AsType[*config.Errors](err); err != nil && !mistakes {
			return nil, Summary{}, err
		}
	}
	return manifest.Lock(p), summarize(p, describe(p), 0), nil
}
