// The kernels that include this spell eight values at a time, one in each lane, and scatter the words to the rows of a grid.

#define LANE(name, value) \
	DATA  name<>(SB)/8, $value; \
	GLOBL name<>(SB), RODATA|NOPTR, $8

LANE(tenThousand, 10000)
LANE(perTenThousand, 109951163)     // times 2^40
LANE(lastDigit, const_lastDigit)
LANE(minus, 0x2d)

DATA  lanes<>+8(SB)/8, $1
DATA  lanes<>+16(SB)/8, $2
DATA  lanes<>+24(SB)/8, $3
DATA  lanes<>+32(SB)/8, $4
DATA  lanes<>+40(SB)/8, $5
DATA  lanes<>+48(SB)/8, $6
DATA  lanes<>+56(SB)/8, $7
GLOBL lanes<>(SB), RODATA|NOPTR, $64

#define ZEROS Z31
#define ROWS Z30 // where each lane's row starts
#define TAIL K7  // the lanes that hold a value

#define SHORTS(value, to) \
	MOVL         $value, AX; \
	VPBROADCASTW AX, to

// START points DI at the grid and SI at the values, which CX counts, and puts the bytes of eight rows in R8.
#define START \
	MOVQ         grid_base+0(FP), DI;    \
	MOVQ         stride+24(FP), R8;      \
	MOVQ         values_base+32(FP), SI; \
	MOVQ         values_len+40(FP), CX;  \
	VPBROADCASTQ R8, ROWS;               \
	VPMULUDQ     lanes<>(SB), ROWS, ROWS; \
	SHLQ         $6, R8;                 \
	SHORTS(0x3030, ZEROS);               \
	SHORTS(5243, Z29);                   \
	SHORTS(100, Z28);                    \
	SHORTS(6554, Z27);                   \
	SHORTS(10, Z26)

// COUNT sets TAIL.
#define COUNT \
	MOVL    $8, AX;     \
	CMPQ    CX, AX;     \
	CMOVQLT CX, AX;     \
	MOVL    $-1, BX;    \
	BZHIL   AX, BX, AX; \
	KMOVW   AX, TAIL

// NEXT moves on by eight values of this size.
#define NEXT(size, loop) \
	ADDQ $(8*size), SI; \
	ADDQ R8, DI;        \
	SUBQ $8, CX;        \
	JG   loop

// STORE changes the lanes in mask, and K6.
#define STORE(vector, mask, word) \
	KANDW       mask, TAIL, K6; \
	VPSCATTERQQ vector, K6, (8*word)(DI)(ROWS*8)

// PAIRS is spreadPairs, and SPREAD is spreadDigits. They change Z24 and Z25.
#define PAIRS(v) \
	VPMULHUW Z27, v, Z24;   \
	VPMULLW  Z26, Z24, Z25; \
	VPSUBW   Z25, v, v;     \
	VPSLLW   $8, v, v;      \
	VPORQ    Z24, v, v

#define SPREAD(v) \
	VPMULUDQ.BCST perTenThousand<>(SB), v, Z24; \
	VPSRLQ        $40, Z24, Z24;                \
	VPMULUDQ.BCST tenThousand<>(SB), Z24, Z25;  \
	VPSUBQ        Z25, v, v;                    \
	VPSLLQ        $32, v, v;                    \
	VPORQ         Z24, v, v;                    \
	VPMULHUW      Z29, v, Z24;                  \
	VPSRLW        $3, Z24, Z24;                 \
	VPMULLW       Z28, Z24, Z25;                \
	VPSUBW        Z25, v, v;                    \
	VPSLLD        $16, v, v;                    \
	VPORQ         Z24, v, v;                    \
	PAIRS(v)

// WHOLE spells the sizes in v, which are below 1e8, in word 1, and the signs of Z0 in word 0. It changes K1.
#define WHOLE(v) \
	SPREAD(v);                            \
	VPORQ.BCST   lastDigit<>(SB), v, Z24; \
	VPXORQ       Z25, Z25, Z25;           \
	VPSUBQ       Z24, Z25, Z25;           \
	VPTERNLOGQ   $0xa8, ZEROS, Z24, Z25;  \ // (Z25 | Z24) & ZEROS
	VPORQ        Z25, v, v;               \
	STORE(v, TAIL, 1);                    \
	VPBROADCASTQ minus<>(SB), v;          \
	VPMOVQ2M     Z0, K1;                  \
	KORTESTB     K1, K1;                  \
	JZ           3(PC);                   \
	STORE(v, K1, 0)
