package query

import (
	"context"
	"slices"
	"sync"

	"tarn/internal/catalog"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/store"
	"tarn/internal/table"
)

func (s *Session) alterPartitions(ctx context.Context, f found, change ast.Change) error {
	t, err := s.open(f.Table)
	if err != nil {
		return err
	}
	switch change := change.(type) {
	case *ast.AddPartitions:
		return s.addPartitions(ctx, f, t, change)
	case *ast.DropPartitions:
		return s.dropPartitions(ctx, f, t, change)
	case *ast.MovePartition:
		return s.movePartition(ctx, f, t, change)
	}
	return s.renamePartition(ctx, f, t, change.(*ast.RenamePartition))
}

func (s *Session) putPartitions(ctx context.Context, f found, partitions ...catalog.Partition) error {
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil || len(partitions) == 0 {
		return err
	}
	return c.PutPartitions(ctx, f.Name, partitions)
}

// removePartitions drops partitions from the catalog, and if asked removes their files.
func (s *Session) removePartitions(ctx context.Context, f found, t *table.Table, withFiles bool, partitions []catalog.Partition) error {
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil || len(partitions) == 0 {
		return err
	}
	// Files go first: if any were left, an insert could bring them back as rows.
	if withFiles {
		if err := t.Empty(ctx, partitions...); err != nil {
			return err
		}
	}
	return c.DropPartitions(ctx, f.Name, partitions)
}

// registered returns a table's partitions by their identity.
func (s *Session) registered(ctx context.Context, f found, t *table.Table) (map[string]catalog.Partition, error) {
	all, err := s.partitions(ctx, f, nil)
	byIdentity := make(map[string]catalog.Partition, len(all))
	for _, p := range all {
		byIdentity[t.Identity(p.Values)] = p
	}
	return byIdentity, err
}

func (s *Session) addPartitions(ctx context.Context, f found, t *table.Table, change *ast.AddPartitions) error {
	existing, err := s.registered(ctx, f, t)
	if err != nil {
		return err
	}
	var added []catalog.Partition
	for _, given := range change.Partitions {
		p, err := s.onePartition(f, t, given.Terms)
		if err == nil && given.Location != "" {
			p.Location, err = s.env.Lake.Stores.Absolute(given.Location)
		}
		if err != nil {
			return at(given.Terms[0], err)
		}
		if _, exists := existing[t.Identity(p.Values)]; !exists {
			existing[t.Identity(p.Values)], added = p, append(added, p)
		} else if !change.IfNotExists {
			return at(given.Terms[0], diag.New("the partition %s %w", partitionName(f, p), catalog.ErrExists).Try("add IF NOT EXISTS"))
		}
	}
	s.tell("added %s to %s", diag.Count(len(added), "partition"), f)
	return s.putPartitions(ctx, f, added...)
}

func (s *Session) dropPartitions(ctx context.Context, f found, t *table.Table, change *ast.DropPartitions) (err error) {
	filters := make([]partitionFilter, len(change.Partitions))
	for i, terms := range change.Partitions {
		if filters[i], err = s.partitionFilter(f, t, terms, allowComparisons); err != nil {
			return err
		}
	}
	matching, err := s.partitions(ctx, f, filters...)
	if err != nil {
		return err
	}
	for i, filter := range filters {
		if !change.IfExists && !slices.ContainsFunc(matching, filter.matches) {
			return noSuchPartition(f, change.Partitions[i])
		}
	}
	s.tell("dropped %s of %s", diag.Count(len(matching), "partition"), f)
	return s.removePartitions(ctx, f, t, f.Kind == catalog.Managed, matching)
}

func (s *Session) movePartition(ctx context.Context, f found, t *table.Table, change *ast.MovePartition) error {
	p, err := s.existingPartition(ctx, f, t, change.Terms)
	if err == nil {
		p.Location, err = s.env.Lake.Stores.Absolute(change.Location)
	}
	if err != nil {
		return err
	}
	s.tell("changed %s of %s", partitionName(f, p), f)
	return s.putPartitions(ctx, f, p)
}

// renamePartition moves a managed partition's files to the new name's folder, and leaves an external one's where they are.
func (s *Session) renamePartition(ctx context.Context, f found, t *table.Table, change *ast.RenamePartition) error {
	from, err := s.existingPartition(ctx, f, t, change.From)
	if err != nil {
		return err
	}
	to, err := s.onePartition(f, t, change.To)
	if err != nil {
		return err
	}
	existing, err := s.registered(ctx, f, t)
	if _, exists := existing[t.Identity(to.Values)]; exists {
		err = diag.New("the partition %s %w", partitionName(f, to), catalog.ErrExists)
	}
	if err == nil && f.Kind == catalog.Managed {
		err = s.copyPartition(ctx, t, from, to)
	} else if err == nil {
		err = s.putPartitions(ctx, f, catalog.Partition{Values: to.Values, Location: from.Location})
	}
	if err != nil {
		return err
	}
	s.tell("renamed %s of %s", partitionName(f, from), f)
	return s.removePartitions(ctx, f, t, f.Kind == catalog.Managed, []catalog.Partition{from})
}

func (s *Session) copyPartition(ctx context.Context, t *table.Table, from, to catalog.Partition) error {
	place, err := s.env.Lake.Stores.Resolve(ctx, from.Location)
	if err != nil {
		return err
	}
	files, err := dataset.List(ctx, place.Store, place.Key)
	if err != nil {
		return err
	}
	return addFiles(ctx, t, files, table.WriteOptions{Mode: dataset.ErrorIfExists, Partition: to.Values})
}

func (s *Session) repair(ctx context.Context, st *ast.Repair) error {
	f, t, err := s.findTable(ctx, st.Table)
	if err != nil || len(f.PartitionKeys) == 0 {
		return err // Hive and Athena have nothing to repair then
	}
	existing, err := s.partitions(ctx, f, nil)
	if err != nil {
		return err
	}
	if st.Drop {
		if err := s.dropMissing(ctx, f, t, existing); err != nil || !st.Add {
			return err
		}
	}
	discovered, err := t.Discover(ctx)
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, p := range existing {
		known[p.Key()] = true
	}
	added := slices.DeleteFunc(discovered, func(p catalog.Partition) bool { return known[p.Key()] })
	s.tell("added %s to %s", diag.Count(len(added), "partition"), f)
	return s.putPartitions(ctx, f, added...)
}

// dropMissing drops the partitions that have no files.
func (s *Session) dropMissing(ctx context.Context, f found, t *table.Table, existing []catalog.Partition) error {
	var mu sync.Mutex
	var missing []catalog.Partition
	if err := store.Each(ctx, existing, func(p catalog.Partition) error {
		place, err := s.env.Lake.Stores.Resolve(ctx, p.Location)
		if err != nil {
			return err
		}
		files, _, err := dataset.Find(ctx, place.Store, place.Key)
		mu.Lock()
		defer mu.Unlock()
		if len(files) == 0 {
			missing = append(missing, p)
		}
		return err
	}); err != nil {
		return err
	}
	s.tell("dropped %s of %s", diag.Count(len(missing), "partition"), f)
	return s.removePartitions(ctx, f, t, false, missing)
}
