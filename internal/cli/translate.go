package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/inputs/proteome"
	"allpairs/internal/result/protect"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/input"
)

func translateCommand() *cli.Command {
	return &cli.Command{
		Name:      "translate",
		Usage:     "write the proteins that run --translate compares, as FASTA",
		ArgsUsage: "FILE",
		Description: `FILE is FASTA, GenBank or GFF3, plain or compressed. In prokaryotic and phage DNA
it finds the genes, and heads each with its contig, place and strand, as in
>contig1_7 contig1:301-1200(-). A GenBank file's own translations are used if
it has them, and a protein file is written as it is.

Example:
   allpairs translate assembly.fna -o proteins.faa`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", TakesFile: true, DefaultText: "standard output", Usage: "write the proteins to `FILE`"},
			geneticCodeFlag(""),
		},
		Action: translate,
	}
}

func translate(c *cli.Context) error {
	f := &flagReader{Context: c}
	code, path, output := geneticCode(f), c.Args().First(), c.String("output")
	switch info, err := os.Stat(path); {
	case c.NArg() != 1:
		f.refuse("translate takes one sequence file; see allpairs translate --help")
	case output == "":
		f.refuse("-o is empty; is a shell variable unset?")
	case err != nil:
		f.check(err)
	case output == "-" && writesTo(c.App.Writer, info):
		f.refuse("standard output goes to the input, %s; choose another name for the output", badfiles.ShowPath(path))
	case !info.Mode().IsRegular():
		f.refuse("%s is a folder, pipe or device; translate takes one regular file, which it reads more than once", badfiles.ShowPath(path))
	}
	if f.err != nil {
		return exit.Refuse(f.err)
	}
	var summary proteome.Summary
	write := func(w io.Writer) (err error) {
		summary, err = proteome.WriteFASTA(c.Context, w, func() (io.ReadCloser, error) { return input.Open(path) }, code)
		if err == nil || mounts.IsMachineFault(err) || c.Context.Err() != nil {
			return err
		}
		return exit.Refuse(fmt.Errorf("%s: %w", badfiles.ShowPath(path), err))
	}
	var err error
	if output == "-" {
		err = write(c.App.Writer)
	} else if err = protect.Check([]string{path}, protect.Output{Path: output}); err == nil {
		err = outfile.Write(output, exit.Refused, write)
	}
	if err != nil {
		return err
	}
	source := "copied from the file, so no genetic code was used"
	if summary.Code != 0 {
		source = fmt.Sprintf("found with genetic code %d", summary.Code)
	} else if summary.Annotated {
		source = "from the file's own translations, so no genetic code was used"
	}
	fmt.Fprintf(c.App.ErrWriter, "%s, %s\n", english.Plural(summary.Proteins, "protein", ""), source)
	return nil
}

// writesTo reports whether the shell has redirected w to a file.
func writesTo(w io.Writer, file os.FileInfo) bool {
	out, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := out.Stat()
	return err == nil && os.SameFile(info, file)
}
