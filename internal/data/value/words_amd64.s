#include "textflag.h"

// PACK moves a vector's characters to its start, and counts them.
#define PACK(vector, count) \
	VPTESTMB      vector, vector, K1; \
	VPCOMPRESSB   vector, K1, vector; \
	KMOVQ         K1, count;          \
	POPCNTQ       count, count

// func squeezeAVX512(dst []byte, words []uint64) int
TEXT ·squeezeAVX512(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ words_base+24(FP), SI
	MOVQ words_len+32(FP), CX
	MOVQ DI, DX
	JMP  test32

	// All loads come before the stores, whose addresses are known late.
by32:
	VMOVDQU64 (SI), Z16
	VMOVDQU64 64(SI), Z17
	VMOVDQU64 128(SI), Z18
	VMOVDQU64 192(SI), Z19
	PACK(Z16, R8)
	PACK(Z17, R9)
	PACK(Z18, R10)
	PACK(Z19, R11)
	VMOVDQU64 Z16, (DI)
	ADDQ      R8, DI
	VMOVDQU64 Z17, (DI)
	ADDQ      R9, DI
	VMOVDQU64 Z18, (DI)
	ADDQ      R10, DI
	VMOVDQU64 Z19, (DI)
	ADDQ      R11, DI
	ADDQ      $256, SI
	SUBQ      $32, CX

test32:
	CMPQ CX, $32
	JGE  by32
	MOVQ $-1, BX
	JMP  test8

by8:
	BZHIQ       CX, BX, AX
	KMOVW       AX, K2
	VMOVDQU64.Z (SI), K2, Z16
	PACK(Z16, R8)
	VMOVDQU64   Z16, (DI)
	ADDQ        R8, DI
	ADDQ        $64, SI
	SUBQ        $8, CX

test8:
	TESTQ CX, CX
	JG    by8
	SUBQ  DX, DI
	MOVQ  DI, ret+48(FP)
	RET
