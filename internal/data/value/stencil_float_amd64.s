#include "go_asm.h"
#include "textflag.h"
#include "lanes_amd64.h"

LANE(magnitude, 0x7fffffffffffffff)
LANE(mantissa, 0x000fffffffffffff)
LANE(exponentBits, 0x7ff0000000000000)
LANE(hundredMillion, 1e8)
LANE(hundredMillionth, 1e-8)
LANE(million, 1e6)
LANE(ten, 10.0)
LANE(tenth, 0.1)
LANE(half, 0.5)
LANE(halfStep, 0x3ca0000000000000)  // 2^-53
LANE(doubt, 1e-6)                   // is far more than the error of the last eight digits
LANE(nearlyHalf, 0.499999)

LANE(one, 1)
LANE(five, 5)
LANE(eight, 8)
LANE(nine, 9)
LANE(sixteen, 16)
LANE(twenty, 20)
LANE(sixtyFour, 64)
LANE(wholeBytes, 0x78)
LANE(bias, 1075)
LANE(log10Of2, 1262611)
LANE(powerOfOne, -const_minExponent)
LANE(powerCount, const_exponents)
LANE(wholeMillion, 1000000)
LANE(shortLimit, 100000000000000)
LANE(secondDigit, 0x100)
LANE(zeroToPoint, 0x1e)
LANE(point, 0x2e)
LANE(pointZero, 0x302e)
LANE(lead, 0x30303030302e3000)      // a gap, then 0.00000
LANE(exponentPlus, 0x30302b65)      // e+00
LANE(plusToMinus, 0x200)

// LOAD puts the next values in Z0, and their sizes in Z1.
#define LOAD \
	COUNT;                      \
	VMOVDQU64.Z (SI), TAIL, Z0; \
	VPANDQ.BCST magnitude<>(SB), Z0, Z1

// TRIMRIGHT turns digits into characters, up to the last byte of kept that is not zero. It changes Z24.
#define TRIMRIGHT(kept, digits) \
	VPLZCNTQ    kept, Z24;                  \
	VPANDQ.BCST wholeBytes<>(SB), Z24, Z24; \
	VPSRLVQ     Z24, ZEROS, Z24;            \
	VPORQ       Z24, digits, digits

// MILLIONTHS puts those of Z1 in Z2.
#define MILLIONTHS \
	VMULPD.BCST million<>(SB), Z1, Z2; \
	VADDPD.BCST half<>(SB), Z2, Z2;    \
	VCVTTPD2QQ  Z2, Z2

// func areShortAVX512(values []float64) bool
TEXT ·areShortAVX512(SB), NOSPLIT, $0-25
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX

loop:
	LOAD
	MILLIONTHS
	VCVTQQ2PD    Z2, Z3
	VDIVPD.BCST  million<>(SB), Z3, Z3
	VCMPPD       $0, Z1, Z3, K1
	VPCMPUQ.BCST $1, shortLimit<>(SB), Z2, K1, K1
	VPSUBQ.BCST  one<>(SB), Z2, Z2
	VPCMPUQ.BCST $5, nine<>(SB), Z2, K1, K1
	KORTESTB     K1, K1
	JCC          no
	ADDQ         $64, SI
	SUBQ         $8, CX
	JG           loop
	MOVB         $1, ret+24(FP)
	VZEROUPPER
	RET

no:
	MOVB $0, ret+24(FP)
	VZEROUPPER
	RET

// func spellShortAVX512(grid []uint64, stride int, values []float64)
TEXT ·spellShortAVX512(SB), NOSPLIT, $0-56
	START

loop:
	LOAD
	MILLIONTHS
	VCVTTPD2QQ    Z1, Z3                     // the whole part
	VPMULUDQ.BCST wholeMillion<>(SB), Z3, Z4
	VPSUBQ        Z4, Z2, Z2                 // the fraction
	WHOLE(Z3)
	SPREAD(Z2)
	VPSRLQ        $8, Z2, Z2
	VPORQ.BCST    secondDigit<>(SB), Z2, Z4
	TRIMRIGHT(Z4, Z2)
	VPXORQ.BCST   zeroToPoint<>(SB), Z2, Z2
	STORE(Z2, TAIL, 2)
	NEXT(8, loop)
	VZEROUPPER
	RET

