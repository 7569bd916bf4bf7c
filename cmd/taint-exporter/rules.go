package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
)

func rulesCommand(app *kingpin.Application) command {
	return command{app.Command("rules", ""), func(context.Context, *environment) error { return errors.New("not written yet") }}
}
