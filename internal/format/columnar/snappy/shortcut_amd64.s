#include "go_asm.h"
#include "textflag.h"

// func shortcutAVX2(d *decoder)
//
// No branch depends on the kind of an element. The pace is set by how soon the next tag
// is known, so that is loaded for a literal and for a copy before the choice between them.
TEXT ·shortcutAVX2(SB), NOSPLIT, $8-8
	MOVQ d+0(FP), AX
	MOVQ decoder_dst(AX), R13
	MOVQ decoder_src(AX), SI
	MOVQ (decoder_dst+8)(AX), R14
	MOVQ (decoder_src+8)(AX), R15
	SUBQ $const_margin, R14             // lastWritten
	LEAQ -const_margin(SI)(R15*1), R15
	MOVQ R15, lastRead-8(SP)
	MOVQ decoder_written(AX), DI
	ADDQ decoder_read(AX), SI
	CMPQ SI, R15
	JG   done
	CMPQ DI, R14
	JG   done
	MOVBLZX (SI), AX
	PCALIGN $64

loop:
	MOVL    AX, CX
	SHRL    $2, CX
	MOVL    AX, DX
	ANDL    $3, DX                      // kind
	MOVBLZX 2(SI)(CX*1), R10            // the next tag, after a literal
	MOVBLZX 1(SI)(DX*1), R11            // and after a copy

	MOVWLZX 1(SI), BX                   // offset
	LEAL    1(CX), R8                   // length
	MOVL    CX, R9
	ANDL    $7, R9
	ADDL    $4, R9
	MOVBLZX BX, R12
	ANDL    $0xe0, AX
	LEAL    (R12)(AX*8), R12
	CMPL    DX, $const_copy1
	CMOVLEQ R9, R8
	CMOVLEQ R12, BX
	CMPL    DX, $const_copy4
	JEQ     done

	// The sign of R9 says that a copy overlaps or starts before dst.
	MOVQ    DI, R12
	SUBQ    BX, R12
	MOVQ    BX, R9
	SUBQ    R8, R9
	ORQ     R12, R9
	ADDQ    R13, R12                    // from
	LEAQ    1(SI), AX
	LEAQ    1(SI)(DX*1), BX
	LEAQ    2(SI)(CX*1), R15
	TESTL   DX, DX
	CMOVLEQ R10, R11
	CMOVQEQ R15, BX
	CMOVQEQ AX, R12
	CMOVQEQ DX, R9
	TESTQ   R9, R9
	JS      overlap

	VMOVDQU (R12), Y0
	CMPL    R8, $32
	JA      long

moved:
	VMOVDQU Y0, (R13)(DI*1)

next:
	ADDQ    R8, DI
	MOVQ    BX, SI
	MOVL    R11, AX
	CMPQ    DI, R14
	JG      done
	CMPQ    SI, lastRead-8(SP)
	JBE     loop

done:
	MOVQ d+0(FP), AX
	SUBQ decoder_src(AX), SI
	MOVQ SI, decoder_read(AX)
	MOVQ DI, decoder_written(AX)
	VZEROUPPER
	RET

long:
	VMOVDQU 32(R12), Y1
	TESTL   DX, DX
	JNZ     secondHalf
	CMPL    R8, $const_maxShort
	JA      done

secondHalf:
	VMOVDQU Y1, 32(R13)(DI*1)
	JMP     moved

overlap:
	CMPQ R12, R13
	JB   done
	LEAQ (R13)(DI*1), R9
	MOVQ R9, CX
	SUBQ R12, CX
	CMPQ CX, $const_wordBytes
	JB   done
	XORL CX, CX

word:
	MOVQ (R12)(CX*1), AX
	MOVQ AX, (R9)(CX*1)
	ADDL $const_wordBytes, CX
	CMPL CX, R8
	JB   word
	JMP  next
