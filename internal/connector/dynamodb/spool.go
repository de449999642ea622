package dynamodb

import (
	"encoding/binary"
	"os"
	"sync/atomic"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/scratch"
)

// spool is a temporary file of blocks. Several goroutines may use it at once.
type spool struct {
	file *os.File
	size atomic.Int64
}

// extent is where a block lies.
type extent struct {
	offset int64
	length int
}

func newSpool() (*spool, error) {
	file, err := scratch.File()
	return &spool{file: file}, err
}

func (s *spool) add(block []byte) (extent, error) {
	at := extent{s.size.Add(int64(len(block))) - int64(len(block)), len(block)}
	if _, err := s.file.WriteAt(block, at.offset); err != nil {
		return at, diag.New("spooling to %s: %w", os.TempDir(), err).Try("set TMPDIR to a folder with room")
	}
	return at, nil
}

// each passes on some blocks, in one buffer.
func (s *spool) each(blocks []extent, use func(block []byte) error) error {
	var block []byte
	for _, at := range blocks {
		block = data.Grow(block[:0], at.length)
		if _, err := s.file.ReadAt(block, at.offset); err != nil {
			return err
		}
		if err := use(block); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() { _ = s.file.Close() } // it has no name, so nothing stays

// appendField and cutField write and read the parts of a record in a block.
func appendField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func cutField(block []byte) (field, rest []byte) {
	length, rest := cutNumber(block)
	return rest[:length], rest[length:]
}

func cutNumber(block []byte) (number int64, rest []byte) {
	n, size := binary.Uvarint(block)
	return int64(n), block[size:]
}
