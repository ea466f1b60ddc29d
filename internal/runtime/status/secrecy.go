package status

import "github.com/jetway-io/jetway/internal/resource/convert"

// Secrecy says what the status withholds.
func (d *Draft) Secrecy() convert.Secrecy { return d.secrets.Secrecy() }
