package commit

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"tarn/internal/diag"
	"tarn/internal/store"
)

// view is the part of a store that someone wants to see.
type view struct {
	url    string
	look   func(context.Context) (store.Listing, error)
	covers func(key string) bool
	scope  scope // its commits, and those around it, may touch the view
	locked bool  // the caller holds the lock of scope
}

func folderView(st store.Reader, dir string, depth store.Depth) view {
	return view{
		url:  st.URL(dir),
		look: func(ctx context.Context) (store.Listing, error) { return st.List(ctx, dir, depth) },
		covers: func(key string) bool {
			name, below := store.Rel(dir, key)
			return below && !isControl(store.Object{Key: key}) && (depth == store.Recursive || name == store.Base(key))
		},
		scope: folderScope(dir),
	}
}

func fileView(st store.Reader, key string) view {
	return view{
		url: st.URL(key),
		look: func(ctx context.Context) (store.Listing, error) {
			obj, err := st.Stat(ctx, key)
			if errors.Is(err, fs.ErrNotExist) {
				return store.Listing{}, nil
			}
			return store.Listing{Objects: []store.Object{obj}}, err
		},
		covers: func(other string) bool { return other == key },
		scope:  fileScope(key),
	}
}

// steady returns the view as it stood at one instant. A listing takes time, and
// a whole commit can pass through it. So steady looks until two looks agree,
// and calls between, if set, at an instant between them.
func (v view) steady(ctx context.Context, between func(store.Listing) error) (store.Listing, error) {
	const (
		patience = 2 * time.Minute
		// Files that another program keeps adding would never hold still.
		roundsWithoutTarn = 4
	)
	before, err := v.look(ctx)
	if err != nil {
		return store.Listing{}, err
	}
	started, foreign := time.Now(), 0
	for round := 0; time.Since(started) < patience; round++ {
		if between != nil {
			if err := between(before); err != nil {
				return store.Listing{}, err
			}
		}
		after, err := v.look(ctx)
		if err != nil || slices.Equal(lasting(before.Objects), lasting(after.Objects)) {
			return after, err
		}
		active := activeScopes(slices.Concat(before.Objects, after.Objects))
		if slices.ContainsFunc(active, func(s scope) bool { return !v.locked || s != v.scope }) {
			foreign = 0
		} else if foreign++; foreign == roundsWithoutTarn {
			return after, nil
		}
		before = after
		if err := backoff().Wait(ctx, round); err != nil {
			return store.Listing{}, err
		}
	}
	return store.Listing{}, diag.New("its files keep changing").In(v.url).Try("run again once less is writing to it")
}

// lasting leaves out the control files that change without the data changing.
func lasting(objects []store.Object) []store.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(obj store.Object) bool {
		_, kind, ok := scopeOf(obj.Key)
		return ok && kind != recordFile && kind != stateFile
	})
}

// activeScopes returns the destinations that show a run, live or dead.
func activeScopes(objects []store.Object) []scope {
	var scopes []scope
	for _, obj := range objects {
		s, kind, ok := scopeOf(obj.Key)
		if ok && (kind == lockFile || kind == recordFile || kind == journalFile) && !slices.Contains(scopes, s) {
			scopes = append(scopes, s)
		}
	}
	return scopes
}

// gather asks about all the scopes at once, and returns the answers to keep.
func gather[T any](ctx context.Context, scopes []scope, ask func(scope) (T, bool, error)) ([]T, error) {
	var (
		mu   sync.Mutex
		kept []T
	)
	err := store.Each(ctx, scopes, func(s scope) error {
		answer, keep, err := ask(s)
		if keep {
			mu.Lock()
			defer mu.Unlock()
			kept = append(kept, answer)
		}
		return err
	})
	return kept, err
}
