package state

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
)

// ErrSealed means that data was sealed under another record, or has been altered.
var ErrSealed = errors.New("the data does not belong to this state")

// Seal encrypts data so that only those who can read the record can open it.
func (r Record) Seal(data []byte) ([]byte, error) {
	aead, err := r.cipher()
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, data, nil), nil
}

// Open returns what [Record.Seal] was given.
func (r Record) Open(sealed []byte) ([]byte, error) {
	aead, err := r.cipher()
	if err != nil {
		return nil, err
	}
	data, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrSealed
	}
	return data, nil
}

func (r Record) cipher() (cipher.AEAD, error) {
	if r.Salt == "" {
		return nil, errors.New("the state has no salt")
	}
	key := sha256.Sum256([]byte("seal\x00" + r.Salt))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
