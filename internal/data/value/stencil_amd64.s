#include "go_asm.h"
#include "textflag.h"
#include "lanes_amd64.h"

// func spellIntsAVX512(grid []uint64, stride int, values []int32)
TEXT ·spellIntsAVX512(SB), NOSPLIT, $0-56
	START

loop:
	COUNT
	VPMOVSXDQ.Z (SI), TAIL, Z0
	VPABSQ      Z0, Z1
	WHOLE(Z1)
	NEXT(4, loop)
	VZEROUPPER
	RET

// func spellBigIntsAVX512(grid []uint64, stride int, values []int64)
TEXT ·spellBigIntsAVX512(SB), NOSPLIT, $0-56
	START

loop:
	COUNT
	VMOVDQU64.Z (SI), TAIL, Z0
	VPABSQ      Z0, Z1
	WHOLE(Z1)
	NEXT(8, loop)
	VZEROUPPER
	RET

// func spellStringsAVX512(grid []uint64, stride int, values []int32, text []byte, width int)
//
// The values are where each string ends, and the first one's start comes before them.
TEXT ·spellStringsAVX512(SB), NOSPLIT, $0-88
	MOVQ  grid_base+0(FP), DI
	MOVQ  stride+24(FP), R8
	MOVQ  values_base+32(FP), SI
	MOVQ  values_len+40(FP), CX
	MOVQ  text_base+56(FP), R9
	MOVQ  width+80(FP), AX
	MOVQ  $-1, BX
	BZHIQ AX, BX, AX
	KMOVW AX, K2
	MOVL  -4(SI), DX

loop:
	MOVL       (SI), R10
	MOVL       R10, AX
	SUBL       DX, AX
	BZHIQ      AX, BX, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (R9)(DX*1), K1, Z16
	VMOVDQU64  Z16, K2, (DI)
	MOVL       R10, DX
	ADDQ       $4, SI
	LEAQ       (DI)(R8*8), DI
	DECQ       CX
	JNZ        loop
	RET
