package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
)

func reportCommand(app *kingpin.Application) command {
	return command{app.Command("report", ""), func(context.Context, *environment) error { return errors.New("not written yet") }}
}
