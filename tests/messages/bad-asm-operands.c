void operands(int value) {
    asm("" : "=q"(value) : "3"(value)); // error: matching constraint references invalid operand number
    asm("%4" : : "r"(value)); // error: operand number out of range
    asm("" : : : "nowhere"); // error: unknown register name
    asm("" : "=@ccx"(value)); // error: flag output
}
