package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker, in packaged builds.
var release string

func version() string {
	name := "devel"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (%s %s/%s)", cmp.Or(release, name), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print tarn's version",
		Args:  asInUse,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(stdout{}, "tarn", version())
			return err
		},
	}
}
