package textout

import (
	"tarn/internal/data"
	"tarn/internal/format/codec"
)

type encoder struct {
	*writer
	press  *press // from the first row until the run is sealed
	output pieces
}

// press is what it takes to spell a run. Many sealed runs may wait, and they need none.
type press struct {
	*grid
	prepare    data.Converter
	compressor codec.Compressor
	text       []byte
}

func (w *writer) newPress() (p *press, err error) {
	p = &press{grid: newGrid(&w.layout), text: newPiece()}
	if w.layout.Prepare != nil {
		p.prepare = w.layout.Prepare()
	}
	if w.codec != codec.None {
		p.compressor, err = w.codec.NewCompressor()
	}
	return p, err
}

// start begins a run, unless one is open.
func (e *encoder) start() (err error) {
	if e.press != nil {
		return nil
	}
	p, _ := e.presses.Get().(*press)
	if p == nil {
		if p, err = e.newPress(); err != nil {
			return err
		}
	}
	if e.press = p; p.compressor != nil {
		p.compressor.Reset(&e.output)
	}
	return nil
}

func (e *encoder) Encode(batch data.Batch) error {
	err := e.start()
	if err == nil && e.press.prepare != nil {
		batch, err = e.press.prepare(batch)
	}
	if err != nil || batch.Rows == 0 {
		return err
	}
	p := e.press
	// The grid is filled a step at a time. Long values are not in it, so a step is bounded by the columns' bytes too.
	const stepBytes = pieceBytes / 8
	rows := min(p.arrange(batch), 1+batch.Rows*stepBytes/(batch.Size()+1))
	for from := 0; from < batch.Rows; from += rows {
		p.fill(from, min(from+rows, batch.Rows))
		if len(p.text) > 0 && len(p.text)+8*len(p.words)+stepBytes > pieceBytes {
			if err := e.endPiece(); err != nil {
				return err
			}
		}
		p.text = p.appendRows(p.text, from)
	}
	return nil
}

// endPiece moves the press's text to the run's output, through the compressor if there is one.
func (e *encoder) endPiece() (err error) {
	p := e.press
	if p.compressor == nil {
		e.output.take(p.text)
		p.text = newPiece()
		return nil
	}
	_, err = p.compressor.Write(p.text)
	p.text = p.text[:0]
	return err
}

func (e *encoder) Size() int {
	if e.press == nil {
		return e.output.size
	}
	return e.output.size + len(e.press.text)
}

func (e *encoder) Seal() error {
	if e.press == nil {
		return nil
	}
	err := e.endPiece()
	if err == nil && e.press.compressor != nil {
		err = e.press.compressor.Close()
	}
	e.releasePress()
	return err
}

func (e *encoder) Reset() {
	e.releasePress()
	e.output.reset()
}

func (e *encoder) releasePress() {
	if e.press != nil {
		e.press.text = e.press.text[:0]
		e.presses.Put(e.press)
		e.press = nil
	}
}
