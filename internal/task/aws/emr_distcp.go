package aws

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"tarn/internal/diag"
	"tarn/internal/store"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// distCp is s3-dist-cp: it replaces files of the same name, and leaves the destination's others.
type distCp struct {
	from, to string
	pattern  *regexp.Regexp // for the whole URL
	move     bool
}

func (c *call) planDistCp(args []string) (stepPlan, error) {
	options, err := optionsOf("s3-dist-cp", args, []string{"deleteOnSuccess"}, []string{"src", "dest", "srcPattern", "s3Endpoint", "multipartUploadChunkSize"})
	if err != nil {
		return nil, err
	}
	var d distCp
	for _, o := range options {
		switch o.name {
		case "src":
			d.from = o.value
		case "dest":
			d.to = o.value
		case "deleteOnSuccess":
			d.move = o.value != "false"
		case "srcPattern":
			if d.pattern, err = regexp.Compile("^(?:" + o.value + ")$"); err != nil {
				return nil, diag.Usage("cannot read --srcPattern: %w", err)
			}
		}
	}
	if d.from == "" || d.to == "" {
		return nil, diag.Usage("s3-dist-cp needs --src and --dest")
	}
	return func(ctx context.Context, t *workflow.Task) error { return d.run(ctx, c, t) }, nil
}

func (d distCp) run(ctx context.Context, c *call, t *workflow.Task) error {
	from, err := c.locate(ctx, d.from)
	if err != nil {
		return err
	}
	to, err := c.locate(ctx, d.to)
	if err != nil {
		return err
	}
	if from.Contains(to) {
		return diag.Usage("s3-dist-cp cannot copy a folder into itself").In(d.to)
	}
	files, err := task.FilesBelow(ctx, from)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f task.File) bool {
		return d.pattern != nil && !d.pattern.MatchString(strings.TrimSuffix(d.from, "/")+"/"+f.Name)
	})
	if len(files) == 0 {
		return diag.New("there are no files to copy").In(d.from)
	}
	var bytes atomic.Int64
	if err := store.Each(ctx, files, func(f task.File) error {
		bytes.Add(f.Size)
		return copyFile(ctx, from.Store, f.Object, to.Store, store.Join(to.Key, f.Name))
	}); err != nil {
		return err
	}
	t.Count(0, bytes.Load())
	if t.Log("copied " + diag.Count(len(files), "file") + " from " + d.from + " to " + d.to); !d.move {
		return nil
	}
	return store.Each(ctx, files, func(f task.File) error { return from.Store.Delete(ctx, f.Object, from.Key) })
}
