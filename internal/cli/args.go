package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its operands, because the parser
// would take any that follow an operand for file names.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	var command *cli.Command
	depth := 1
	for commands := app.Commands; depth < len(args); depth++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[depth]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || len(command.Subcommands) > 0 {
		return args, nil
	}

	flags, operands := slices.Clone(args[:depth]), []string{"--"}
	for rest := args[depth:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		switch {
		case arg == "--":
			return slices.Concat(flags, operands, rest[1:]), nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case arg == "-h" || arg == "--help":
			return append(slices.Clone(args[:depth]), arg), nil
		case len(arg) > 2 && unicode.IsDigit(rune(arg[2])) && takesValue(command, arg[1:2]):
			flags = append(flags, arg[:2], arg[2:]) // -k6
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case len(rest) == 1:
			return nil, fmt.Errorf("%s needs a value", arg)
		default:
			if err := checkRepeat(arg, rest[1:], flags[depth:], len(operands) > 1); err != nil {
				return nil, err
			}
			flags, rest = append(flags, arg, rest[1]), rest[1:]
		}
	}
	return append(flags, operands...), nil
}

// checkRepeat catches two ways of giving a flag several values, of which all
// but one would be silently lost or misread.
func checkRepeat(flag string, after, earlier []string, hasOperands bool) error {
	switch name := strings.TrimLeft(flag, "-"); name {
	case "k", "format", "group":
		if slices.Contains(earlier, flag) {
			return fmt.Errorf("%s is given twice; give it once, with commas between the values", flag)
		}
	case "exclude":
		if hasOperands && len(after) > 1 && !strings.HasPrefix(after[1], "-") {
			return fmt.Errorf("%s takes one pattern, so %s would be an input; quote the pattern, repeat %[1]s for each, or put all inputs first", flag, after[1])
		}
	case "against":
		if hasOperands && len(after) > 1 && !strings.HasPrefix(after[1], "-") {
			return fmt.Errorf("%s takes one path, so %s would be a query; give a folder of references, repeat %[1]s for each, or put all queries first", flag, after[1])
		}
	}
	return nil
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		doc, ok := f.(cli.DocGenerationFlag)
		return ok && doc.TakesValue() && slices.Contains(f.Names(), name)
	})
}
