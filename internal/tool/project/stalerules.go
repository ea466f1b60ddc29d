package project

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// reportStaleRules reports on an upgrade to p's release, which some rules of jetway.yaml do not fit, as if
// those were absent. A rule that fits the present release no better is a plain mistake, and an error.
func (p *Project) reportStaleRules(ctx context.Context, mistakes *config.Errors) (*Report, error) {
	cfg, draft := p.inputs(ctx)
	if present, err := schema.Load(filepath.Join(p.dir, snapshotName), cfg.Terraform.Source); err == nil {
		_, err := generator.Describe(ctx, cfg, present)
		if old, ok := errors.AsType[*config.Errors](err); ok && slices.ContainsFunc(*mistakes, func(mistake config.Error) bool {
			return slices.ContainsFunc(*old, func(e config.Error) bool { return e.Pos == mistake.Pos })
		}) {
			return nil, mistakes
		}
	}
	next, summary, err := generator.LockDespiteMistakes(ctx, cfg, p.schema)
	if err != nil {
		return nil, errors.Join(mistakes, context.Cause(ctx))
	}
	before, err := lock.Parse(p.config.Lock)
	if err != nil {
		return nil, err
	}
	after, err := lock.Parse(next)
	if err != nil {
		return nil, mistakes // They leave no API to compare, as when two kinds get one name.
	}
	return &Report{Config: p.config, Summary: summary, API: apiChanges(before, after, draft), Refused: true, From: before.Version, Draft: draft, StaleRules: *mistakes}, nil
}
