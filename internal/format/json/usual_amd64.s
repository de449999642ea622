#include "go_asm.h"
#include "textflag.h"

#define BYTES(c, x, y) \
	MOVL         $c, AX; \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

// NUMBER checks the first CX bytes of Y0, of which the first is in R15 too. With the digits in R11
// and the points in R12, it gathers in R13 any other byte but a minus in front, a second point,
// a first byte or one after the point that is no digit, and a digit after a first zero.
#define NUMBER \
	VPADDB    Y8, Y0, Y1; \
	VPCMPGTB  Y9, Y1, Y1; \
	VPMOVMSKB Y1, R11; \
	VPCMPEQB  Y10, Y0, Y2; \
	VPMOVMSKB Y2, R12; \
	BZHIL     CX, R11, R11; \
	BZHIL     CX, R12, R12; \
	XORL      AX, AX; \
	CMPB      R15, $'-'; \
	SETEQ     AX; \
	LEAL      (R11)(R12*1), R13; \
	ORL       AX, R13; \
	NOTL      R13; \
	BZHIL     CX, R13, R13; \
	BLSRL     R12, R14; \
	ORL       R14, R13; \
	LEAL      (R12)(R12*1), R14; \
	LEAL      1(AX), R12; \
	ORL       R12, R14; \
	ANDNL     R14, R11, R14; \
	ORL       R14, R13; \
	ADDQ      R10, AX; \
	ADDL      R12, R12; \
	ANDL      R11, R12; \
	CMPB      (SI)(AX*1), $'0'; \
	CMOVLNE   R13, R12; \
	ORL       R12, R13

// func usualFieldsAVX2(buf *byte, i, open int, expected *guess) (int, *guess)
//
// SI is buf, DI is i and BX is expected. Within a round, R8 is the field, R9 the place of its
// next token, R10 where the value starts and DX where it ends. The token is R11, R12 and R14.
TEXT ·usualFieldsAVX2(SB), NOSPLIT, $0-48
	MOVQ buf+0(FP), SI
	MOVQ i+8(FP), DI
	MOVQ expected+24(FP), BX
	BYTES(0x2d, X6, Y6)               // the bytes below a minus end a number or a word
	BYTES(0x7d, X7, Y7)               // and so does }
	BYTES(0x46, X8, Y8)               // adding this makes the digits the greatest of signed bytes
	BYTES(0x75, X9, Y9)
	BYTES(0x2e, X10, Y10)             // .
	BYTES(0x22, X11, Y11)             // "
	BYTES(0x5c, X12, Y12)             // backslash
	BYTES(0x20, X14, Y14)             // makes a letter lower case
	BYTES(0x65, X5, Y5)               // e
	BYTES(0x1f, X13, Y13)             // the last control character
	PCALIGN $32

field:
	MOVQ      guess_field(BX), R8
	TESTQ     R8, R8
	JZ        done
	MOVQ      guess_glue(BX), R11
	MOVQ      (guess_glue+8)(BX), CX
	LEAQ      (DI)(CX*1), R10
	VMOVDQU   (SI)(DI*1), Y0
	VPCMPEQB  (R11), Y0, Y0
	VPMOVMSKB Y0, AX
	CMPL      CX, $32
	JA        longGlue

compared:
	NOTQ  AX
	BZHIQ CX, AX, AX
	JNZ   done

	// There must be room for the token, and none yet from this object.
	MOVQ (node_tokens+8)(R8), R14
	CMPQ R14, (node_tokens+16)(R8)
	JEQ  done
	MOVQ open+16(FP), AX
	CMPQ AX, node_lastObject(R8)
	JEQ  done
	MOVQ node_tokens(R8), R9
	LEAQ (R14)(R14*2), AX
	LEAQ (R9)(AX*4), R9
	PREFETCHT0 64(R9)

	MOVL (SI)(R10*1), R15
	CMPB R15, $'"'
	JEQ  string
	VMOVDQU   (SI)(R10*1), Y0
	VPCMPGTB  Y0, Y6, Y1
	VPCMPEQB  Y0, Y7, Y2
	VPOR      Y2, Y1, Y1
	VPMOVMSKB Y1, CX
	TZCNTL    CX, CX                  // the length
	JC        done
	LEAQ      (R10)(CX*1), DX

	// Whether it is a number or null, and whether it has a sign or a point, costs no branch.
	NUMBER
	XORL    $0x6c6c756e, R15          // null
	XORL    $4, CX
	MOVL    DX, R12
	MOVL    $const_kindNumber, R14
	MOVL    $const_kindNull, AX
	ORL     R15, CX
	CMOVLEQ R10, R12
	CMOVLEQ AX, R14
	CMOVLEQ CX, R13
	TESTL   R13, R13
	JNZ     other

