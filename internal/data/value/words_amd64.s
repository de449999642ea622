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

// func squeezeBMI2(dst []byte, words []uint64) int
//
// It is squeezePortable with the instructions that count bits quickly, which the compiler does not assume.
TEXT ·squeezeBMI2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ words_base+24(FP), SI
	MOVQ words_len+32(FP), CX
	XORL DX, DX
	JMP  test

loop:
	MOVQ   (SI), AX
	TZCNTQ AX, BX
	ANDL   $56, BX
	SHRXQ  BX, AX, AX
	MOVQ   AX, (DI)(DX*1)
	LZCNTQ AX, AX
	SHRL   $3, AX
	ADDQ   $8, SI
	ADDQ   $8, DX
	SUBQ   AX, DX

test:
	DECQ CX
	JGE  loop
	MOVQ DX, ret+48(FP)
	RET

// func unescapedPrefixAVX2(text []byte) int
TEXT ·unescapedPrefixAVX2(SB), NOSPLIT, $0-32
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	SUBQ         $32, CX
	MOVL         $0x1f5c22, AX
	VMOVD        AX, X3
	VPBROADCASTB X3, Y1              // the quote
	VPSRLD       $8, X3, X3
	VPBROADCASTB X3, Y2              // the backslash
	VPSRLD       $8, X3, X3
	VPBROADCASTB X3, Y3              // the last control character
	XORL         DX, DX

loop:
	VMOVDQU   (SI)(DX*1), Y0
	VPCMPEQB  Y0, Y1, Y4
	VPCMPEQB  Y0, Y2, Y5
	VPMAXUB   Y0, Y3, Y0
	VPCMPEQB  Y0, Y3, Y0
	VPOR      Y4, Y5, Y4
	VPOR      Y4, Y0, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       done
	CMPQ      DX, CX
	JEQ       done
	ADDQ      $32, DX
	CMPQ      DX, CX
	CMOVQGT   CX, DX                 // the last vector overlaps
	JMP       loop

done:
	TZCNTL AX, AX
	ADDQ   DX, AX
	MOVQ   AX, ret+24(FP)
	VZEROUPPER
	RET
