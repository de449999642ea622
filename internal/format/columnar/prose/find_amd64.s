#include "go_asm.h"
#include "textflag.h"

// SEPARATORS sets a bit of mask for each of the 64 bytes from shift on that is below '0'.
#define SEPARATORS(shift, mask) \
	VPSUBUSB  (const_behind+shift)(SI)(CX*1), Y4, Y0; \
	VPSUBUSB  (const_behind+shift+32)(SI)(CX*1), Y4, Y1; \
	VPCMPGTB  Y5, Y0, Y0; \
	VPCMPGTB  Y5, Y1, Y1; \
	VPMOVMSKB Y0, mask; \
	VPMOVMSKB Y1, AX; \
	SHLQ      $32, AX; \
	ORQ       AX, mask

// func findAVX2(e *Encoder, src []byte, from, to int) int
//
// The names in the comments are those of findPortable. Its loop is cut in two,
// so that the processor can have many of each half's cache misses under way.
TEXT ·findAVX2(SB), NOSPLIT, $0-56
	MOVQ         e+0(FP), R8
	MOVQ         src_base+8(FP), SI
	MOVQ         from+32(FP), CX
	LEAQ         Encoder_words(R8), DI
	MOVQ         $const_hashFactor, R10
	MOVL         $'0', AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y4
	VPXOR        Y5, Y5, Y5

stride:
	SEPARATORS(0, BX)
	SEPARATORS(1, DX)
	ANDNQ BX, DX, BX                     // starts
	JZ    next

word:
	TZCNTQ  BX, DX
	ADDL    CX, DX                       // at
	MOVQ    const_behind(SI)(DX*1), AX
	IMULQ   R10, AX
	SHRQ    $(64-const_tableBits), AX
	MOVL    DX, R11
	SUBW    Encoder_last(R8)(AX*2), R11  // offset
	MOVW    DX, Encoder_last(R8)(AX*2)
	MOVL    DX, (DI)
	MOVW    R11, 4(DI)
	ADDQ    $8, DI
	BLSRQ   BX, BX
	JNZ     word

next:
	ADDQ $const_stride, CX
	CMPQ CX, to+40(FP)
	JL   stride

	MOVQ DI, CX
	LEAQ Encoder_words(R8), BX
	XORL DI, DI                          // n
	MOVL Encoder_covered(R8), R9
	CMPQ BX, CX
	JEQ  done

compare:
	MOVL    (BX), DX
	MOVWLZX 4(BX), R11
	MOVL    DX, AX
	SUBL    R11, AX
	CMPL    AX, DX
	JEQ     skip

	// One comparison covers both sides.
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPEQB  (SI)(AX*1), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTQ      AX
	MOVL      AX, R12
	SHRQ      $const_behind, AX
	TZCNTL    AX, AX
	ADDL      DX, AX                     // end
	SHLL      $(32-const_behind), R12
	ORL       $(1<<(31-const_behind)), R12
	LZCNTL    R12, R12
	SUBL      R12, DX
	CMPL      DX, R9
	CMOVLLT   R9, DX                     // start

	// Write it anyway, and keep it if it is long enough.
	MOVL    DX, (Encoder_matches+matches_starts)(R8)(DI*4)
	MOVL    AX, (Encoder_matches+matches_ends+4)(R8)(DI*4)
	MOVL    R11, (Encoder_matches+matches_offsets)(R8)(DI*4)
	ADDL    $const_minMatch, DX
	LEAQ    1(DI), R12
	CMPL    AX, DX
	CMOVLGE AX, R9
	CMOVQGE R12, DI

skip:
	ADDQ $8, BX
	CMPQ BX, CX
	JB   compare

done:
	MOVL R9, Encoder_covered(R8)
	MOVQ DI, ret+48(FP)
	VZEROUPPER
	RET
