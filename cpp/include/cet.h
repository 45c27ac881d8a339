/* For assembly: _CET_ENDBR marks a target of indirect branches, and a note tells the linker what -fcf-protection
   has been asked for. */
#ifndef _CET_H_INCLUDED
#define _CET_H_INCLUDED
#ifdef __ASSEMBLER__

#if defined __CET__ && (__CET__ & 1)
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
    .pushsection .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5          /* the sizes of the name and the contents; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000002, 4     /* GNU_PROPERTY_X86_FEATURE_1_AND and its size */
    .long __CET__ & 3, 0    /* IBT and SHSTK; padding */
    .popsection
#endif

#endif
#endif
