package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
)

const bookmarksHelp = `List, move and reset bookmarks.

A bookmark is stored with its destination, and advances with that one's commits.
tarn remembers which destinations were given bookmarks from this machine; name
any other with --to. Changing a bookmark leaves the loaded data as it is.`

func newBookmarks(s *settings) *cobra.Command {
	var to string
	command := &cobra.Command{
		Use: "bookmarks", Short: "List, move and reset bookmarks", Long: bookmarksHelp,
		Example: "  tarn bookmarks ls\n  tarn bookmarks set nightly '2031-05-01 00:00:00'\n  tarn bookmarks reset nightly --to s3://lake/orders",
	}
	command.PersistentFlags().StringVar(&to, "to", "", "the `destination` that keeps the bookmarks")
	return group(command, &cobra.Command{
		Use: "ls", Short: "List bookmarks, and where they stand", Args: asInUse,
		RunE: func(command *cobra.Command, _ []string) error { return s.listBookmarks(command.Context(), to) },
	}, &cobra.Command{
		Use: "set NAME VALUE", Short: "Make the next copy take the rows past a value", Args: asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			return s.changeBookmark(command.Context(), to, args[0], args[1:])
		},
	}, &cobra.Command{
		Use: "reset NAME", Short: "Make the next copy take everything", Args: asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			return s.changeBookmark(command.Context(), to, args[0], nil)
		},
	})
}

func (s *settings) withBookmarks(ctx context.Context, to string, use func(*copyjob.Bookmarks, map[string]copyjob.Bookmark) error) error {
	locations, err := s.locations()
	if err != nil {
		return err
	}
	kept, err := copyjob.OpenBookmarks(ctx, to, copyjob.Env{Lake: s.lake(locations, s.newStatus(false)), Locations: locations})
	if err != nil {
		return err
	}
	defer kept.Close()
	all, err := kept.All(ctx)
	if err != nil {
		return err
	}
	return use(kept, all)
}

func bookmarkRecord(name, to string, mark copyjob.Bookmark) []member {
	position := mark.Value
	if mark.Files != nil {
		position = diag.Count(len(mark.Files), "file")
	}
	return []member{{"name", name}, {"destination", to}, {"by", mark.By()}, {"value", position}}
}

func (s *settings) listBookmarks(ctx context.Context, to string) error {
	destinations, err := s.bookmarked(to, "")
	if err != nil {
		return err
	}
	var records [][]member
	for _, destination := range destinations {
		err := s.withBookmarks(ctx, destination, func(_ *copyjob.Bookmarks, all map[string]copyjob.Bookmark) error {
			for _, name := range slices.Sorted(maps.Keys(all)) {
				records = append(records, bookmarkRecord(name, destination, all[name]))
			}
			return nil
		})
		if err != nil && (to != "" || ctx.Err() != nil) {
			return err
		} else if err != nil {
			s.note("passed over " + destination + ": " + err.Error())
		}
	}
	return s.printRecords(ctx, bookmarkRecord("", "", copyjob.Bookmark{}), records)
}

// changeBookmark sets a bookmark to a value, or resets it if there is none.
func (s *settings) changeBookmark(ctx context.Context, to, name string, value []string) error {
	destinations, err := s.bookmarked(to, name)
	switch {
	case err != nil:
		return err
	case len(destinations) == 0:
		return diag.New("no copy from this machine has used the bookmark %s", diag.Quote(name)).Try("name its destination with --to")
	case len(destinations) > 1:
		return diag.Usage("several destinations have a bookmark %s: %s", diag.Quote(name), diag.List(destinations)).Try("name one with --to")
	}
	return s.withBookmarks(ctx, destinations[0], func(kept *copyjob.Bookmarks, all map[string]copyjob.Bookmark) error {
		mark, exists := all[name]
		switch {
		case value == nil && !exists && to != "":
			return diag.New("there is no bookmark %s", diag.Quote(name)).In(to).Suggest(name, slices.Sorted(maps.Keys(all)))
		case value == nil:
			return kept.Reset(ctx, name)
		case mark.Files != nil || value[0] == "":
			return diag.Usage("only a bookmark that goes by a column can be set, to one of its values").Try("reset it instead")
		}
		if err := kept.Set(ctx, name, mark, value[0]); err != nil {
			return err
		}
		if locations, err := s.locations(); err == nil {
			s.rememberBookmark(locations, name, destinations[0])
		}
		return nil
	})
}