// CARRY moves the hundred millions of low, a whole number of either sign, to high. It changes Z24.
#define CARRY(low, high) \
	VADDPD.BCST       half<>(SB), low, Z24;             \
	VMULPD.BCST       hundredMillionth<>(SB), Z24, Z24; \
	VRNDSCALEPD       $9, Z24, Z24;                     \
	VADDPD            Z24, high, high;                  \
	VFNMADD231PD.BCST hundredMillion<>(SB), Z24, low

// func spellDoublesAVX512(grid []uint64, stride int, values []float64) (missed uint64)
//
// It finds the digits as powersOfTen128.shortest does, but multiplies by a sum of two doubles.
// It misses the values that are too near a boundary for that to tell, those out of widePowers'
// range, and the powers of two.
TEXT ·spellDoublesAVX512(SB), NOSPLIT, $0-64
	START
	LEAQ       ·widePowers(SB), R9
	XORL       R10, R10              // missed
	XORL       R11, R11              // values done
	VPTERNLOGQ $0xff, Z23, Z23, Z23  // all ones
	VPXORQ     Z22, Z22, Z22

loop:
	LOAD
	VPSRLQ        $52, Z1, Z2
	VPSUBQ.BCST   bias<>(SB), Z2, Z2
	VPMULDQ.BCST  log10Of2<>(SB), Z2, Z2
	VPSRAQ        $22, Z2, Z2               // minus the scale
	VPBROADCASTQ  powerOfOne<>(SB), Z3
	VPSUBQ        Z2, Z3, Z3
	VPCMPUQ.BCST  $1, powerCount<>(SB), Z3, K5
	VPTESTMQ.BCST mantissa<>(SB), Z1, K5, K5 // the lanes that are not missed
	VPADDQ        Z3, Z3, Z3
	VPXORQ        Z4, Z4, Z4
	VPXORQ        Z5, Z5, Z5
	KMOVW         K5, K1
	KMOVW         K5, K2
	VGATHERQPD    (R9)(Z3*8), K1, Z4
	VGATHERQPD    8(R9)(Z3*8), K2, Z5

	// The scaled number is Z8 hundred millions and Z6, and those within Z9 of it round to the same double.
	VMULPD            Z4, Z1, Z6
	VMOVAPD           Z6, Z7
	VFMSUB231PD       Z4, Z1, Z7
	VFMADD231PD       Z5, Z1, Z7
	VMULPD.BCST       hundredMillionth<>(SB), Z6, Z8
	VRNDSCALEPD       $9, Z8, Z8
	VFNMADD231PD.BCST hundredMillion<>(SB), Z8, Z6
	VADDPD            Z7, Z6, Z6
	VPANDQ.BCST       exponentBits<>(SB), Z1, Z9
	VMULPD.BCST       halfStep<>(SB), Z9, Z9
	VMULPD            Z4, Z9, Z9

	// Z10 is the nearest multiple of ten if that is within reach, or else the nearest whole number.
	VRNDSCALEPD $8, Z6, Z10
	VMULPD.BCST tenth<>(SB), Z6, Z11
	VRNDSCALEPD $8, Z11, Z11
	VMULPD.BCST ten<>(SB), Z11, Z11
	VSUBPD      Z10, Z6, Z12
	VPANDQ.BCST magnitude<>(SB), Z12, Z12
	VCMPPD.BCST $17, nearlyHalf<>(SB), Z12, K5, K5
	VSUBPD      Z11, Z6, Z12
	VPANDQ.BCST magnitude<>(SB), Z12, Z12
	VSUBPD      Z9, Z12, Z12
	VPMOVQ2M    Z12, K1
	VMOVAPD     Z11, K1, Z10
	VPANDQ.BCST magnitude<>(SB), Z12, Z12
	VCMPPD.BCST $30, doubt<>(SB), Z12, K5, K5
	KANDNW      TAIL, K5, K5
	KMOVW       K5, AX
	SHLXQ       R11, AX, AX
	ORQ         AX, R10

	// Of 17 digits, Z11 is the first, Z8 the middle eight and Z10 the last. Z2 is the first one's power.
	CARRY(Z10, Z8)
	VCMPPD.BCST $17, hundredMillion<>(SB), Z8, K1
	VMULPD.BCST ten<>(SB), Z8, K1, Z8
	VMULPD.BCST ten<>(SB), Z10, K1, Z10
	VPADDQ.BCST sixteen<>(SB), Z2, Z2
	VPADDQ      Z23, Z2, K1, Z2
	CARRY(Z10, Z8)
	VPXORQ      Z11, Z11, Z11
	CARRY(Z8, Z11)
	VCVTTPD2QQ  Z11, Z11
	VCVTTPD2QQ  Z8, Z8
	VCVTTPD2QQ  Z10, Z10
	SPREAD(Z8)
	SPREAD(Z10)

	VPADDQ.BCST  five<>(SB), Z2, Z3
	VPCMPUQ.BCST $6, twenty<>(SB), Z3, K4 // the lanes that have an exponent
	KORTESTB     K4, K4
	JZ           lead
	VPABSQ       Z2, Z3
	PAIRS(Z3)
	VPSLLQ       $16, Z3, Z3
	VPORQ.BCST   exponentPlus<>(SB), Z3, Z3
	VPMOVQ2M     Z2, K1
	VPADDQ.BCST  plusToMinus<>(SB), Z3, K1, Z3
	STORE(Z3, K4, 6)
	VMOVDQA64    Z22, K4, Z2

