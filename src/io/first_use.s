# Stubs that stand in for a shared library's functions, so that it is loaded when one of them is first called.
# tools/bundle.py adds a line "stub FUNCTION, LIBRARY" for each, and the linker drops those that nothing calls.
#
# A stub jumps through its DeferredFunction (first_use.cc), which costs what any call into a shared library does.
# At first that leads to first_call.

.macro stub function, library
  .section .text.\function, "ax", @progbits
  .globl \function
  .hidden \function
  .type \function, @function
\function:
  lea 1f(%rip), %r11  # The x86-64 ABI leaves this register to code that runs between caller and callee.
  jmp *(%r11)
  .size \function, . - \function

  .section .data.\function, "aw", @progbits
  .balign 8
1:
  .quad first_call, 2f, 3f

  .section .rodata.str1.1, "aMS", @progbits, 1
2:
  .asciz "\function"
3:
  .asciz "\library"
.endm

# Finds the function, and goes on to it with the arguments as they were. An exception passes to the caller.
.text
.type first_call, @function
first_call:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax  # rax counts the vector arguments of a variadic call.
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  sub $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\n, 16 * \n(%rsp)
  .endr

  mov %r11, %rdi
  call rabbet_find_function
  mov %rax, %r11

  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps 16 * \n(%rsp), %xmm\n
  .endr
  add $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
.size first_call, . - first_call

.section .note.GNU-stack, "", @progbits
