package local_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"

	"tarn/internal/store"
	"tarn/internal/store/storetest"
)

var must = storetest.Must

func TestConformance(t *testing.T) {
	st, dir := storetest.Local(t)
	storetest.Conform(t, st, dir)
}

func TestListFollowsLinksWithoutLooping(t *testing.T) {
	st, dir := storetest.Local(t)
	storetest.Fill(t, st, dir, map[string]string{"t/a": "a", "other/b": "b"})
	for link, target := range map[string]string{"t/file": "../other/b", "t/folder": "../other", "t/loop": ".", "other/back": "../t", "t/.#lock": "nowhere"} {
		must(t, os.Symlink(target, "/"+dir+"/"+link))
	}
	want := map[string]string{"a": "a", "file": "b", "folder/b": "b"}
	if got := storetest.All(t, st, dir+"/t"); !maps.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
	must(t, os.Symlink("nowhere", "/"+dir+"/t/lost.csv"))
	if _, err := st.List(t.Context(), dir+"/t", store.Recursive); err == nil || !strings.Contains(err.Error(), "lost.csv") {
		t.Errorf("a broken link to data gave %v", err)
	}
}

func TestReadNoticesChangeInPlace(t *testing.T) {
	for _, content := range []string{"0", "0123456789 and more"} {
		st, dir := storetest.Local(t)
		storetest.Fill(t, st, dir, map[string]string{"a": "0123456789"})
		obj, err := st.Stat(t.Context(), dir+"/a")
		must(t, err)
		r, err := st.Open(t.Context(), obj, 0, -1)
		must(t, err)
		_, err = r.Read(make([]byte, 4))
		must(t, err)
		storetest.Fill(t, st, dir, map[string]string{"a": content})
		if _, err := io.ReadFull(r, make([]byte, 6)); !errors.Is(err, store.ErrChanged) {
			t.Errorf("after writing %q: error = %v", content, err)
		}
		must(t, r.Close())
	}
}

func replace(t *testing.T, st store.Store, key, content string) {
	t.Helper()
	w, err := st.Stage(t.Context(), key, store.StageOptions{Tag: "run"})
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err)
	file, err := w.Finish()
	must(t, err)
	must(t, st.Publish(t.Context(), file))
}

func TestReplaceKeepsPermissionsAndLinks(t *testing.T) {
	st, dir := storetest.Local(t)
	storetest.Fill(t, st, dir, map[string]string{"real/a": "old"})
	must(t, os.Chmod("/"+dir+"/real/a", 0o460))
	must(t, os.Symlink("real/a", "/"+dir+"/link"))
	must(t, os.Symlink("real/b", "/"+dir+"/dangling"))
	replace(t, st, dir+"/link", "new")
	replace(t, st, dir+"/dangling", "made")
	want := map[string]string{"link": "new", "real/a": "new", "dangling": "made", "real/b": "made"}
	if got := storetest.All(t, st, dir); !maps.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
	if info, err := os.Stat("/" + dir + "/real/a"); err != nil || info.Mode().Perm() != 0o460 {
		t.Errorf("after replacing: %v, %v", info, err)
	}
}

func TestDeleteSparesAnotherVersion(t *testing.T) {
	st, dir := storetest.Local(t)
	replace(t, st, dir+"/a", "old")
	old, err := st.Stat(t.Context(), dir+"/a")
	must(t, err)
	replace(t, st, dir+"/a", "new")
	must(t, st.Delete(t.Context(), old, dir))
	if got := storetest.All(t, st, dir); got["a"] != "new" {
		t.Errorf("files = %q", got)
	}
}

func TestStageRefusesWhatIsNotAFile(t *testing.T) {
	st, dir := storetest.Local(t)
	storetest.Fill(t, st, dir, map[string]string{"folder/a": "a"})
	must(t, syscall.Mkfifo("/"+dir+"/pipe", 0o600))
	for name, want := range map[string]string{"pipe": "not a regular file", "folder": "where a folder is", "folder/a/b": "needs a folder"} {
		if _, err := st.Stage(t.Context(), dir+"/"+name, store.StageOptions{Tag: "run"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", name, err, want)
		}
	}
}

func TestManyOpenWritersFitUnderTheLimit(t *testing.T) {
	storetest.Limit(t, syscall.RLIMIT_NOFILE, 256)
	st, dir := storetest.Local(t)
	writers, want := map[string]store.Writer{}, map[string]string{}
	for i := range 600 {
		w, err := st.Stage(t.Context(), fmt.Sprint(dir, "/", i), store.StageOptions{Tag: "run"})
		must(t, err)
		writers[fmt.Sprint(i)] = w
	}
	for range 2 {
		for name, w := range writers {
			_, err := io.WriteString(w, name)
			must(t, err)
			want[name] += name
		}
	}
	for _, w := range writers {
		file, err := w.Finish()
		must(t, err)
		must(t, st.Publish(t.Context(), file))
	}
	if !maps.Equal(storetest.All(t, st, dir), want) {
		t.Error("the files differ from what was written")
	}
}

func TestALargeFileKeepsNoSpareBlocks(t *testing.T) {
	st, dir := storetest.Local(t)
	content := strings.Repeat("0123456789", 500_000)
	w, err := st.Stage(t.Context(), dir+"/a", store.StageOptions{Tag: "run"})
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err)
	staged, err := w.Finish()
	must(t, errors.Join(err, st.Publish(t.Context(), staged)))
	var stat syscall.Stat_t
	must(t, syscall.Stat("/"+dir+"/a", &stat))
	if stat.Blocks*512 > stat.Size+1<<20 || storetest.All(t, st, dir)["a"] != content {
		t.Errorf("%d bytes became %d, in %d blocks", len(content), stat.Size, stat.Blocks)
	}
}
