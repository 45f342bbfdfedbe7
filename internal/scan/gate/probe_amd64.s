//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define FOLD       Y15
#define MULTIPLIER Y14
#define LOW5       Y13

#define BROADCAST(value, y) \
	MOVL         $value, AX \
	VMOVD        AX, X0     \
	VPBROADCASTD X0, y

// HASH hashes the eight grams that lie end to end from offset on, and stores
// their places in the filter at slot.
#define HASH(offset, hash, slot) \
	VPOR    offset(SI), FOLD, hash     \
	VPMULLD MULTIPLIER, hash, hash     \
	VPSRLD  $const_wordShift, hash, Y0 \
	VMOVDQU Y0, slot(SP)

// These loads take half the time of VPGATHERDD on AMD, and far less on Intel
// processors whose microcode guards that instruction.
#define BLEND(slot, lane) \
	MOVL         (slot)(SP), AX \
	VPBROADCASTD (BX)(AX*4), Y0 \
	VPBLENDD     $lane, Y0, Y1, Y1

// TEST replaces each hash by a word whose top bit is the filter's verdict.
#define TEST(hash, slot) \
	MOVL         slot(SP), AX          \
	VPBROADCASTD (BX)(AX*4), Y1        \
	BLEND(slot+4, 0x02)                \
	BLEND(slot+8, 0x04)                \
	BLEND(slot+12, 0x08)               \
	BLEND(slot+16, 0x10)               \
	BLEND(slot+20, 0x20)               \
	BLEND(slot+24, 0x40)               \
	BLEND(slot+28, 0x80)               \
	VPSRLD  $const_bitShift1, hash, Y0 \
	VPSRLD  $const_bitShift2, hash, Y2 \
	VPAND   LOW5, Y0, Y0               \
	VPAND   LOW5, Y2, Y2               \
	VPSLLVD Y0, Y1, Y0                 \
	VPSLLVD Y2, Y1, Y2                 \
	VPAND   Y0, Y2, hash

// func probeAVX2(f *filter, text *byte, hits *uint32, blocks int)
TEXT ·probeAVX2(SB), NOSPLIT, $128-32
	MOVQ f+0(FP), BX
	MOVQ text+8(FP), SI
	MOVQ hits+16(FP), DI
	MOVQ blocks+24(FP), CX
	BROADCAST(const_foldCase, FOLD)
	BROADCAST(const_multiplier, MULTIPLIER)
	BROADCAST(31, LOW5)

block:
	HASH(0, Y4, 0)
	HASH(2, Y5, 32)
	HASH(32, Y6, 64)
	HASH(34, Y7, 96)
	TEST(Y4, 0)
	TEST(Y5, 32)
	TEST(Y6, 64)
	TEST(Y7, 96)

	// Put the verdicts in text order, at 16 bits each and then at 8.
	VPSRLD    $16, Y4, Y4
	VPSRLD    $16, Y6, Y6
	VPBLENDW  $0x55, Y4, Y5, Y5
	VPBLENDW  $0x55, Y6, Y7, Y7
	VPACKSSWB Y7, Y5, Y5
	VPERMQ    $0xd8, Y5, Y5
	VPMOVMSKB Y5, AX
	MOVL      AX, (DI)
	ADDQ      $const_blockSize, SI
	ADDQ      $4, DI
	DECQ      CX
	JNZ       block
	VZEROUPPER
	RET

// func skipToTagAVX2(text []byte, slash int) int
TEXT ·skipToTagAVX2(SB), NOSPLIT, $0-40
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), DX
	MOVQ slash+24(FP), DI
	ADDQ SI, DI
	SUBQ $(32+const_tagReach), DX
	BROADCAST(const_foldCase, FOLD)
	BROADCAST(0x3c3c3c3c, Y8)  // <
	BROADCAST(0x73737373, Y9)  // s
	BROADCAST(0x63636363, Y10) // c
	BROADCAST(0x79797979, Y11) // y
	BROADCAST(0x76767676, Y12) // v
	XORL CX, CX
	JMP  test

stretch:
	VPCMPEQB  (SI)(CX*1), Y8, Y0
	VPOR      1(DI)(CX*1), FOLD, Y1
	VPOR      2(DI)(CX*1), FOLD, Y2
	VPOR      3(DI)(CX*1), FOLD, Y3
	VPCMPEQB  Y1, Y9, Y1
	VPCMPEQB  Y2, Y10, Y4
	VPCMPEQB  Y2, Y12, Y2
	VPCMPEQB  Y3, Y11, Y3
	VPOR      Y2, Y4, Y2
	VPOR      Y2, Y3, Y2
	VPAND     Y0, Y1, Y0
	VPAND     Y0, Y2, Y0
	VPMOVMSKB Y0, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, CX

test:
	CMPQ CX, DX
	JLE  stretch
	MOVL $1, AX

found:
	BSFL AX, AX
	ADDQ AX, CX
	MOVQ CX, ret+32(FP)
	VZEROUPPER
	RET
