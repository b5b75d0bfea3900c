// Share writes the man page and the shell completions under the folder given,
// from the same description of the commands that --help shows.
package main

import (
	"embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	allpairs "allpairs/internal/cli"
)

//go:embed *.tmpl
var templates embed.FS

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: share FOLDER")
	}
	for name, path := range map[string]string{
		"man.tmpl":  "man/man1/allpairs.1",
		"bash.tmpl": "bash-completion/completions/allpairs",
		"fish.tmpl": "fish/vendor_completions.d/allpairs.fish",
	} {
		if err := write(name, filepath.Join(os.Args[1], path)); err != nil {
			log.Fatal(err)
		}
	}
}

func write(name, path string) error {
	t := template.Must(template.New(name).Funcs(template.FuncMap{
		"roff": roff,
		"join": strings.Join,
		"fish": strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace,
	}).ParseFS(templates, name))
	app := allpairs.NewApp()
	top := &cli.Command{Usage: app.Usage, Description: app.Description, Subcommands: app.Commands}
	var text strings.Builder
	if err := t.Execute(&text, manual{app.Version, describe(app.Name, top)}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text.String()), 0o666)
}

type manual struct {
	Version  string
	Commands []command // the program itself, then each command before its own
}

type command struct {
	*cli.Command
	Path    string // such as "allpairs bench scaling"
	Options []option
}

type option struct {
	Spellings  []string // such as "--output" and "-o"
	TakesValue bool
	Synopsis   string
	Help       string
}

func describe(path string, c *cli.Command) []command {
	all := []command{{Command: c, Path: path}}
	for _, flag := range c.VisibleFlags() {
		o := option{TakesValue: flag.(cli.DocGenerationFlag).TakesValue()}
		for _, name := range flag.Names() {
			o.Spellings = append(o.Spellings, strings.Repeat("-", min(len(name), 2))+name)
		}
		o.Synopsis, o.Help, _ = strings.Cut(flag.String(), "\t")
		all[0].Options = append(all[0].Options, o)
	}
	for _, sub := range c.VisibleCommands() {
		all = append(all, describe(path+" "+sub.Name, sub)...)
	}
	return all
}

// roff keeps text from being read as requests, and commands fit to be pasted.
func roff(text string) string {
	var b strings.Builder
	b.WriteString(`\&`)
	for _, r := range text {
		switch {
		case r == '\n':
			b.WriteString("\n\\&")
		case r == '-':
			b.WriteString(`\-`)
		case r > '~' || strings.ContainsRune("\\'`^~", r):
			fmt.Fprintf(&b, `\[u%04X]`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
