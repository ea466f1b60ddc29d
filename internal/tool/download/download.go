// Package download reads archives from servers that may be slow, or out of reach.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Patience is how long a command lets a server be silent. A slow download may take any time.
const Patience = 30 * time.Second

// Get passes an archive to read as it arrives, and gives up on a server that is silent for
// longer than patience. Its errors leave out the URL, which may hold a token.
func Get(ctx context.Context, source *url.URL, patience time.Duration, read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("the server was silent for %s", patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // Go would otherwise unzip a .tar.gz that a mirror calls encoded.
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return cause(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return cause(ctx, read(watched{response.Body, silence, patience}))
}

// cause says why ctx has ended, if that is what led to err. HTTP/2 does not.
func cause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// A watched reader runs a timer while it waits for data.
type watched struct {
	io.Reader
	timer    *time.Timer
	patience time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.patience)
	defer w.timer.Stop()
	return w.Reader.Read(p)
}
