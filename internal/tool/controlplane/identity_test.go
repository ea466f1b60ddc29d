package controlplane

import (
	"net"
	"testing"

	"github.com/jetway-io/jetway/internal/tool/process"
)

func TestIdentityMovesOnlyIfItsPortIsTaken(t *testing.T) {
	dir := t.TempDir()
	load := func(wantMoved bool) *Identity {
		t.Helper()
		id, moved, err := loadIdentity(dir)
		if err != nil || moved != wantMoved {
			t.Fatalf("got moved=%t and the error %v", moved, err)
		}
		return id
	}
	first := load(false)
	squatter, err := net.Listen("tcp", process.Loopback(first.Port))
	if err != nil {
		t.Fatal(err)
	}
	defer squatter.Close()
	second, third := load(true), load(false)
	if second.Port == first.Port || third.Port != second.Port || third.Token != first.Token {
		t.Errorf("the ports are %d, %d and %d; want one move, and the same token", first.Port, second.Port, third.Port)
	}
}