bare:
	LEAL -1(R10), R11

store:
	MOVL R11, token_before(R9)
	MOVL R12, token_end(R9)
	MOVL R14, token_kind(R9)
	INCQ (node_tokens+8)(R8)
	MOVQ open+16(FP), AX
	MOVQ AX, node_lastObject(R8)
	MOVQ DX, DI
	LEAQ node_next(R8), BX
	JMP  field

done:
	MOVQ DI, ret+32(FP)
	MOVQ BX, ret1+40(FP)
	VZEROUPPER
	RET

longGlue:
	CMPL      CX, $const_usualGlue
	JA        done
	VMOVDQU   32(SI)(DI*1), Y0
	VPCMPEQB  32(R11), Y0, Y0
	VPMOVMSKB Y0, R11
	SHLQ      $32, R11
	ORQ       R11, AX
	JMP       compared

other:
	MOVL (SI)(R10*1), R15
	MOVL $const_kindBoolean, R14
	LEAQ 4(R10), DX
	MOVL DX, R12
	CMPL R15, $0x65757274             // true
	JEQ  bare
	CMPL R15, $0x736c6166             // fals
	JNE  exponent
	CMPB (SI)(DX*1), $'e'
	JNE  done
	INCL DX
	INCL R12
	JMP  bare

	// Find the end of the digits after an e, and check what is before it as a number.
exponent:
	VPOR      Y14, Y0, Y1
	VPCMPEQB  Y5, Y1, Y1
	VPMOVMSKB Y1, CX
	TZCNTL    CX, CX
	JC        done
	LEAQ      1(R10)(CX*1), DX
	MOVBLZX   (SI)(DX*1), AX
	SUBL      $'+', AX
	ANDL      $~2, AX                 // 0 for both + and -
	CMPL      AX, $1
	ADCQ      $0, DX
	VPADDB    (SI)(DX*1), Y8, Y1
	VPCMPGTB  Y9, Y1, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	TZCNTL    AX, AX
	JBE       done                    // there are none, or more than were loaded
	ADDQ      AX, DX
	NUMBER
	TESTL     R13, R13
	JNZ       done
	MOVL      DX, R12
	MOVL      $const_kindNumber, R14
	JMP       bare

string:
	LEAQ 1(R10), R12
	MOVL $const_kindPlain, R14

characters:
	VMOVDQU   (SI)(R12*1), Y0
	VPCMPEQB  Y11, Y0, Y1
	VPCMPEQB  Y12, Y0, Y2
	VPMINUB   Y13, Y0, Y3
	VPCMPEQB  Y3, Y0, Y3
	VPOR      Y2, Y1, Y1
	VPOR      Y3, Y1, Y1
	VPMOVMSKB Y1, AX
	TESTL     AX, AX
	JNZ       special
	ADDQ      $32, R12
	JMP       characters

special:
	TZCNTL  AX, AX
	ADDQ    AX, R12
	MOVBLZX (SI)(R12*1), AX
	CMPL    AX, $'"'
	JNE     escape
	LEAQ    1(R12), DX
	MOVL    R10, R11
	LEAL    1(R10), AX
	CMPL    AX, R12
	CMOVLEQ R10, R12                  // the empty string has equal bounds
	JMP     store

escape:
	CMPL    AX, $0x5c
	JNE     done
	MOVBLZX 1(SI)(R12*1), AX
	LEAQ    ·escaped(SB), CX
	CMPB    (CX)(AX*1), $0
	JEQ     done
	MOVL    $const_kindEscaped, R14
	ADDQ    $2, R12
	JMP     characters
