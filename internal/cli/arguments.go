package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tarn/internal/diag"
)

// asInUse takes the arguments that the command's Use names: NAME is needed, [NAME] is not, and ... repeats.
func asInUse(command *cobra.Command, args []string) error {
	names := strings.Fields(command.Use)[1:]
	needed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasSuffix(name, "]") })
	path := strings.TrimPrefix(command.CommandPath(), "tarn ")
	switch {
	case len(args) < len(needed):
		return diag.Usage("%s needs %s", path, strings.Join(needed, " and "))
	case len(args) <= len(names) || strings.Contains(command.Use, "..."):
		return nil
	case len(names) == 0:
		return diag.Usage("%s takes no arguments, but got %d", path, len(args))
	}
	return diag.Usage("%s takes %s, but got %d arguments", path, strings.Join(names, " and "), len(args)).
		Try("put quotes around a glob, and around text with spaces")
}

// group gives a command those below it. By itself it prints its help.
func group(command *cobra.Command, below ...*cobra.Command) *cobra.Command {
	command.AddCommand(below...)
	command.RunE = func(*cobra.Command, []string) error { return command.Help() }
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		names := make([]string, len(below))
		for i, other := range below {
			names[i] = other.Name()
		}
		return diag.Usage("%s has no command %s", command.Name(), diag.Quote(args[0])).Try("its commands are %s", diag.List(names))
	}
	return command
}

// suggestFlag offers the flag that is nearest to an unknown one.
func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return diag.Usage("%w", err).Suggest("--"+unknown.GetSpecifiedName(), names)
}

// withComments keeps SQL that starts with a comment from being taken for a flag.
func withComments(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "--") && strings.Contains(arg, "\n") && strings.ContainsAny(name, " \n") {
			args[i] = " " + arg
		}
	}
	return args
}

// namedValues reads the values of a flag that takes name=value.
func namedValues(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, diag.Usage("%s takes name=value, but got %s", flag, diag.Quote(pair))
		}
		values[name] = value
	}
	return values, nil
}

// complete offers fixed values for a flag.
func complete(command *cobra.Command, flag string, values ...string) {
	if err := command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err)
	}
}
