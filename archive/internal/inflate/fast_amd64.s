//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SHRX, SHLX and BZHI read only the low bits of their count, so a table entry
// serves as one unmasked. For the same reason whole entries are subtracted from
// COUNT, of which only the low six bits mean anything.
#define ENTRY   AX
#define LENGTH  BX
#define DIST    DX
#define IN      SI
#define OUT     DI
#define BITS    R8
#define COUNT   R9
#define TABLES  R10
#define IN_END  R11
#define OUT_END R12
#define HISTORY R13
#define FROM    R14

// REFILL makes all 64 of BITS valid and counts at least 56, with no branch.
#define REFILL \
	SHLXQ COUNT, (IN), CX \
	ORQ   CX, BITS        \
	MOVL  COUNT, CX       \
	NOTL  CX              \
	ANDL  $56, CX         \
	SHRL  $3, CX          \
	ADDQ  CX, IN          \
	ORL   $56, COUNT

// LOOKUP needs 11 valid bits, which even the longest match leaves. It comes
// before REFILL so that the two overlap.
#define LOOKUP \
	MOVL BITS, CX                       \
	ANDL $((1<<const_litLenBits)-1), CX \
	MOVL tables_litLen(TABLES)(CX*4), ENTRY

#define CONSUME(entry) \
	SHRXQ entry, BITS, BITS \
	SUBL  entry, COUNT

#define PUT_LITERAL \
	CONSUME(ENTRY)                \
	SHRL $const_valueShift, ENTRY \
	MOVB ENTRY, (OUT)             \
	INCQ OUT                      \
	LOOKUP

// DESCEND replaces a root entry by the subtable's; width is its second byte.
#define DESCEND(entry, width, table) \
	CONSUME(entry)                   \
	MOVBLZX width, CX                \
	ANDL    $15, CX                  \
	BZHIL   CX, BITS, CX             \
	SHRL    $const_valueShift, entry \
	ADDL    entry, CX                \
	MOVL    table(TABLES)(CX*4), entry

// func decodeAVX2(c *cursor, t *tables) (stop uint32)
TEXT ·decodeAVX2(SB), NOSPLIT, $0-20
	MOVQ c+0(FP), AX
	MOVQ t+8(FP), TABLES
	MOVQ cursor_src(AX), IN
	MOVQ cursor_src+8(AX), IN_END

	// IN is up to eight bytes past the first unused bit.
	LEAQ (8-const_inputMargin)(IN)(IN_END*1), IN_END
	MOVQ cursor_dst(AX), HISTORY
	MOVQ cursor_dst+8(AX), OUT_END
	LEAQ -const_outputMargin(HISTORY)(OUT_END*1), OUT_END
	MOVQ cursor_n(AX), OUT
	ADDQ HISTORY, OUT
	MOVQ cursor_bit(AX), DX
	MOVQ DX, CX
	SHRQ $3, CX
	ADDQ CX, IN
	ANDL $7, DX
	XORL BITS, BITS
	XORL COUNT, COUNT
	REFILL
	CONSUME(DX)
	LOOKUP

	PCALIGN $32

next:
	CMPQ  IN, IN_END
	JAE   margin
	CMPQ  OUT, OUT_END
	JAE   margin
	REFILL
	TESTL $const_isLiteral, ENTRY
	JZ    notLiteral

literal:
	PUT_LITERAL
	TESTL $const_isLiteral, ENTRY
	JZ    afterLiterals
	PUT_LITERAL
	TESTL $const_isLiteral, ENTRY
	JZ    afterLiterals
	PUT_LITERAL
	JMP   next

afterLiterals:
	REFILL

notLiteral:
	TESTL $const_isRare, ENTRY
	JNZ   rare

match:
	BZHIQ   ENTRY, BITS, LENGTH
	CONSUME(ENTRY)
	MOVL    BITS, CX
	ANDL    $((1<<const_distanceBits)-1), CX
	MOVL    tables_distance(TABLES)(CX*4), DIST
	MOVBLZX AH, CX
	SHRXL   CX, LENGTH, LENGTH
	SHRL    $const_valueShift, ENTRY
	ADDL    ENTRY, LENGTH
	TESTL   $const_isRare, DIST
	JNZ     rareDistance

distance:
	BZHIQ   DIST, BITS, FROM
	CONSUME(DIST)
	LOOKUP
	MOVBLZX DH, CX
	SHRXL   CX, FROM, FROM
	SHRL    $const_valueShift, DIST
	ADDL    FROM, DIST
	MOVQ    OUT, FROM
	SUBQ    DIST, FROM
	CMPQ    FROM, HISTORY
	JLT     corrupt
	CMPL    DIST, LENGTH
	JB      overlap

	// Copying too much costs less than a mispredicted branch on the length.
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	CMPL    LENGTH, $64
	JA      long
	ADDQ    LENGTH, OUT
	JMP     next

long:
	MOVL $64, CX

longer:
	VMOVDQU (FROM)(CX*1), Y0
	VMOVDQU 32(FROM)(CX*1), Y1
	VMOVDQU Y0, (OUT)(CX*1)
	VMOVDQU Y1, 32(OUT)(CX*1)
	ADDL    $64, CX
	CMPL    CX, LENGTH
	JB      longer
	ADDQ    LENGTH, OUT
	JMP     next

overlap:
	// The match repeats a pattern of DIST bytes. Each store lays down one period
	// or 32 bytes, whichever is less, and the next overwrites its surplus.
	ADDQ    OUT, LENGTH
	CMPL    DIST, $32
	JAE     widePattern
	VMOVDQU (FROM), Y0
	CMPL    DIST, $1
	JNE     pattern
	VPBROADCASTB X0, Y0
	MOVL    $32, DIST

pattern:
	VMOVDQU Y0, (OUT)
	ADDQ    DIST, OUT
	CMPQ    OUT, LENGTH
	JB      pattern
	MOVQ    LENGTH, OUT
	JMP     next

widePattern:
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	ADDQ    $32, FROM
	ADDQ    $32, OUT
	CMPQ    OUT, LENGTH
	JB      widePattern
	MOVQ    LENGTH, OUT
	JMP     next

rare:
	TESTL $const_isSubtable, ENTRY
	JZ    stop
	DESCEND(ENTRY, AH, tables_litLen)
	TESTL $const_isLiteral, ENTRY
	JNZ   literal
	TESTL $const_isRare, ENTRY
	JZ    match

stop:
	CONSUME(ENTRY)
	JMP done

rareDistance:
	TESTL $const_isSubtable, DIST
	JZ    corrupt
	DESCEND(DIST, DH, tables_distance)
	TESTL $const_isRare, DIST
	JZ    distance

corrupt:
	MOVL $const_isRare, ENTRY
	JMP  done

margin:
	XORL ENTRY, ENTRY

done:
	MOVL ENTRY, stop+16(FP)
	MOVQ c+0(FP), AX
	SUBQ HISTORY, OUT
	MOVQ OUT, cursor_n(AX)
	SUBQ cursor_src(AX), IN
	SHLQ $3, IN
	ANDL $63, COUNT
	SUBQ COUNT, IN
	MOVQ IN, cursor_bit(AX)
	VZEROUPPER
	RET