lead:
	VPSLLQ       $3, Z2, Z2
	VPCMPQ       $5, Z22, Z2, K3         // the lanes whose point follows the first digit
	VPBROADCASTQ sixteen<>(SB), Z3
	VPSUBQ       Z2, Z3, Z3
	VPBROADCASTQ eight<>(SB), K3, Z3     // the first digit's place
	VPSLLVQ      Z3, Z11, Z11
	VPADDQ.BCST  eight<>(SB), Z3, Z3
	VPSLLVQ      Z3, Z23, Z3
	VPANDNQ.BCST lead<>(SB), Z3, Z3
	VPORQ        Z3, Z11, Z11
	VPMOVQ2M     Z0, K1
	VPORQ.BCST   minus<>(SB), Z11, K1, Z11
	STORE(Z11, TAIL, 0)

	// Z4 and Z5 mask the digits of the fraction.
	VPMAXSQ     Z22, Z2, Z3
	VPSLLVQ     Z3, Z23, Z4
	VPSUBQ.BCST sixtyFour<>(SB), Z2, Z3
	VPMAXSQ     Z22, Z3, Z3
	VPSLLVQ     Z3, Z23, Z5
	VPCMPQ      $6, Z22, Z2, K1
	KORTESTB    K1, K1
	JZ          fraction
	VPORQ       ZEROS, Z8, Z6
	VPANDNQ     Z6, Z4, Z6
	STORE(Z6, K1, 1)
	VPTESTMQ    Z3, Z3, K1
	KORTESTB    K1, K1
	JZ          fraction
	VPORQ       ZEROS, Z10, Z6
	VPANDNQ     Z6, Z5, Z6
	STORE(Z6, K1, 2)

fraction:
	VPTESTMQ       Z10, Z10, K1
	VPBLENDMQ      Z23, Z8, K1, Z3
	TRIMRIGHT(Z3, Z8)
	TRIMRIGHT(Z10, Z10)
	VPANDQ         Z4, Z8, Z8
	VPANDQ         Z5, Z10, Z10
	VPORQ          Z8, Z10, Z3
	VPTESTMQ       Z3, Z3, K1
	KNOTW          K4, K4
	VPBROADCASTQ.Z pointZero<>(SB), K4, Z3
	VPBROADCASTQ   point<>(SB), K1, Z3
	STORE(Z3, K3, 3)
	STORE(Z8, TAIL, 4)
	STORE(Z10, TAIL, 5)
	ADDQ           $8, R11
	NEXT(8, loop)
	MOVQ           R10, missed+56(FP)
	VZEROUPPER
	RET
