//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// x^(1024+32) and x^(1024-32) modulo the CRC's polynomial, bit-reversed. They
// move the halves of a 16-byte lane 128 bytes ahead.
DATA foldKeys<>+0(SB)/8, $0x1e88ef372
DATA foldKeys<>+8(SB)/8, $0x14a7fe880
GLOBL foldKeys<>(SB), RODATA|NOPTR, $16

#define FOLD(offset, y) \
	VPCLMULQDQ $0x00, Y5, y, Y4 \
	VPCLMULQDQ $0x11, Y5, y, y  \
	VPXOR      offset(SI), Y4, Y4 \
	VPXOR      Y4, y, y

// func fold(state *[foldSize]byte, data []byte)
TEXT ·fold(SB), NOSPLIT, $0-32
	MOVQ           state+0(FP), DI
	MOVQ           data_base+8(FP), SI
	MOVQ           data_len+16(FP), CX
	VBROADCASTI128 foldKeys<>(SB), Y5
	VMOVDQU        (DI), Y0
	VMOVDQU        32(DI), Y1
	VMOVDQU        64(DI), Y2
	VMOVDQU        96(DI), Y3

next:
	FOLD(0, Y0)
	FOLD(32, Y1)
	FOLD(64, Y2)
	FOLD(96, Y3)
	ADDQ $const_foldSize, SI
	SUBQ $const_foldSize, CX
	JNZ  next

	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET

// func extendedFeatures() uint32
TEXT ·extendedFeatures(SB), NOSPLIT, $0-4
	MOVL $7, AX
	XORL CX, CX
	CPUID
	MOVL CX, ret+0(FP)
	RET
