/* A note of 20 bytes, whose unusual alignment gives it a program header of its own: see rewrite. */
	.section .note.tunan, "a", %note
	.balign 2
	.long 6, 0, 1
	.asciz "tunan"
	.zero 2

/* It has no code, so it allows every protection that the other objects do. */
	.section .note.GNU-stack, "", %progbits
	.section .note.gnu.property, "a", %note
	.balign 8
	.long 4, 16, 5
	.asciz "GNU"
	.long 0xc0000000, 4, 0xf, 0
