package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
)

func whatIfCommand(app *kingpin.Application) command {
	return command{app.Command("what-if", ""), func(context.Context, *environment) error { return errors.New("not written yet") }}
}
