package passes

import (
	"fmt"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/example"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/sample"
)

// ComposeExamples gives each kind its example. No other pass depends on it, so it runs only when files are generated.
func ComposeExamples(p *model.Provider) (err error) {
	var samples *sample.Samples
	if p.Config.Samples != nil {
		if samples, err = sample.Decode(p.Config.Samples); err != nil {
			return fmt.Errorf("%s is damaged; restore it from version control: %w", config.SamplesName, err)
		}
	}
	example.Compose(p, samples)
	return nil
}
