// Command hooked is the PostgreSQL provider with one Go hook of each kind. It is
// written by hand, as an example for the main function of any provider.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/jetway-io/jetway/generated/postgresql/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	p := controller.Provider()
	p.Hooks = runtime.Hooks{
		Resources: map[string]runtime.ResourceHooks{
			"postgresql_role": {Arguments: limitConnections, ConnectionDetails: loginURL},
		},
		ClusterConfig: leasedPassword,
	}
	runtime.Main(p)
}

// limitConnections gives a role that can log in a limit, unless it has one.
func limitConnections(_ context.Context, _ runtime.Object, arguments runtime.Values) error {
	if arguments["login"] == true && arguments["connection_limit"] == nil {
		arguments["connection_limit"] = 20
	}
	return nil
}

// loginURL adds the key url to a role's connection Secret.
func loginURL(_ context.Context, _ runtime.Object, attributes runtime.Values) (map[string][]byte, error) {
	name, _ := attributes["name"].(string)
	password, _ := attributes["password"].(string)
	if password == "" {
		return nil, errors.New("a login URL needs a role with a password")
	}
	login := url.URL{Scheme: "postgres", User: url.UserPassword(name, password), Host: os.Getenv("DATABASE_ADDRESS"), Path: "postgres"}
	return map[string][]byte{"url": []byte(login.String())}, nil
}

// leasedPassword logs in with a short-lived password, from a file that an agent
// beside the provider keeps fresh.
func leasedPassword(_ context.Context, _ runtime.Object, block runtime.Values) (time.Time, error) {
	var lease struct {
		Password string
		Expires  time.Time
	}
	data, err := os.ReadFile(os.Getenv("DATABASE_LEASE_FILE"))
	if err == nil {
		err = json.Unmarshal(data, &lease)
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("cannot read the password's lease: %w", err)
	}
	block["password"] = lease.Password
	return lease.Expires, nil
}
