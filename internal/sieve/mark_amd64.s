//go:build !purego

// JOIN looks up four pairs. Reading an entry n bytes early shifts it left by n bytes.
#define JOIN(n, joined, carry) \
	MOVWLZX (8*n+0)(SI), R8          \
	MOVWLZX (8*n+2)(SI), R9          \
	MOVWLZX (8*n+4)(SI), R10         \
	MOVWLZX (8*n+6)(SI), R11         \
	MOVQ    (BX)(R8*8), joined       \
	ORQ     -1(BX)(R9*8), joined     \
	ORQ     -2(BX)(R10*8), joined    \
	ORQ     -3(BX)(R11*8), joined    \
	ORL     joined, carry            \
	MOVL    carry, (4*n)(DI)         \
	SHRQ    $32, joined

#define SPLAT(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTD x, y

// func markAVX2(entries *uint64, text []byte, marked *[32]marks, carry uint64) uint64
// The frame holds a batch: first the index of each pair, and then, over those, a byte for each.
TEXT ·markAVX2(SB), 0, $4128-56
	MOVQ text_base+8(FP), SI
	MOVQ text_len+16(FP), CX
	LEAQ 31(SP), R12
	ANDQ $-32, R12
	SPLAT(0x5f5f5f5f, X0, Y0) // fold
	SPLAT(0x60016001, X1, Y1) // 1 and folded
	XORL AX, AX

index:
	VPAND      (SI)(AX*1), Y0, Y2
	VPAND      32(SI)(AX*1), Y0, Y3
	VPMADDUBSW Y1, Y2, Y2
	VPMADDUBSW Y1, Y3, Y3
	VMOVDQA    Y2, (R12)(AX*1)
	VMOVDQA    Y3, 32(R12)(AX*1)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         index

	MOVQ entries+0(FP), BX
	MOVQ carry+40(FP), DX
	MOVQ R12, SI
	MOVQ R12, DI
	ADDQ R12, CX

join:
	JOIN(0, AX, DX)
	JOIN(1, DX, AX)
	JOIN(2, AX, DX)
	JOIN(3, DX, AX)
	ADDQ $32, SI
	ADDQ $16, DI
	CMPQ SI, CX
	JB   join

	MOVQ DX, ret+48(FP)
	MOVQ marked+32(FP), SI
	SPLAT(0x7f7f7f7f, X0, Y0) // the buckets of words

gather:
	VMOVDQA   (R12), Y1
	VPAND     Y0, Y1, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPMOVMSKB Y2, AX
	VPMOVMSKB Y1, BX
	NOTL      AX
	NOTL      BX
	MOVL      AX, (SI)
	MOVL      BX, 8(SI)
	VMOVDQA   32(R12), Y1
	VPAND     Y0, Y1, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPMOVMSKB Y2, AX
	VPMOVMSKB Y1, BX
	NOTL      AX
	NOTL      BX
	MOVL      AX, 4(SI)
	MOVL      BX, 12(SI)
	ADDQ      $64, R12
	ADDQ      $16, SI
	CMPQ      R12, DI
	JB        gather

	VZEROUPPER
	RET
