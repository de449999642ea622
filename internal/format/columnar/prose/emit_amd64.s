#include "go_asm.h"
#include "textflag.h"

#define EACH(number, x, y) \
	MOVL         $number, AX; \
	VMOVD        AX, x; \
	VPBROADCASTD x, y

// The stack holds four vectors: the tags of the literals and of the copies, and the sizes of both.
#define MATCH(k) \
	MOVLQSX (matches_ends+4*k)(R8)(CX*4), AX; \
	VMOVDQU (SI)(AX*1), Y0; \
	MOVL    (4*k)(SP), AX; \
	MOVB    AX, (DI)(BX*1); \
	VMOVDQU Y0, 1(DI)(BX*1); \
	ADDL    (32+4*k)(SP), BX; \
	MOVL    (64+4*k)(SP), AX; \
	MOVL    AX, (DI)(BX*1); \
	ADDL    (96+4*k)(SP), BX

// func emitCloseAVX2(m *matches, dst unsafe.Pointer, size int, src unsafe.Pointer, i, n int) (int, int)
//
// The names in the comments are those of emitClosePortable.
TEXT ·emitCloseAVX2(SB), NOSPLIT, $128-64
	MOVQ m+0(FP), R8
	MOVQ dst+8(FP), DI
	MOVQ size+16(FP), BX
	MOVQ src+24(FP), SI
	MOVQ i+32(FP), CX
	MOVQ n+40(FP), DX
	SUBQ $8, DX
	EACH(1, X7, Y7)
	EACH(2, X8, Y8)
	EACH(3, X9, Y9)
	EACH(12, X10, Y10)
	EACH(15, X11, Y11)
	EACH(2048, X12, Y12)
	EACH(const_closeBytes, X13, Y13)
	JMP  next

group:
	VMOVDQU  matches_starts(R8)(CX*4), Y0
	VPSUBD   matches_ends(R8)(CX*4), Y0, Y1 // literal
	VPCMPGTD Y13, Y1, Y2
	VPTEST   Y2, Y2
	JNZ      done
	VPSUBD   Y7, Y1, Y2
	VPSLLD   $2, Y2, Y2
	VMOVDQU  Y2, (SP)
	VPMINSD  Y7, Y1, Y2
	VPADDD   Y2, Y1, Y1
	VMOVDQU  Y1, 32(SP)

	VMOVDQU   (matches_ends+4)(R8)(CX*4), Y1
	VPSUBD    Y0, Y1, Y0                    // length
	VMOVDQU   matches_offsets(R8)(CX*4), Y1
	VPCMPGTD  Y0, Y10, Y2
	VPCMPGTD  Y1, Y12, Y3
	VPAND     Y3, Y2, Y2                    // near
	VPSLLD    $2, Y0, Y0
	VPSLLD    $8, Y1, Y3
	VPADDD    Y0, Y3, Y3
	VPSUBD    Y8, Y3, Y4                    // tag
	VPSRLD    $8, Y1, Y1
	VPSLLD    $5, Y1, Y1
	VPADDD    Y1, Y3, Y3
	VPSUBD    Y11, Y3, Y3                   // short, in the two bytes that count
	VPBLENDVB Y2, Y3, Y4, Y4
	VMOVDQU   Y4, 64(SP)
	VPADDD    Y9, Y2, Y2
	VMOVDQU   Y2, 96(SP)

	MATCH(0)
	MATCH(1)
	MATCH(2)
	MATCH(3)
	MATCH(4)
	MATCH(5)
	MATCH(6)
	MATCH(7)
	ADDQ $8, CX

next:
	CMPQ CX, DX
	JLE  group

done:
	MOVQ BX, ret+48(FP)
	MOVQ CX, ret1+56(FP)
	VZEROUPPER
	RET
