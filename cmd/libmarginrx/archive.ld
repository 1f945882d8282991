/*
 * The static library is one object with one list of constructors. So those of start.c
 * run just before and after the Go runtime's, with none of the host's in between.
 */
SECTIONS
{
    .init_array 0 : { *(SORT(.init_array.*)) *(.init_array) }
}
