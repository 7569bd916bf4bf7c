package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
)

func explainCommands(app *kingpin.Application) []command {
	return []command{{app.Command("explain", ""), func(context.Context, *environment) error { return errors.New("not written yet") }}}
}
