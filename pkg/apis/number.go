package apis

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// A Number is a JSON number kept as written. Terraform has one type for whole
// and fractional numbers, and a float64 would round whole ones above 2^53.
//
// +kubebuilder:validation:Type=number
type Number string

// Int returns a pointer to i as a Number.
func Int(i int64) *Number {
	n := Number(strconv.FormatInt(i, 10))
	return &n
}

// Float returns a pointer to f as a Number.
func Float(f float64) *Number {
	n := Number(strconv.FormatFloat(f, 'g', -1, 64))
	return &n
}

// Int64 returns the number if it is whole and fits in 64 bits.
func (n Number) Int64() (int64, error) { return json.Number(n).Int64() }

// Float64 returns the nearest float64.
func (n Number) Float64() (float64, error) { return json.Number(n).Float64() }

// MarshalJSON writes the number without quotes.
func (n Number) MarshalJSON() ([]byte, error) { return json.Marshal(json.Number(n)) }

// UnmarshalJSON reads a JSON number.
func (n *Number) UnmarshalJSON(data []byte) error {
	v := json.Number(*n)
	if err := json.Unmarshal(data, &v); err != nil {
		return fmt.Errorf("cannot read a number: %w", err)
	}
	*n = Number(v)
	return nil
}
