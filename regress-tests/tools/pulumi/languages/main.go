// Command languages runs Pulumi's own generators, since its language hosts are not published as Go modules.
//
// Under the name pulumi-language-LANGUAGE it is such a host. Under any other it writes one SDK:
//
//	languages LANGUAGE SCHEMA FOLDER
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"

	// Generated Go is compiled with this module's requirements, and needs these.
	_ "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
	_ "github.com/pulumi/pulumi/sdk/v3/go/pulumix"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if language, isHost := strings.CutPrefix(filepath.Base(os.Args[0]), "pulumi-language-"); isHost {
		// The engine's address is the last argument.
		return serve(&host{language: language, engine: os.Args[len(os.Args)-1]})
	}
	if len(os.Args) != 4 {
		log.Fatal("usage: languages python|nodejs|go|java SCHEMA FOLDER")
	}
	text, err := os.ReadFile(os.Args[2])
	if err != nil {
		return err
	}
	return writeSDK(os.Args[1], text, os.Args[3])
}
