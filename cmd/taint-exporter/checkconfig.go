package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
)

func checkConfigCommand(app *kingpin.Application) command {
	return command{app.Command("check-config", ""), func(context.Context, *environment) error { return errors.New("not written yet") }}
}
